package io.quayside.bridge.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.binary.PercentEncoding;
import io.quayside.core.message.Value;
import io.quayside.mapping.json.JsonFields;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads RabbitMQ's dynamic shovels as bridges. */
public final class ShovelJson {
    /** Settings that are ignored, since a bridge always waits for confirms and has its own back-off. */
    private static final String[] IGNORED_SETTINGS = {"ack-mode", "reconnect-delay"};

    /** Settings that a bridge lacks, each with the values at which a shovel behaves as a bridge does. */
    private static final Map<String, Set<String>> ALLOWED_VALUES = Map.of(
            "src-protocol",
            Set.of("amqp091", "amqp10", "local"),
            "dest-protocol",
            Set.of("amqp091", "amqp10", "local"),
            "src-delete-after",
            Set.of("never"),
            "delete-after",
            Set.of("never"),
            "dest-add-forward-headers",
            Set.of("false"),
            "add-forward-headers",
            Set.of("false"),
            "dest-add-timestamp-header",
            Set.of("false"));

    private static final String STREAM_OFFSET = "x-stream-offset";

    private static final Pattern OWN_BROKER = Pattern.compile("amqp://(?:[^@/]*@)?(?:/([^?]*))?");

    /** URL options that are dropped, since a bridge tunes its own connections. */
    private static final Pattern TUNING_OPTION =
            Pattern.compile("(?<=[?&])(heartbeat|connection_timeout|channel_max|frame_max)=\\d+&?");

    private ShovelJson() {}

    /** @throws Refusal if the shovel does something that no bridge does */
    public static BridgeSpec read(BridgeSpec.Id id, JsonFields shovel) {
        shovel.ignore(IGNORED_SETTINGS);
        Map<String, Value> all = shovel.asTable();
        ALLOWED_VALUES.forEach((name, allowed) -> {
            shovel.ignore(name);
            if (all.containsKey(name) && !allowed.contains(all.get(name).show())) {
                throw shovel.invalid(
                        "a bridge has no '" + name + "' of '" + all.get(name).show() + "'");
            }
        });
        ObjectNode bridge = JsonNodeFactory.instance.objectNode();
        end(shovel, "src-", bridge.putObject("from"));
        end(shovel, "dest-", bridge.putObject("to"));
        if (bridge.path("from").has("exchange") && !bridge.path("from").has("key")) {
            // Without a key, a bridge takes every message, but a shovel takes only those with the empty key.
            bridge.withObjectProperty("from").put("key", "");
        }
        consumerArguments(shovel.object("src-consumer-args"), bridge.withObjectProperty("from"));
        long prefetch = shovel.number("src-prefetch-count", shovel.number("prefetch-count", 0));
        if (prefetch > 0) {
            bridge.put("prefetch", Math.min(prefetch, 10_000));
        }
        shovel.refuseUnread();
        bridge.set(Shovel.SETTING, shovel.copy());
        return BridgeJson.read(id, JsonFields.of(bridge));
    }

    /** A bridge starts with a stream's first message, or at a stated offset. */
    private static void consumerArguments(JsonFields arguments, ObjectNode from) {
        Value offset = arguments.asTable().get(STREAM_OFFSET);
        arguments.ignore(STREAM_OFFSET);
        arguments.refuseUnread();
        if (offset instanceof Value.Int number) {
            from.put("offset", number.value());
        } else if (offset != null && !offset.equals(Value.of("first"))) {
            throw arguments.invalid("a bridge has no '" + STREAM_OFFSET + "' of '" + offset.show() + "'");
        }
    }

    private static void end(JsonFields shovel, String prefix, ObjectNode end) {
        List<String> urls = shovel.texts(prefix + "uri");
        if (urls.size() != 1) {
            throw shovel.invalid("a bridge has one URL at each end");
        } else if (shovel.optionalText(prefix + "protocol").orElse("").equals("amqp10")) {
            Amqp10ShovelEnd.read(shovel, prefix, urls.get(0), end);
            return;
        }
        String url = TUNING_OPTION.matcher(urls.get(0)).replaceAll("").replaceFirst("[?&]+$", "");
        if (url.contains("?")) {
            throw shovel.invalid("a bridge takes no options in '" + prefix + "uri'");
        } else if (Stream.of("queue", "exchange")
                .allMatch(kind -> shovel.optionalText(prefix + kind).orElse("").isEmpty())) {
            throw shovel.invalid("a bridge needs a name in '" + prefix + "queue' or '" + prefix + "exchange'");
        }
        Matcher own = OWN_BROKER.matcher(url);
        if (own.matches()) {
            end.put(
                    "vhost",
                    requireNonNullElse(own.group(1), "").isEmpty()
                            ? Catalog.DEFAULT_VHOST
                            : PercentEncoding.decodeTyped(own.group(1)));
        } else {
            end.put("rabbitmq", url);
        }
        shovel.optionalText(prefix + "queue")
                .ifPresent(
                        queue -> end.put("queue", queue).put("declare", !shovel.flag(prefix + "predeclared", false)));
        shovel.ignore(prefix + "predeclared");
        shovel.optionalText(prefix + "exchange").ifPresent(exchange -> end.put("exchange", exchange));
        shovel.optionalText(prefix + "exchange-key").ifPresent(key -> end.put("key", key));
    }
}
