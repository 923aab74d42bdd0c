package io.quayside.core.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.NotificationEnvelope;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives a queue every message that reaches an exchange and passes a filter. Unlike a binding, it outlasts the queue.
 *
 * @param raw consumers get the bare message, without a {@link NotificationEnvelope}
 * @param filterPolicy empty if there is none
 * @param redriveQueue where a message goes while the queue is missing or full, or empty
 * @param endpoint where the queue's messages are POSTed, for a subscription by http or https
 */
public record TopicSubscription(
        String exchange,
        String queue,
        Origin origin,
        boolean raw,
        String filterPolicy,
        boolean filtersBody,
        String redriveQueue,
        @Nullable Endpoint endpoint)
        implements ExchangeRoute {

    public record Endpoint(String url, boolean confirmed) {
        private static final Pattern HOST = Pattern.compile("\\w+://(?:[^/?#]*@)?(\\[[^]]*]|[^/?#@:]*)");

        /** Empty if the URL has none. An imported URL need not be valid. */
        public String host() {
            Matcher start = HOST.matcher(url);
            return start.lookingAt() ? start.group(1) : "";
        }
    }

    public TopicSubscription(
            String exchange,
            String queue,
            Origin origin,
            boolean raw,
            String filterPolicy,
            boolean filtersBody,
            String redriveQueue) {
        this(exchange, queue, origin, raw, filterPolicy, filtersBody, redriveQueue, null);
    }

    /**
     * A subscription of an HTTP endpoint. Its queue belongs to the server, and is created when the endpoint confirms.
     */
    public static TopicSubscription pending(String exchange, Origin origin, String url) {
        return new TopicSubscription(
                exchange,
                "quayside.sns." + idFor(exchange + "\0" + url),
                origin,
                false,
                "",
                false,
                "",
                new Endpoint(url, false));
    }

    public boolean isPending() {
        return endpoint != null && !endpoint.confirmed();
    }

    public TopicSubscription confirmed() {
        return withEndpoint(new Endpoint(requireNonNull(endpoint).url(), true));
    }

    public TopicSubscription withEndpoint(@Nullable Endpoint other) {
        return new TopicSubscription(exchange, queue, origin, raw, filterPolicy, filtersBody, redriveQueue, other);
    }

    /** @param id the name by which the client knew that queue */
    public TopicSubscription withRedriveQueue(String name, String id) {
        return new TopicSubscription(
                exchange,
                queue,
                origin.withQueueIds(origin.queueId(), id),
                raw,
                filterPolicy,
                filtersBody,
                name,
                endpoint);
    }

    public TopicSubscription withOrigin(Origin other) {
        return new TopicSubscription(exchange, queue, other, raw, filterPolicy, filtersBody, redriveQueue, endpoint);
    }

    /**
     * Who subscribed, and by which names that client knew the topic, the server and the queues.
     *
     * @param queueId empty if it is not known
     * @param redriveQueueId empty if it is not known
     */
    public record Origin(String subscriberId, String topicId, String serverUrl, String queueId, String redriveQueueId) {
        public Origin(String subscriberId, String topicId, String serverUrl) {
            this(subscriberId, topicId, serverUrl, "", "");
        }

        public Origin withQueueIds(String queue, String redriveQueue) {
            return new Origin(subscriberId, topicId, serverUrl, queue, redriveQueue);
        }

        public boolean hasQueueIds() {
            return !queueId.isEmpty() || !redriveQueueId.isEmpty();
        }
    }

    /** The id follows from the queue's name, so that one stored envelope can serve every subscriber. */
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

    public NotificationEnvelope envelopeFor(Message message) {
        return new NotificationEnvelope(
                origin.topicId(), origin.serverUrl(), "", message.uuid(), message.arrivedAt(), 0);
    }

    /** This subscription after its exchange, its queue or its redrive queue has been renamed. */
    public TopicSubscription afterRename(Resource from, String to) {
        return new TopicSubscription(
                from.equals(Resource.exchange(exchange)) ? to : exchange,
                from.equals(destination()) ? to : queue,
                origin,
                raw,
                filterPolicy,
                filtersBody,
                from.equals(Resource.queue(redriveQueue)) ? to : redriveQueue,
                endpoint);
    }
}
