package io.quayside.mapping.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.topology.Resource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A dead letter's history in the headers that RabbitMQ's clients look for. */
public final class DeathHeaders {
    public static final String NAME = "x-death";

    /** A longer history is taken for a header that an application has made up. */
    private static final int MAX_DEATHS = 100;

    private DeathHeaders() {}

    /** Returns {@code x-death} and the {@link #summary} headers. */
    public static Map<String, Value> of(List<Death> deaths) {
        Map<String, Value> headers = summary(deaths);
        if (!deaths.isEmpty()) {
            headers.put(NAME, entries(deaths));
        }
        return headers;
    }

    /** Returns the {@code x-first-death-*} and {@code x-last-death-*} headers. */
    public static Map<String, Value> summary(List<Death> deaths) {
        Map<String, Value> headers = new LinkedHashMap<>();
        if (!deaths.isEmpty()) {
            Death first = deaths.stream().filter(Death::isFirst).findFirst().orElseThrow();
            summarise("x-first-death-", first, headers);
            summarise("x-last-death-", deaths.get(0), headers);
        }
        return headers;
    }

    /** The value of {@code x-death}. */
    public static Value entries(List<Death> deaths) {
        return new Value.Array(deaths.stream().map(DeathHeaders::entry).toList());
    }

    /**
     * Reads a history that another broker has written. Empty unless every entry is well formed.
     *
     * @param name the header that has the entries
     */
    public static List<Death> read(Map<String, Value> headers, String name) {
        if (!(headers.get(name) instanceof Value.Array entries)
                || entries.values().size() > MAX_DEATHS) {
            return List.of();
        }
        List<Value> values = entries.values();
        int first = IntStream.range(0, values.size())
                .filter(i -> isFirstDeath(values.get(i), headers))
                .findFirst()
                .orElse(values.size() - 1);
        List<Death> deaths = IntStream.range(0, values.size())
                .mapToObj(i -> death(values.get(i), i == first))
                .flatMap(Optional::stream)
                .toList();
        return deaths.size() == values.size() ? deaths : List.of();
    }

    private static boolean isFirstDeath(Value entry, Map<String, Value> headers) {
        return entry instanceof Value.Table table
                && Stream.of("queue", "reason")
                        .allMatch(field ->
                                Objects.equals(table.fields().get(field), headers.get("x-first-death-" + field)));
    }

    private static Optional<Death> death(Value entry, boolean isFirst) {
        Map<String, Value> fields = entry instanceof Value.Table table ? table.fields() : Map.of();
        if (!(fields.get("queue") instanceof Value.Text queue
                && fields.get("reason") instanceof Value.Text stated
                && fields.get("count") instanceof Value.Int count
                && count.value() > 0
                && fields.get("time") instanceof Value.Timestamp time
                && fields.get("exchange") instanceof Value.Text exchange
                && fields.get("routing-keys") instanceof Value.Array array
                && !array.values().isEmpty())) {
            return Optional.empty();
        }
        List<String> keys = array.values().stream().map(Value::show).toList();
        if (Stream.concat(Stream.of(queue.value(), exchange.value()), keys.stream())
                .anyMatch(name -> name.getBytes(UTF_8).length > Resource.MAX_NAME_BYTES)) {
            return Optional.empty();
        }
        Route route = new Route(exchange.value(), keys.get(0), keys.subList(1, keys.size()), List.of());
        long ttlMillis = fields.get("original-expiration") instanceof Value.Text text
                        && text.value().matches("\\d{1,18}")
                ? Long.parseLong(text.value())
                : Message.NO_TTL;
        long at = time.epochMillis();
        return Stream.of(Death.Reason.values())
                .filter(reason -> reason.name().equalsIgnoreCase(stated.value()))
                .findFirst()
                .map(reason ->
                        new Death(queue.value(), reason, count.value(), at, at, route, ttlMillis, isFirst, 0, false));
    }

    public static String reason(Death death) {
        return death.reason().name().toLowerCase(Locale.ROOT);
    }

    private static void summarise(String prefix, Death death, Map<String, Value> headers) {
        headers.put(prefix + "exchange", Value.of(death.route().exchange()));
        headers.put(prefix + "queue", Value.of(death.queue()));
        headers.put(prefix + "reason", Value.of(reason(death)));
    }

    private static Value entry(Death death) {
        Map<String, Value> entry = new LinkedHashMap<>();
        entry.put("count", Value.of(death.count()));
        entry.put("reason", Value.of(reason(death)));
        entry.put("queue", Value.of(death.queue()));
        entry.put("time", new Value.Timestamp(death.firstAt()));
        entry.put("exchange", Value.of(death.route().exchange()));
        entry.put(
                "routing-keys",
                new Value.Array(
                        death.route().visibleKeys().stream().map(Value::of).toList()));
        if (death.ttlMillis() != Message.NO_TTL) {
            entry.put("original-expiration", Value.of(Long.toString(death.ttlMillis())));
        }
        return new Value.Table(entry);
    }
}
