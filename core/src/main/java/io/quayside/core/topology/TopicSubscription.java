package io.quayside.core.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.Notice;
import java.util.Optional;
import java.util.UUID;

/**
 * Gives a queue all that reaches an exchange and passes a filter. Unlike a binding, it outlasts the queue.
 *
 * @param raw whether consumers get the bare message, without SNS's envelope
 * @param filterPolicy empty if there is none
 * @param redriveQueue where a message goes while the queue is missing or full, or empty
 */
public record TopicSubscription(
        String exchange,
        String queue,
        Origin origin,
        boolean raw,
        String filterPolicy,
        boolean filtersBody,
        String redriveQueue)
        implements Feed {
    /** Who subscribed, and what they called the topic and the server. */
    public record Origin(String principalArn, String topicArn, String serverUrl) {}

    /** It follows from the queue, so that one stored envelope can serve every subscriber. */
    public static UUID idFor(String queue) {
        return UUID.nameUUIDFromBytes(queue.getBytes(UTF_8));
    }

    @Override
    public UUID id() {
        return idFor(queue);
    }

    @Override
    public Resource destination() {
        return Resource.queue(queue);
    }

    public Optional<MessageReader.Filter> filter() {
        return filterPolicy.isEmpty()
                ? Optional.empty()
                : Optional.of(new MessageReader.Filter(filterPolicy, filtersBody));
    }

    public Notice noticeOf(Message message) {
        return new Notice(origin.topicArn(), origin.serverUrl(), "", message.uuid(), message.arrivedAt(), 0);
    }

    /** The same, after something that it may name has been renamed. */
    public TopicSubscription following(Resource from, String to) {
        return new TopicSubscription(
                from.equals(Resource.exchange(exchange)) ? to : exchange,
                from.equals(destination()) ? to : queue,
                origin,
                raw,
                filterPolicy,
                filtersBody,
                from.equals(Resource.queue(redriveQueue)) ? to : redriveQueue);
    }
}
