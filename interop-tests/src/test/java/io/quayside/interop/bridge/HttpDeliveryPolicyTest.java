package io.quayside.interop.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.WebEndpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A delivery policy governs what an endpoint receives. JSON is written with single quotes. */
class HttpDeliveryPolicyTest extends BridgeCase {
    /** The server's clock counts whole milliseconds. */
    private static final Duration ONE_SECOND = Duration.ofMillis(998);

    @AutoClose
    private final WebEndpoint endpoint = new WebEndpoint();

    private final List<Long> arrivalNanos = new CopyOnWriteArrayList<>();

    HttpDeliveryPolicyTest() throws IOException {}

    /** Subscribes the endpoint, which confirms and from then on answers with this status. */
    private void subscribe(String topic, Map<String, String> attributes, int status) throws Exception {
        sns.subscribe(request -> request.topicArn(topic)
                .protocol("http")
                .endpoint(endpoint.url())
                .attributes(attributes));
        String token = endpoint.next().json().path("Token").asText();
        endpoint.behaviour = posted -> {
            arrivalNanos.add(System.nanoTime());
            return new WebEndpoint.Response(status, "");
        };
        sns.confirmSubscription(request -> request.topicArn(topic).token(token));
    }

    @Test
    void anEndpointThatIsDownIsRetriedAsItsSubscriptionSaysAndTheMessageIsThenRedriven() throws Exception {
        String topic = aws.createTopic(name);
        subscribe(
                topic,
                AwsClients.pairs(
                        "RawMessageDelivery",
                        "true",
                        "RedrivePolicy",
                        "{'deadLetterTargetArn': '" + aws.arnOf(aws.urlOf(name)) + "'}",
                        "DeliveryPolicy",
                        "{'healthyRetryPolicy': {'numRetries': 3, 'numNoDelayRetries': 2, 'minDelayTarget': 1, 'maxDelayTarget': 1}, 'requestPolicy': {'headerContentType': 'text/csv'}}"),
                503);

        aws.publish(topic, "a,b");

        assertThat(bodies(take(channel, name, 1))).containsExactly("a,b");
        assertThat(endpoint.posts)
                .hasSize(4)
                .allSatisfy(posted ->
                        assertThat(posted.headers().getFirst("Content-Type")).isEqualTo("text/csv"));
        assertThat(Duration.ofNanos(arrivalNanos.get(3) - arrivalNanos.get(2))).isGreaterThanOrEqualTo(ONE_SECOND);
    }

    @Test
    void withoutARedrivePolicyTheMessageIsParkedAfterItsLastRetry() throws Exception {
        String topic = aws.createTopic(
                name,
                "DeliveryPolicy",
                "{'http': {'defaultHealthyRetryPolicy': {'numRetries': 0, 'minDelayTarget': 1, 'maxDelayTarget': 1}}}");
        subscribe(topic, Map.of(), 503);

        aws.publish(topic, "once");

        await().until(() -> management
                .json("bridges")
                .valueStream()
                .anyMatch(bridge -> bridge.toString().contains(name)
                        && bridge.path("parked").asInt() == 1));
        assertThat(endpoint.posts).hasSize(1);
    }

    @Test
    void aTopicsNewPolicyThrottlesASubscriptionThatIsRunning() throws Exception {
        String topic = aws.createTopic(name);
        subscribe(topic, Map.of(), 200);
        aws.publish(topic, "before");
        assertThat(endpoint.next().headers().getFirst("Content-Type")).startsWith("text/plain");

        sns.setTopicAttributes(request -> request.topicArn(topic)
                .attributeName("DeliveryPolicy")
                .attributeValue(
                        "{'http': {'defaultThrottlePolicy': {'maxReceivesPerSecond': 2}, 'defaultRequestPolicy': {'headerContentType': 'application/json'}}}"
                                .replace('\'', '"')));
        long start = System.nanoTime();
        publishAll(channel, name, "", numbers(3));

        for (int i = 0; i < 3; i++) {
            assertThat(endpoint.next().headers().getFirst("Content-Type")).isEqualTo("application/json");
        }
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(ONE_SECOND);
    }
}
