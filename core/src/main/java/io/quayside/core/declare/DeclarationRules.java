package io.quayside.core.declare;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Refusal.Reason;
import io.quayside.core.message.Value;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Policies;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.StreamOffset;
import io.quayside.core.topology.UnsupportedArguments;
import java.util.Optional;

/** Checks that a queue, exchange, binding or policy is valid in itself. */
final class DeclarationRules {

    private DeclarationRules() {}

    static void refuseReservedName(Resource resource) {
        if (resource.isReserved()) {
            String kind = resource.isQueue() ? "queue" : "exchange";
            throw new Refusal(
                    Reason.FORBIDDEN, kind + " name '" + resource.name() + "' contains reserved prefix 'amq.*'");
        }
    }

    static void check(ExchangeDefinition exchange, String described) {
        Value alternate = exchange.arguments().get(ExchangeDefinition.ALTERNATE);
        if (alternate != null && !(alternate instanceof Value.Text)) {
            throw new Refusal(
                    Reason.INVALID,
                    invalid(ExchangeDefinition.ALTERNATE, described, "'" + alternate.show() + "' is not a string"));
        }
        refuse(Exchange.objection(exchange));
    }

    static void check(Binding binding, Exchange source) {
        refuse(source.objection(binding));
    }

    static void check(Policy policy, Policies policies) {
        refuse(policies.objection(policy));
    }

    /**
     * Only for a client's declaration. A stored queue may have such an argument, and must still accept other changes.
     */
    static void refuseUnsupportedArguments(QueueDefinition queue, String described) {
        refuse(UnsupportedArguments.in(queue).entrySet().stream()
                .map(argument -> invalid(argument.getKey(), described, argument.getValue()))
                .findFirst());
    }

    static void check(QueueDefinition queue, String described) {
        for (QueueSetting setting : QueueSetting.values()) {
            Optional.ofNullable(queue.stated(setting))
                    .flatMap(setting::objection)
                    .ifPresent(why -> {
                        throw new Refusal(Reason.INVALID, invalid(setting.key(), described, why), setting);
                    });
        }

        if (queue.stated(QueueSetting.DEAD_LETTER_ROUTING_KEY) != null
                && queue.stated(QueueSetting.DEAD_LETTER_EXCHANGE) == null) {
            throw new Refusal(
                    Reason.INVALID,
                    invalid(QueueSetting.DEAD_LETTER_ROUTING_KEY.key(), described, "routing_key_but_no_dlx_defined"));
        }
        if ((queue.stated(QueueSetting.REDRIVE_QUEUE) == null)
                != (queue.stated(QueueSetting.MAX_RECEIVE_COUNT) == null)) {
            throw new Refusal(
                    Reason.INVALID,
                    invalid(
                            QueueSetting.REDRIVE_QUEUE.key(),
                            described,
                            "it goes with " + QueueSetting.MAX_RECEIVE_COUNT.key()),
                    QueueSetting.REDRIVE_QUEUE);
        }
        if (queue.stated(QueueSetting.STREAM_OFFSET) != null && queue.stated(QueueSetting.STREAM_SOURCE) == null) {
            throw new Refusal(
                    Reason.INVALID,
                    invalid(StreamOffset.KEY, described, "it goes with " + QueueSetting.STREAM_SOURCE.key()));
        }
        if (queue.isQuorum() || queue.isStream()) {
            refuse(propertyOnlyForClassic(queue)
                    .map(property -> "invalid property '" + property + "' for " + described));
        }
        for (QueueSetting setting : QueueSetting.values()) {
            if (queue.isStream() && !setting.appliesToStreams() && queue.stated(setting) != null) {
                throw new Refusal(
                        Reason.INVALID,
                        "invalid arg '" + setting.key() + "' for " + described + " of queue type rabbit_stream_queue",
                        setting);
            }
        }
    }

    /** The property that keeps a queue from being a quorum queue or a stream, if it has one. */
    static Optional<String> propertyOnlyForClassic(QueueDefinition queue) {
        if (queue.autoDelete()) {
            return Optional.of("auto-delete");
        } else if (queue.exclusive()) {
            return Optional.of("exclusive-owner");
        }
        return queue.durable() ? Optional.empty() : Optional.of("non-durable");
    }

    private static String invalid(String argument, String described, String why) {
        return "invalid arg '" + argument + "' for " + described + ": " + why;
    }

    private static void refuse(Optional<String> objection) {
        objection.ifPresent(why -> {
            throw new Refusal(Reason.INVALID, why);
        });
    }
}
