package io.quayside.core.consume;

import io.quayside.core.access.Principal;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Refusal;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.topology.StreamOffset;

/** Checks that a consumer's options suit its queue's type. The refusals are in RabbitMQ's words, which clients match on. */
final class StreamConsumerRules {
    private StreamConsumerRules() {}

    static void check(Queue queue, ConsumerOptions options, SessionState session, String described) {
        if (!queue.isStream()) {
            if (options.stream() != null && options.stream().filtersFields()) {
                throw new Refusal(
                        Refusal.Reason.UNSUPPORTED,
                        "property and SQL filters are for streams, and " + described + " is none. Use a JMS selector");
            } else if (options.stream() != null) {
                throw new Refusal(
                        Refusal.Reason.INVALID,
                        "invalid arg '" + StreamOffset.KEY + "' for " + described + ": it is not a stream");
            }
        } else if (session.connection.principal == Principal.BRIDGE && options.stream() == null) {
            throw new Refusal(
                    Refusal.Reason.UNSUPPORTED,
                    described + " is a stream, in which a bridge would lose its place. "
                            + ResourceLookup.POSITION_HINT);
        } else if (options.credit() == Long.MAX_VALUE) {
            requirePrefetch(options, session, described);
        }
    }

    /** Without credit or a prefetch, the whole stream would pour into the client. */
    private static void requirePrefetch(ConsumerOptions options, SessionState session, String described) {
        if (options.prefetch() == 0) {
            throw new Refusal(Refusal.Reason.INVALID, "consumer prefetch count is not set for stream " + described);
        } else if (options.autoSettle()) {
            throw new Refusal(
                    Refusal.Reason.UNSUPPORTED, "automatic acknowledgement not supported by stream " + described);
        } else if (session.sharedPrefetch > 0) {
            throw new Refusal(Refusal.Reason.UNSUPPORTED, described + " does not support global qos");
        }
    }
}
