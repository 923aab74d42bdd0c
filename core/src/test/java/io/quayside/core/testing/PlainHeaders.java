package io.quayside.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.MessageReader.Filter;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import net.jqwik.api.Property;

/** Reads a message's head as text like {@code a=1,b=2}, so that the core's tests need no protocol. */
public final class PlainHeaders implements MessageReader {
    /** How often a message has been read for selectors. */
    public int selections;

    @Override
    public Map<String, Value> headers(Message message) {
        return Pattern.compile(",")
                .splitAsStream(new String(message.head(), UTF_8))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> Value.of(pair[1])));
    }

    @Override
    public Map<String, Value> selectable(Message message) {
        selections++;
        return headers(message);
    }

    @Override
    public Map<String, Value> filterable(Message message) {
        return headers(message);
    }

    @Override
    public Value property(Message message, Property property) {
        return headers(message).get(property.name());
    }

    @Override
    public Message traced(Message message, Route route, Map<String, Value> headers) {
        return Message.arriving(
                message.arrivedAt(), message.format(), false, 0, Message.NO_TTL, route, new byte[0], message.body());
    }

    @Override
    public Message event(long time, Route route, Map<String, Value> headers) {
        return Message.arriving(
                time, MessageFormat.AMQP_0_9_1, true, 0, Message.NO_TTL, route, new byte[0], new byte[0]);
    }

    @Override
    public boolean statesPriority(Message message) {
        return headers(message).containsKey("priority");
    }

    @Override
    public boolean isSequenced(Message message) {
        return headers(message).containsKey("id");
    }

    @Override
    public String group(Message message) {
        return text(message, "group");
    }

    @Override
    public String deduplicationId(Message message, boolean byContent) {
        String stated = text(message, "id");
        return stated == null && byContent ? new String(message.body(), UTF_8) : stated;
    }

    /** A filter passes the messages whose head, or body, holds its text. */
    @Override
    public Function<Message, Set<Filter>> compile(Set<Filter> filters) {
        return message -> filters.stream()
                .filter(filter ->
                        new String(filter.onBody() ? message.body() : message.head(), UTF_8).contains(filter.policy()))
                .collect(Collectors.toSet());
    }

    private String text(Message message, String header) {
        return headers(message).get(header) instanceof Value.Text text ? text.value() : null;
    }
}
