package io.quayside.core.message;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets the core read a message without knowing its format. */
public interface MessageReader {
    /** The standard properties that an exchange can route by. */
    enum Property {
        CORRELATION_ID,
        MESSAGE_ID,
        TIMESTAMP
    }

    /** A filter policy that has already been validated. */
    record Filter(String policy, boolean onBody) {}

    Map<String, Value> headers(Message message);

    /** The values that a selector can name: the properties and header fields that a JMS consumer would see. */
    Map<String, Value> selectable(Message message);

    /** The values that a stream's filters can name, under the names that {@code FilterFields} gives them. */
    Map<String, Value> filterable(Message message);

    @Nullable
    Value property(Message message, Property property);

    /**
     * The firehose's copy: the same body, with these headers, and with the message's own properties as one more header.
     */
    Message traced(Message message, Route route, Map<String, Value> headers);

    /** A persistent message with these headers and no body, whose timestamp is {@code time}. */
    Message event(long time, Route route, Map<String, Value> headers);

    /** Tells a priority of 0 from none. */
    boolean statesPriority(Message message);

    /** True if the message was published to a FIFO topic, whose envelopes have sequence numbers. */
    boolean isSequenced(Message message);

    /** The group that the producer put the message in. */
    @Nullable
    String group(Message message);

    /** The message's group in a FIFO queue, where every message has a group. */
    default String fifoGroup(Message message) {
        return requireNonNullElse(group(message), message.impliedGroup());
    }

    /** @param byContent uses a digest of the body if the producer stated no id */
    @Nullable
    String deduplicationId(Message message, boolean byContent);

    /**
     * Returns a function that reads a message once, and tells which of these filters it passes. The function throws a
     * refusal for a message that would take too long.
     */
    Function<Message, Set<Filter>> compile(Set<Filter> filters);
}
