package io.quayside.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a message's head as text like {@code a=1,b=2}, so that the core's tests need no protocol. */
public final class PlainHeaders implements HeaderReader {
    @Override
    public Map<String, Value> headers(Message message) {
        return Pattern.compile(",")
                .splitAsStream(new String(message.head(), UTF_8))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> Value.of(pair[1])));
    }

    @Override
    public Value property(Message message, Property property) {
        return headers(message).get(property.name());
    }
}
