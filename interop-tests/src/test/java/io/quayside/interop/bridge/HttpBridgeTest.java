package io.quayside.interop.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.WebEndpoint;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpBridgeTest extends BridgeCase {
    private WebEndpoint endpoint;

    @BeforeEach
    void listen() throws IOException {
        endpoint = new WebEndpoint();
    }

    @AfterEach
    void stopListening() {
        endpoint.close();
    }

    private void trigger(String settings) throws Exception {
        bridge(
                "",
                "{'from': {'queue': 'NAME'}, 'to': {'http': '" + endpoint.url()
                        + "/run', 'headers': {'X-Token': 'open sesame'}}, " + settings + "}");
    }

    private static List<String> records(WebEndpoint.Posted posted) throws IOException {
        return posted.json().path("Records").findValuesAsText("body");
    }

    @Test
    void aFunctionGetsBatchesInTheShapeOfLambdasEvent() throws Exception {
        publish("", name, headers(Map.of("tenant", "acme")), "a");
        publishAll(channel, "", name, numbers(5));
        trigger("'batch': 3, 'window': 200000");

        WebEndpoint.Posted first = endpoint.next();
        assertThat(records(first)).containsExactly("a", "0", "1");
        assertThat(records(endpoint.next())).containsExactly("2", "3", "4");
        assertThat(first.headers().getFirst("X-Token")).isEqualTo("open sesame");
        JsonNode record = first.json().at("/Records/0");
        assertThat(Stream.of(
                                "/eventSource",
                                "/eventSourceARN",
                                "/md5OfBody",
                                "/attributes/ApproximateReceiveCount",
                                "/messageAttributes/tenant/stringValue")
                        .map(pointer -> record.at(pointer).asText()))
                .containsExactly(
                        "aws:sqs",
                        "arn:aws:sqs:us-east-1:000000000000:" + name,
                        "0cc175b9c0f1b6a831c399e269772661",
                        "1",
                        "acme");
    }

    @Test
    void onlyTheItemsThatFailComeAgainUntilTheyAreParked() throws Exception {
        endpoint.behaviour = posted -> new WebEndpoint.Response(200, failingItem("1", posted));
        publishAll(channel, "", name, numbers(3));
        trigger("'batch': 3, 'window': 200000, 'attempts': 2");

        assertThat(awaitStatus("", "parked", 1).path("moved").asInt()).isEqualTo(2);
        assertThat(records(endpoint.next())).containsExactly("0", "1", "2");
        assertThat(records(endpoint.next())).containsExactly("1");
        assertThat(bodies(take(channel, name + ".parked", 1))).containsExactly("1");
    }

    @Test
    void anAnswerTooLongToReadIsAFailure() throws Exception {
        endpoint.behaviour = posted -> new WebEndpoint.Response(200, "{'log': '" + "x".repeat(2 << 20) + "'}");
        publishAll(channel, "", name, numbers(1));
        trigger("'attempts': 1");

        assertThat(awaitStatus("", "parked", 1).path("moved").asInt()).isZero();
        assertThat(bodies(take(channel, name + ".parked", 1))).containsExactly("0");
    }

    @Test
    void asManyBatchesRunAtOnceAsTheConcurrencySays() throws Exception {
        CyclicBarrier three = new CyclicBarrier(3);
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        endpoint.behaviour = posted -> {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            three.await();
            running.decrementAndGet();
            return WebEndpoint.Response.OK;
        };
        publishAll(channel, "", name, numbers(12));
        trigger("'batch': 1, 'concurrency': 3");
        awaitStatus("", "moved", 12);
        assertThat(most).hasValue(3);
    }

    @Test
    void anEndpointThatIsAwayUsesUpNoAttempts() throws Exception {
        endpoint.behaviour =
                posted -> endpoint.posts.size() < 3 ? new WebEndpoint.Response(503, "") : WebEndpoint.Response.OK;
        publishAll(channel, "", name, List.of("patient"));
        trigger("'attempts': 1");
        assertThat(awaitStatus("", "moved", 1).path("parked").asInt()).isZero();
    }

    @Test
    void aHostThatIsNotAllowedIsRefused() {
        String url = endpoint.url().replace(Endpoints.HOST, "localhost");
        assertThatThrownBy(() -> bridge("", "{'from': {'queue': 'NAME'}, 'to': {'http': '" + url + "'}}"))
                .hasMessageContaining("allow-http-hosts does not list localhost");
        String topic = aws.createTopic(name);
        assertThat(AwsClients.error(() -> sns.subscribe(
                        request -> request.topicArn(topic).protocol("http").endpoint(url))))
                .startsWith("400 InvalidParameter")
                .contains("allow-http-hosts");
    }

    @ParameterizedTest
    @CsvSource({"1, SHA1withRSA", "2, SHA256withRSA"})
    void aSubscriberConfirmsAndThenGetsSignedNotifications(String version, String algorithm) throws Exception {
        String topic = aws.createTopic(name, "SignatureVersion", version);
        assertThat(sns.subscribe(request ->
                                request.topicArn(topic).protocol("http").endpoint(endpoint.url()))
                        .subscriptionArn())
                .isEqualTo("pending confirmation");
        WebEndpoint.Posted invitation = endpoint.next();
        assertThat(invitation.headers().getFirst("x-amz-sns-message-type")).isEqualTo("SubscriptionConfirmation");
        assertThat(invitation.headers().getFirst("User-Agent")).isEqualTo("Amazon Simple Notification Service Agent");
        assertSigned(
                invitation.json(),
                algorithm,
                "Message",
                "MessageId",
                "SubscribeURL",
                "Timestamp",
                "Token",
                "TopicArn",
                "Type");
        aws.publish(topic, "too early");
        String link = invitation.json().path("SubscribeURL").asText();
        assertThat(link).contains("&TopicArn=" + topic + "&");
        assertThat(visit(link.substring(0, link.length() - 8) + "00000000").statusCode())
                .isEqualTo(400);
        assertThat(visit(link).body()).contains("<SubscriptionArn>" + topic);

        sns.publish(request -> request.topicArn(topic).subject("Hello").message("in time"));
        WebEndpoint.Posted notification = endpoint.next();
        assertThat(notification.json().path("Message").asText()).isEqualTo("in time");
        assertSigned(
                notification.json(), algorithm, "Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type");

        String subscription = notification.headers().getFirst("x-amz-sns-subscription-arn");
        sns.setSubscriptionAttributes(request -> request.subscriptionArn(subscription)
                .attributeName("RawMessageDelivery")
                .attributeValue("true"));
        publish(name, "", headers(Map.of()), "raw, from AMQP");
        assertThat(endpoint.next().body()).isEqualTo("raw, from AMQP");
        sns.unsubscribe(request -> request.subscriptionArn(subscription));
        await().until(() -> !management.json("bridges").toString().contains(name));
    }

    private static void assertSigned(JsonNode message, String algorithm, String... fields) throws Exception {
        Signature signature = Signature.getInstance(algorithm);
        signature.initVerify(CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(
                        visit(message.path("SigningCertURL").asText()).body().getBytes(UTF_8))));
        for (String field : fields) {
            signature.update((field + "\n" + message.path(field).asText() + "\n").getBytes(UTF_8));
        }
        assertThat(signature.verify(
                        Base64.getDecoder().decode(message.path("Signature").asText())))
                .isTrue();
    }

    private static HttpResponse<String> visit(String url) throws Exception {
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void aMessageThatBreaksTheConnectionBlocksNoOther() throws Exception {
        endpoint.behaviour = posted -> {
            if (records(posted).contains("0")) {
                throw new IOException("crashed");
            }
            return WebEndpoint.Response.OK;
        };
        publishAll(channel, "", name, numbers(5));
        trigger("'attempts': 3");
        awaitStatus("", "parked", 1);
        awaitStatus("", "moved", 4);
    }

    @Test
    void aStructuredMessageGivesEachProtocolItsOwnText() throws Exception {
        String topic = aws.createTopic(name);
        aws.subscribe(topic, aws.urlOf(name), "RawMessageDelivery", "true");
        sns.subscribe(request -> request.topicArn(topic).protocol("http").endpoint(endpoint.url()));
        visit(endpoint.next().json().path("SubscribeURL").asText());

        List<String> posted = new ArrayList<>();
        for (String others : List.of("'http': 'hook', 'https': 'secure hook'", "'sqs': 'queue'", "'sms': 'phone'")) {
            String message = ("{'default': 'anyone', " + others + "}").replace('\'', '"');
            sns.publish(
                    request -> request.topicArn(topic).messageStructure("json").message(message));
            posted.add(endpoint.next().json().path("Message").asText());
        }

        assertThat(posted).containsExactly("hook", "anyone", "anyone");
        assertThat(aws.bodies(aws.urlOf(name))).containsExactly("anyone", "queue", "anyone");
    }

    @Test
    void anAnswerFromAFunctionUrlUnderAnotherNameDeletesNothingUntilTheHandlerIsVouchedFor() throws Exception {
        endpoint.behaviour = posted -> new WebEndpoint.Response(200, "null", Map.of("x-amzn-RequestId", "1"));
        publishAll(channel, "", name, List.of("unseen"));
        trigger("'attempts': 1");

        long firstAt =
                awaitStatus("", "state", "retrying").path("last_error_at").asLong();
        JsonNode status = await().until(
                        () -> management.json("bridges/%2F/" + name),
                        later -> later.path("last_error_at").asLong() > firstAt);
        assertThat(status.path("last_error").asText()).contains("Lambda function URL");
        assertThat(status.path("backlog").asInt()).isOne();
        assertThat(endpoint.posts).hasSize(1);

        bridge(
                "",
                "{'from': {'queue': 'NAME'}, 'to': {'http': '" + endpoint.url() + "', 'handler-finds-records': true}}");
        awaitStatus("", "moved", 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"Task timed out after 3.00 seconds", "{'errorMessage': 'id Task timed out after 3.00 seconds'}"})
    void aTimeoutThatAnEmulatorOfLambdaAnswersWith200IsAFailure(String answer) throws Exception {
        endpoint.behaviour = posted -> new WebEndpoint.Response(200, answer);
        publishAll(channel, "", name, List.of("slow"));
        trigger("'attempts': 1");
        assertThat(awaitStatus("", "parked", 1).path("last_error").asText()).contains("timed out");
    }
}
