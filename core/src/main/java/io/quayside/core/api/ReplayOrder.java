package io.quayside.core.api;

import io.quayside.core.selector.Selector;
import io.quayside.core.topology.Resource;
import org.jspecify.annotations.Nullable;

/**
 * What a replay is asked to copy, and where to.
 *
 * @param source an exchange, for its archive, or a stream
 * @param since the time of the first message, in milliseconds
 * @param until the time of the last message, or {@link #NO_END}
 * @param perSecond the most messages a second, or 0 for no limit
 * @param note what a protocol module wants to read back, such as the client's own words for this order
 */
public record ReplayOrder(
        Resource source,
        String destination,
        Scope scope,
        long since,
        long until,
        @Nullable Selector selector,
        int perSecond,
        String note) {
    public static final long NO_END = Long.MAX_VALUE;

    /** The annotation that marks a replayed message. */
    public static final String MARK = "x-replayed";

    /** Which of the source's messages are for the destination. */
    public enum Scope {
        ALL,
        /**
         * Those that the exchange would route to the destination now. A replay into a queue that the exchange cannot
         * reach gets {@link #ALL} instead.
         */
        ROUTED,
        /**
         * Those that pass the filter of the destination's subscription. To keep their order, the subscription gets no new
         * message until the replay has caught up. After a replay with an end, it stays paused until the next replay.
         */
        SUBSCRIPTION
    }

    public ReplayOrder withoutNote() {
        return new ReplayOrder(source, destination, scope, since, until, selector, perSecond, "");
    }

    public ReplayOrder withScope(Scope other) {
        return new ReplayOrder(source, destination, other, since, until, selector, perSecond, note);
    }
}
