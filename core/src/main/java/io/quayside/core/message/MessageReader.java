package io.quayside.core.message;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How the core sees into a message without knowing its protocol. */
public interface MessageReader {
    /** The standard properties that an exchange can route by. */
    enum Property {
        CORRELATION_ID,
        MESSAGE_ID,
        TIMESTAMP
    }

    /** A filter policy, which has been checked. */
    record Filter(String policy, boolean onBody) {}

    Map<String, Value> headers(Message message);

    /** What a JMS selector can name: the properties and header fields that a JMS consumer would see. */
    Map<String, Value> selectable(Message message);

    @Nullable
    Value property(Message message, Property property);

    /** The firehose's copy: the same body, with these headers, and the message's own properties as one more. */
    Message traced(Message message, Route route, Map<String, Value> headers);

    /** The group that its producer put it in. */
    @Nullable
    String group(Message message);

    /** Its group in a FIFO queue, where every message has one. */
    default String fifoGroup(Message message) {
        return requireNonNullElse(group(message), message.impliedGroup());
    }

    /** @param byContent whether a digest of the body stands in for an id that the producer left out */
    @Nullable
    String deduplicationId(Message message, boolean byContent);

    /** Returns what tells, at one reading of a message, which of these filters it passes. That throws a refusal for a message that would take too long. */
    Function<Message, Set<Filter>> compile(Set<Filter> filters);
}
