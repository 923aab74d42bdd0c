package io.quayside.bridge.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.pump.BridgeTarget;
import io.quayside.bridge.pump.SendResult;
import io.quayside.bridge.spec.BridgeEnd;
import io.quayside.bridge.spec.RemoteServer;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.mapping.MessageMapper;
import io.quayside.mapping.json.Json;
import io.quayside.mapping.sns.SnsEnvelopeWriter;
import io.quayside.mapping.sqs.PerProtocolBodies;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/**
 * POSTs one message at a time to the endpoint of an SNS subscription.
 *
 * @param processors bounds how many subscriptions convert and sign at once. Each has a thread, so one publish to
 *     hundreds of them would otherwise leave the server's other threads almost no processor time
 */
public record SubscriberTarget(
        HttpPoster poster,
        SnsSigner signer,
        Semaphore processors,
        LocalVhost vhost,
        TopicSubscription subscription,
        CurrentDeliveryPolicy policy)
        implements BridgeTarget {
    private static final Duration RESPONSE_TIMEOUT = Duration.ofSeconds(15);

    /** Some endpoints and firewalls recognise SNS's requests by this header. */
    private static final String USER_AGENT = "Amazon Simple Notification Service Agent";

    public static BridgeEnd.Http endOf(TopicSubscription subscription) {
        return new BridgeEnd.Http(
                RemoteServer.parse(requireNonNull(subscription.endpoint()).url(), "http", ""),
                Map.of(),
                RESPONSE_TIMEOUT,
                false);
    }

    @Override
    public CompletableFuture<?> connect() {
        return CompletableFuture.completedFuture(poster.client());
    }

    @Override
    public CompletableFuture<List<SendResult>> send(List<Delivery> batch) {
        processors.acquireUninterruptibly();
        try {
            return post(batch.get(0));
        } finally {
            processors.release();
        }
    }

    @Override
    public Optional<List<Duration>> retryDelays() {
        return Optional.of(policy.get().retryOrDefault().delays());
    }

    @Override
    public int maxSendsPerSecond() {
        return requireNonNullElse(policy.get().maxPerSecond(), UNTHROTTLED);
    }

    private CompletableFuture<List<SendResult>> post(Delivery delivery) {
        NotificationEnvelope envelope = delivery.message().envelope();
        String protocol = endOf(subscription).endpoint().url().getScheme();
        String body = MessageMapper.toSqs(
                        delivery.of(PerProtocolBodies.select(delivery.message(), protocol)), name -> true)
                .body();
        Map<String, String> headers =
                headers("Notification", envelope == null ? delivery.message().uuid() : envelope.messageId());
        headers.put("x-amz-sns-subscription-arn", subscription.origin().topicId() + ":" + subscription.id());
        if (envelope == null) {
            headers.put("x-amz-sns-rawdelivery", "true");
        }
        return poster.post(
                        headers,
                        envelope == null
                                ? body
                                : signer.signed(envelope(body), vhost, subscription)
                                        .toString())
                .thenApply(answer -> List.of(countOutageIfAsked(answer.result())));
    }

    /**
     * With a redrive queue or a stated retry policy, an outage counts against the message: the user has said what is to
     * happen to the messages that a dead endpoint cannot take.
     */
    private SendResult countOutageIfAsked(SendResult result) {
        return result.kind() == SendResult.Kind.UNAVAILABLE
                        && (!subscription.redriveQueue().isEmpty()
                                || policy.get().retry() != null)
                ? SendResult.failed(result.reason())
                : result;
    }

    /** Posts the SubscriptionConfirmation. Completes with the error, or empty on success. */
    public CompletableFuture<Optional<String>> askToConfirm(String token) {
        String topicArn = subscription.origin().topicId();
        UUID id = UUID.randomUUID();
        ObjectNode request = Json.MAPPER
                .createObjectNode()
                .put("Type", "SubscriptionConfirmation")
                .put("MessageId", id.toString())
                .put("Token", token)
                .put("TopicArn", topicArn)
                .put("Message", "To confirm your subscription to " + topicArn + ", visit the SubscribeURL.")
                .put(
                        "SubscribeURL",
                        subscription.origin().serverUrl() + "/?Action=ConfirmSubscription&TopicArn="
                                + topicArn.replace("%", "%25") + "&Token=" + token)
                .put("Timestamp", SnsEnvelopeWriter.timestamp(System.currentTimeMillis()));
        return poster.post(
                        headers("SubscriptionConfirmation", id),
                        signer.signed(request, vhost, subscription).toString())
                .thenApply(answer -> Optional.of(answer.result().reason()).filter(reason -> !reason.isEmpty()));
    }

    private Map<String, String> headers(String type, UUID id) {
        return new HashMap<>(Map.of(
                "Content-Type",
                policy.get().contentTypeOrDefault(),
                "User-Agent",
                USER_AGENT,
                "x-amz-sns-message-type",
                type,
                "x-amz-sns-message-id",
                id.toString(),
                "x-amz-sns-topic-arn",
                subscription.origin().topicId()));
    }

    private static ObjectNode envelope(String json) {
        try {
            return (ObjectNode) Json.MAPPER.readTree(json);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("an envelope is always JSON", e);
        }
    }

    @Override
    public void close() {}
}
