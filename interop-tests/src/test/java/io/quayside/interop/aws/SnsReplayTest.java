package io.quayside.interop.aws;

import static io.quayside.interop.fixtures.AwsClients.error;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.SharedServerCase;
import io.quayside.interop.fixtures.WebEndpoint;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sns.model.InvalidStateException;
import software.amazon.awssdk.services.sqs.model.Message;

/** ArchivePolicy and ReplayPolicy, through AWS's SDK. */
class SnsReplayTest extends SharedServerCase {
    private static final String ARCHIVE = "ArchivePolicy";
    private static final String REPLAY = "ReplayPolicy";
    private static final String RAW = "RawMessageDelivery";
    private static final String A_WEEK = "{'MessageRetentionPeriod': '7'}";
    private static final String LONG_AGO = "2020-01-01T00:00:00.000Z";

    private static String since(Object start) {
        return "{'PointType': 'Timestamp', 'StartingPoint': '" + start + "'}";
    }

    private static String between(Object start, Object end) {
        return since(start).replace("}", ", 'EndingPoint': '" + end + "'}");
    }

    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }

    private void setArchivePolicy(String topic, String policy) {
        sns.setTopicAttributes(
                request -> request.topicArn(topic).attributeName(ARCHIVE).attributeValue(json(policy)));
    }

    private static void setReplayPolicy(AwsClients as, String subscription, String policy) {
        as.sns.setSubscriptionAttributes(request ->
                request.subscriptionArn(subscription).attributeName(REPLAY).attributeValue(json(policy)));
    }

    private Map<String, String> topicAttributes(String topic) {
        return sns.getTopicAttributes(request -> request.topicArn(topic)).attributes();
    }

    private Map<String, String> attributes(String subscription) {
        return sns.getSubscriptionAttributes(request -> request.subscriptionArn(subscription))
                .attributes();
    }

    private void awaitCompleted(String subscription) {
        await().pollDelay(Duration.ZERO)
                .until(() -> "Completed".equals(attributes(subscription).get("ReplayStatus")));
    }

    /** Receives and deletes all that the queue has. */
    private List<Message> drain(String url) {
        List<Message> all = new ArrayList<>();
        for (List<Message> some = aws.receive(url, 0); !some.isEmpty(); some = aws.receive(url, 0)) {
            some.forEach(message -> aws.delete(url, message));
            all.addAll(some);
        }
        return all;
    }

    private List<JsonNode> drainEnvelopes(String url) throws IOException {
        List<JsonNode> envelopes = new ArrayList<>();
        for (Message message : drain(url)) {
            envelopes.add(ManagementApiClient.parse(message.body()));
        }
        return envelopes;
    }

    @Test
    void aRabbitMqProducersMessagesAreReplayedToAnSqsQueueThroughItsFilter() throws Exception {
        channel.exchangeDeclare(name, "topic", true);
        String topic = aws.createTopic(name, ARCHIVE, A_WEEK);
        for (String region : List.of("eu", "us", "eu")) {
            publish(name, "order.paid", headers(Map.of("region", region)), "from " + region);
        }
        String url = aws.createQueue(name);
        String policy = since(topicAttributes(topic).get("BeginningArchiveTime"));

        String subscription = aws.subscribe(topic, url, "FilterPolicy", "{'region': ['eu']}", REPLAY, policy);
        awaitCompleted(subscription);
        publish(name, "order.paid", headers(Map.of("region", "eu")), "live");

        List<JsonNode> envelopes = drainEnvelopes(url);
        assertThat(envelopes).map(each -> each.path("Message").asText()).containsExactly("from eu", "from eu", "live");
        assertThat(envelopes).map(each -> each.path("Replayed").asText()).containsExactly("true", "true", "");
        assertThat(envelopes.get(0).path("MessageAttributes"))
                .isEqualTo(envelopes.get(2).path("MessageAttributes"));
        assertThat(attributes(subscription)).containsEntry(REPLAY, json(policy));

        assertThat(aws.subscribe(topic, url, REPLAY, policy)).isEqualTo(subscription);
        awaitCompleted(subscription);
        assertThat(drain(url)).isEmpty();
        assertThat(error(() -> aws.subscribe(topic, url, REPLAY, since(LONG_AGO))))
                .contains("different attributes");
    }

    @Test
    void aFifoTopicReplaysItsEnvelopesInOrderAndNoneCountsAsADuplicate() throws Exception {
        String topic = aws.createTopic(
                name + ".fifo", "FifoTopic", "true", "ContentBasedDeduplication", "true", ARCHIVE, A_WEEK);
        String fifo = aws.createQueue(name + ".fifo", "FifoQueue", "true");
        String standard = aws.createQueue(name);
        String subscription = aws.subscribe(topic, fifo);
        IntStream.range(0, 12)
                .forEach(n -> sns.publish(
                        request -> request.topicArn(topic).message("m" + n).messageGroupId("g")));
        List<JsonNode> originals = drainEnvelopes(fifo);

        setReplayPolicy(aws, subscription, since(LONG_AGO));
        awaitCompleted(subscription);
        awaitCompleted(aws.subscribe(topic, standard, REPLAY, since(LONG_AGO)));

        List<Message> inFlight = aws.receive(fifo, 0);
        assertThat(inFlight)
                .hasSize(10)
                .allSatisfy(each -> assertThat(each.attributesAsStrings()).containsEntry("MessageGroupId", "g"));
        inFlight.forEach(each -> aws.changeVisibility(fifo, each, 0));
        for (String url : List.of(fifo, standard)) {
            assertThat(drainEnvelopes(url)).hasSize(12).zipSatisfy(originals, (replayed, original) -> {
                for (String field : List.of("Message", "MessageId", "SequenceNumber", "Timestamp")) {
                    assertThat(replayed.required(field)).isEqualTo(original.required(field));
                }
            });
        }
    }

    @Test
    void anEndingPointPausesTheSubscriptionUntilItsPolicyIsRemoved() {
        String topic = aws.createTopic(name, ARCHIVE, A_WEEK);
        String url = aws.createQueue(name);
        String[] tenAttributes = IntStream.range(0, 20).mapToObj(n -> "a" + n).toArray(String[]::new);
        aws.publish(topic, "full", tenAttributes);
        aws.publish(topic, "plain");
        String subscription = aws.subscribe(topic, url, RAW, "true", REPLAY, between(LONG_AGO, Instant.now()));
        awaitCompleted(subscription);
        aws.publish(topic, "while paused");

        setReplayPolicy(aws, subscription, "{}");
        aws.publish(topic, "live");

        List<Message> received = drain(url);
        assertThat(received).map(Message::body).containsExactly("full", "plain", "live");
        assertThat(received.get(0).messageAttributes())
                .hasSize(10)
                .allSatisfy((key, value) -> assertThat(key).startsWith("a"));
        assertThat(received.get(1).messageAttributes()).containsOnlyKeys("x-replayed");
        assertThat(attributes(subscription)).doesNotContainKeys(REPLAY, "ReplayStatus");
    }

    @Test
    void aBindingKeyIsReplayedWhatItMatchesFromTheArchiveOfAPolicy() throws Exception {
        channel.exchangeDeclare(name, "topic", true);
        govern("{'archive-max-age': '1h'}");
        publish(name, "order.paid", headers(Map.of()), "paid");
        publish(name, "user.new", headers(Map.of()), "user");
        String topic = aws.createTopic(name);
        String url = aws.createQueue(name);

        String subscription = aws.subscribe(topic, url, "BindingKey", "order.#", REPLAY, since(LONG_AGO));
        aws.subscribe(topic, url, "BindingKey", "order.#", REPLAY, since(LONG_AGO));
        awaitCompleted(subscription);
        assertThat(drain(url)).map(Message::body).containsExactly("paid");

        setReplayPolicy(aws, subscription, since(LONG_AGO));
        awaitCompleted(subscription);
        assertThat(drain(url)).map(Message::body).containsExactly("paid");
        setReplayPolicy(aws, subscription, "");
        assertThat(attributes(subscription)).doesNotContainKey(REPLAY);
    }

    @Test
    void anEndpointGetsItsReplayOnceItHasConfirmed() throws Exception {
        String topic = aws.createTopic(name, ARCHIVE, A_WEEK);
        String id = aws.publish(topic, "old");
        try (WebEndpoint endpoint = new WebEndpoint()) {
            String subscription = sns.subscribe(request -> request.topicArn(topic)
                            .protocol("http")
                            .endpoint(endpoint.url())
                            .returnSubscriptionArn(true)
                            .attributes(AwsClients.pairs(REPLAY, since(LONG_AGO))))
                    .subscriptionArn();
            String token = endpoint.next().json().path("Token").asText();
            assertThat(attributes(subscription)).containsEntry("ReplayStatus", "Pending");

            sns.confirmSubscription(request -> request.topicArn(topic).token(token));

            JsonNode notification = endpoint.next().json();
            assertThat(notification.path("MessageId").asText()).isEqualTo(id);
            assertThat(notification.path("Replayed").textValue()).isEqualTo("true");
            sns.unsubscribe(request -> request.subscriptionArn(subscription));
        }
    }

    @Test
    void aTopicCannotBeDeletedUntilItsArchivePolicyIsRemoved() {
        String topic = aws.createTopic(name, ARCHIVE, A_WEEK);
        assertThat(aws.createTopic(name, ARCHIVE, A_WEEK.replace(" ", ""))).isEqualTo(topic);
        assertThat(topicAttributes(topic)).containsEntry(ARCHIVE, json(A_WEEK)).doesNotContainKey("archive-max-age");
        assertThatThrownBy(() -> sns.deleteTopic(request -> request.topicArn(topic)))
                .isInstanceOf(InvalidStateException.class);

        setArchivePolicy(topic, "{}");

        assertThat(topicAttributes(topic)).doesNotContainKeys(ARCHIVE, "BeginningArchiveTime");
        sns.deleteTopic(request -> request.topicArn(topic));
    }

    @Test
    void anInvalidPolicyIsRefusedAndSubscribesNothing() {
        String topic = aws.createTopic(name);
        String url = aws.createQueue(name);
        for (String policy : List.of("{", "7", "{'Days': 7}", A_WEEK.replace("7", "0"), A_WEEK.replace("7", "366"))) {
            assertThat(error(() -> setArchivePolicy(topic, policy)))
                    .startsWith("400 InvalidParameter Invalid parameter: ArchivePolicy: ");
        }
        assertThat(error(() -> aws.subscribe(topic, url, REPLAY, since(LONG_AGO))))
                .endsWith("does not have an ArchivePolicy");
        setArchivePolicy(topic, "{'MessageRetentionPeriod': 365}");
        Instant tomorrow = Instant.now().plus(Duration.ofDays(1));

        Map.of(
                        "{'PointType': 'Timestamp'}",
                        "missing required fields",
                        since(LONG_AGO).replace("Timestamp", "Offset"),
                        "Invalid PointType",
                        since("yesterday"),
                        "Invalid StartingPoint",
                        since("2020-01-31T22:00:00"),
                        "with a zone",
                        since(tomorrow),
                        "Invalid StartingPoint",
                        between(LONG_AGO, tomorrow),
                        "Invalid EndingPoint",
                        between(LONG_AGO, Instant.EPOCH),
                        "Invalid EndingPoint")
                .forEach((policy, why) -> assertThat(error(() -> aws.subscribe(topic, url, REPLAY, policy)))
                        .startsWith("400 InvalidParameter")
                        .contains(why));
        String missing = aws.arnOf(url) + "-missing";
        assertThat(error(() -> sns.subscribe(request -> request.topicArn(topic)
                        .protocol("sqs")
                        .endpoint(missing)
                        .attributes(AwsClients.pairs(REPLAY, since(LONG_AGO))))))
                .contains("400 InvalidParameter", "no queue");
        assertThat(topicAttributes(topic)).containsEntry("SubscriptionsConfirmed", "0");
    }

    @Test
    void accessPoliciesGrantAReplayToAUserWithNoPermission() throws Exception {
        management.load(("{'users': [{'name': 'NAME', 'password': 'secret', 'tags': '',"
                        + " 'access_keys': [{'id': 'NAME', 'secret': 'NAME'}]}], 'permissions':"
                        + " [{'user': 'NAME', 'vhost': '/', 'configure': '', 'write': '', 'read': ''}]}")
                .replace("NAME", name));
        String allow = "{'Statement': {'Effect': 'Allow', 'Principal': '*', 'Action': '%s', 'Resource': '*'}}";
        String topic = aws.createTopic(name, ARCHIVE, A_WEEK);
        String url = aws.createQueue(name, "Policy", allow.formatted("sqs:SendMessage"));
        aws.publish(topic, "old");
        List<String> subscriptions =
                List.of(aws.subscribe(topic, url, RAW, "true"), aws.subscribe(topic, url, "BindingKey", "#"));
        try (AwsClients user = new AwsClients(server, name)) {
            for (String subscription : subscriptions) {
                assertThat(error(() -> setReplayPolicy(user, subscription, since(LONG_AGO))))
                        .startsWith("403 AuthorizationError");
            }
            sns.setTopicAttributes(request -> request.topicArn(topic)
                    .attributeName("Policy")
                    .attributeValue(json(allow.formatted("sns:SetSubscriptionAttributes"))));

            for (String subscription : subscriptions) {
                setReplayPolicy(user, subscription, since(LONG_AGO));
                awaitCompleted(subscription);
                setReplayPolicy(user, subscription, "{}");
                assertThat(drain(url)).map(Message::body).containsExactly("old");
            }
        }
        management.must("DELETE", "users/" + name, "");
    }

    @Test
    void definitionsCarryTheArchivePolicy() throws Exception {
        String file = "{'exchanges': [{'name': '" + name + "', 'vhost': '/', 'type': 'topic', 'durable': true,"
                + " 'aws': {'attributes': {'ArchivePolicy': '{\\'MessageRetentionPeriod\\':%d}'}}}]}";
        assertThat(management.call("POST", "definitions", file.formatted(400)).body())
                .contains("MessageRetentionPeriod value is invalid");

        management.load(file.formatted(3));

        assertThat(topicAttributes(aws.createTopic(name))).containsKeys(ARCHIVE, "BeginningArchiveTime");
        assertThat(management.json("definitions").path("exchanges"))
                .filteredOn(exchange -> exchange.path("name").asText().equals(name))
                .singleElement()
                .satisfies(exchange -> assertThat(exchange.at("/aws/attributes").properties())
                        .map(attribute ->
                                attribute.getKey() + "=" + attribute.getValue().asText())
                        .containsExactly(json("ArchivePolicy={'MessageRetentionPeriod':3}")));
    }
}
