package io.quayside.core.vhost;

import io.quayside.core.message.Value;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules for what may be declared, and for when declaring a thing again means the same thing. */
final class Declarations {
    /** RabbitMQ acts on these, so to keep them without effect would mislead. */
    private static final Set<String> UNSUPPORTED_ARGUMENTS = Set.of(
            "alternate-exchange",
            "x-consumer-timeout",
            "x-delivery-limit",
            "x-expires",
            "x-max-age",
            "x-max-length",
            "x-max-length-bytes",
            "x-overflow",
            "x-single-active-consumer");

    private Declarations() {}

    static void checkNew(ExchangeDefinition exchange, String described) {
        refuseReservedName("exchange", exchange.name());
        refuseUnsupported(exchange.arguments(), described);
    }

    static void refuseReservedName(String kind, String name) {
        if (name.startsWith("amq.")) {
            throw new Refusal(Reason.FORBIDDEN, kind + " name '" + name + "' contains reserved prefix 'amq.*'");
        }
    }

    static void checkSame(ExchangeDefinition current, ExchangeDefinition received, String described) {
        checkSame("type", received.type().label(), current.type().label(), described);
        checkSame("durable", received.durable(), current.durable(), described);
        checkSame("auto_delete", received.autoDelete(), current.autoDelete(), described);
        checkSame("internal", received.internal(), current.internal(), described);
        refuseUnsupported(received.arguments(), described);
    }

    static void checkSettings(QueueDefinition queue, String described) {
        refuseUnsupported(queue.settings(), described);
        for (QueueSetting setting : QueueSetting.values()) {
            Value value = queue.stated(setting);
            if (value != null && !setting.allows(value)) {
                throw invalid(setting, described, show(value) + " is not " + setting.allowedValues());
            }
        }
        if (queue.stated(QueueSetting.DEAD_LETTER_ROUTING_KEY) != null
                && queue.stated(QueueSetting.DEAD_LETTER_EXCHANGE) == null) {
            throw invalid(QueueSetting.DEAD_LETTER_ROUTING_KEY, described, "routing_key_but_no_dlx_defined");
        }
    }

    /** The definition that holds after {@code received} is declared over {@code current}. */
    static QueueDefinition reconcile(QueueDefinition current, QueueDefinition received, String described) {
        boolean bothAmqp = current.maker() == Door.AMQP && received.maker() == Door.AMQP;
        if (bothAmqp) {
            checkSame("durable", received.durable(), current.durable(), described);
            checkSame("auto_delete", received.autoDelete(), current.autoDelete(), described);
        } else if (received.autoDelete()) {
            checkSame("auto_delete", true, current.autoDelete(), described);
        }
        Map<String, Value> merged = new LinkedHashMap<>(current.settings());
        for (QueueSetting setting : QueueSetting.values()) {
            if (conflicts(setting, current, received)) {
                String text = inequivalent(
                        setting.key(), show(received.stated(setting)), show(current.stated(setting)), described);
                throw new Refusal(Reason.CONFLICT, text, setting);
            }
            Value stated = received.stated(setting);
            if (stated != null && !same(stated, current.effective(setting))) {
                merged.put(setting.key(), stated);
            }
        }
        return current.with(merged);
    }

    private static boolean conflicts(QueueSetting setting, QueueDefinition current, QueueDefinition received) {
        Value stated = received.stated(setting);
        if (current.maker() == received.maker() && received.maker() == Door.SQS) {
            return stated != null && !same(stated, current.effective(setting));
        }
        if (current.maker() == received.maker() && setting.home() == Door.AMQP) {
            return !same(received.effective(setting), current.effective(setting));
        }
        // One door cannot know what the other wants, so silence agrees, unless messages would start to expire.
        boolean matters = current.stated(setting) != null || setting == QueueSetting.MESSAGE_TTL;
        return stated != null && matters && !same(stated, current.stated(setting));
    }

    private static boolean same(@Nullable Value one, @Nullable Value other) {
        return (one == null || other == null) ? Objects.equals(one, other) : one.sameAs(other);
    }

    private static void checkSame(String name, Object received, Object current, String described) {
        if (!received.equals(current)) {
            throw new Refusal(
                    Reason.CONFLICT, inequivalent(name, "'" + received + "'", "'" + current + "'", described));
        }
    }

    private static String inequivalent(String name, String received, String current, String described) {
        return "inequivalent arg '" + name + "' for " + described + ": received " + received + " but current is "
                + current;
    }

    private static Refusal invalid(QueueSetting setting, String described, String why) {
        return new Refusal(
                Reason.INVALID, "invalid arg '" + setting.key() + "' for " + described + ": " + why, setting);
    }

    private static void refuseUnsupported(Map<String, Value> arguments, String described) {
        for (String name : arguments.keySet()) {
            if (UNSUPPORTED_ARGUMENTS.contains(name)) {
                throw new Refusal(Reason.INVALID, "invalid arg '" + name + "' for " + described + ": not supported");
            }
        }
    }

    private static String show(@Nullable Value value) {
        if (value instanceof Value.Text text) {
            return "'" + text.value() + "'";
        }
        if (value instanceof Value.Int number) {
            return "'" + number.value() + "'";
        }
        return value == null ? "none" : value.toString();
    }
}
