package io.quayside.interop.aws;

import static io.quayside.interop.fixtures.AwsClients.error;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.GetResponse;
import io.quayside.interop.fixtures.SharedServerCase;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sns.model.NotFoundException;
import software.amazon.awssdk.services.sns.model.PublishBatchRequestEntry;
import software.amazon.awssdk.services.sns.model.PublishResponse;
import software.amazon.awssdk.services.sns.model.Subscription;
import software.amazon.awssdk.services.sns.model.Tag;
import software.amazon.awssdk.services.sns.model.Topic;
import software.amazon.awssdk.services.sqs.model.Message;

class SnsTest extends SharedServerCase {
    private final String topic = aws.createTopic(name);
    private final String url = aws.createQueue(name);

    private static JsonNode json(String text) throws IOException {
        return new ObjectMapper().readTree(text);
    }

    private String subscribeRaw(String... moreAttributes) {
        return aws.subscribe(
                topic,
                url,
                Stream.concat(Stream.of("RawMessageDelivery", "true"), Stream.of(moreAttributes))
                        .toArray(String[]::new));
    }

    private Map<String, String> attributesOf(String subscription) {
        return sns.getSubscriptionAttributes(request -> request.subscriptionArn(subscription))
                .attributes();
    }

    private void setTopic(String attribute, String value) {
        sns.setTopicAttributes(
                request -> request.topicArn(topic).attributeName(attribute).attributeValue(value));
    }

    @Test
    void aTopicIsListedTaggedAndDeleted() {
        assertThat(topic)
                .isEqualTo("arn:aws:sns:us-east-1:000000000000:" + name)
                .isEqualTo(aws.createTopic(name));
        assertThat(sns.listTopicsPaginator(request -> request.nextToken("")).topics())
                .extracting(Topic::topicArn)
                .contains(topic)
                .noneMatch(arn -> arn.contains(":amq."));
        Tag tag = Tag.builder().key("team").value("<a&b>").build();
        sns.tagResource(request -> request.resourceArn(topic)
                .tags(tag, Tag.builder().key("gone").value("").build()));
        sns.untagResource(request -> request.resourceArn(topic).tagKeys("gone"));
        assertThat(sns.listTagsForResource(request -> request.resourceArn(topic))
                        .tags())
                .containsExactly(tag);
        assertThat(error(() -> aws.createTopic(name, "DisplayName", "other")))
                .endsWith("Topic already exists with different attributes");

        sns.deleteTopic(request -> request.topicArn(topic));

        sns.deleteTopic(request -> request.topicArn(topic));
        assertThatThrownBy(() -> aws.publish(topic, "a")).isInstanceOf(NotFoundException.class);
    }

    @Test
    void aSubscriberGetsTheEnvelopeInEveryProtocol() throws Exception {
        String subscription = aws.subscribe(topic, url);
        String id = aws.publish(topic, "paid \"é\"", "kind", "a");
        sns.publish(request -> request.topicArn(topic).message("second").subject("Order"));
        publish(name, "key", headers(Map.of("count", 3)).type("Invoice"), "from RabbitMQ");

        Message bySqs = sqs.receiveMessage(request -> request.queueUrl(url).messageAttributeNames("All"))
                .messages()
                .get(0);
        JsonNode byAmqp =
                new ObjectMapper().readTree(channel.basicGet(name, true).getBody());

        JsonNode envelope = json(bySqs.body());
        assertThat(bySqs.messageAttributes()).isEmpty();
        assertThat(Stream.of(
                                "/Type",
                                "/MessageId",
                                "/TopicArn",
                                "/Message",
                                "/MessageAttributes/kind/Type",
                                "/MessageAttributes/kind/Value")
                        .map(path -> envelope.at(path).asText()))
                .containsExactly("Notification", id, topic, "paid \"é\"", "String", "a");
        assertThat(envelope.path("UnsubscribeURL").asText()).endsWith("SubscriptionArn=" + subscription);
        assertThat(Instant.parse(envelope.path("Timestamp").asText()).toEpochMilli())
                .isPositive();
        assertThat(byAmqp.path("Subject").asText()).isEqualTo("Order");
        try (JMSContext jms = server.jms().createContext()) {
            JsonNode byJms = json(jms.createConsumer(jms.createQueue(name)).receiveBody(String.class, 30_000));
            assertThat(Stream.of("/Message", "/Subject", "/MessageAttributes/count/Value")
                            .map(path -> byJms.at(path).asText()))
                    .containsExactly("from RabbitMQ", "Invoice", "3");
        }
    }

    @Test
    void aFilterCanAskThatAnAttributeBeAbsent() {
        subscribeRaw("FilterPolicy", "{'kind': ['a'], 'rush': [{'exists': false}]}");

        aws.publish(topic, "calm", "kind", "a");
        aws.publish(topic, "rushed", "kind", "a", "rush", "yes");

        assertThat(aws.bodies(url)).containsExactly("calm");
    }

    @Test
    void aRabbitMqProducerFeedsFilteredSubscriptions() throws Exception {
        channel.exchangeDeclare(name, "direct", true);
        subscribeRaw("FilterPolicy", "{'total': [{'numeric': ['>', 100]}], 'amqp.routing-key': [{'prefix': 'eu.'}]}");
        String byBody = aws.createQueue(name + "-body");
        aws.subscribe(
                topic,
                byBody,
                "RawMessageDelivery",
                "true",
                "FilterPolicyScope",
                "MessageBody",
                "FilterPolicy",
                "{'order': {'item': ['rope']}}");

        publish(name, "eu.paid", headers(Map.of("total", 150)), "large");
        publish(name, "us.paid", headers(Map.of("total", 150)), "elsewhere");
        publish(name, "eu.paid", headers(Map.of("total", 5)), "{\"order\": {\"item\": \"rope\"}}");

        assertThat(aws.bodies(url)).containsExactly("large");
        assertThat(aws.bodies(byBody)).containsExactly("{\"order\": {\"item\": \"rope\"}}");
    }

    @Test
    void publishFeedsBindingsWhichAreListedAsSubscriptions() throws Exception {
        channel.queueBind(name, name, "order.*");
        String made = aws.subscribe(topic, url, "BindingKey", "refund.#");

        aws.publish(topic, "by attribute", "amqp.routing-key", "order.paid");
        sns.publish(request -> request.topicArn(topic).message("by subject").subject("refund.asked"));
        aws.publish(topic, "unrouted");

        GetResponse first = channel.basicGet(name, true);
        assertThat(first.getEnvelope().getRoutingKey()).isEqualTo("order.paid");
        assertThat(first.getProps().getType()).isNull();
        assertThat(aws.bodies(url)).containsExactly("by subject");
        assertThat(error(() -> aws.subscribe(topic, url, "BindingKey", "a", "FilterPolicy", "{'a': [1]}")))
                .contains("FilterPolicy: a subscription with a BindingKey");
        sns.unsubscribe(request -> request.subscriptionArn(made));
        assertThat(sns.listSubscriptionsByTopic(request -> request.topicArn(topic))
                        .subscriptions())
                .singleElement()
                .satisfies(left -> assertThat(attributesOf(left.subscriptionArn()))
                        .containsEntry("BindingKey", "order.*")
                        .containsEntry("RawMessageDelivery", "true"));
    }

    @Test
    void subscriptionsArePagedThrough() throws Exception {
        for (int i = 0; i < 101; i++) {
            channel.queueBindNoWait(name, name, "key" + i, null);
        }
        channel.messageCount(name);

        assertThat(sns.listSubscriptionsByTopic(request -> request.topicArn(topic))
                        .subscriptions())
                .hasSize(100);
        assertThat(sns.listSubscriptionsByTopicPaginator(request -> request.topicArn(topic))
                        .subscriptions())
                .hasSize(101)
                .doesNotHaveDuplicates();
        assertThat(sns.listSubscriptionsPaginator().subscriptions())
                .filteredOn(each -> each.topicArn().equals(topic))
                .hasSize(101);
    }

    @Test
    void aPublishReachesAllOfItsQueuesOrNone() throws Exception {
        subscribeRaw();
        channel.queueDeclare(
                name + "-full", true, false, false, Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        String full = aws.subscribe(topic, aws.urlOf(name + "-full"), "RawMessageDelivery", "true");
        assertThat(error(() -> aws.publish(topic, "refused")))
                .startsWith("503 ServiceUnavailable")
                .endsWith("is full");

        String dead = aws.createQueue(name + "-dead");
        sns.setSubscriptionAttributes(request -> request.subscriptionArn(full)
                .attributeName("RedrivePolicy")
                .attributeValue("{\"deadLetterTargetArn\": \"" + aws.arnOf(dead) + "\"}"));
        aws.publish(topic, "taken");

        assertThat(Stream.of(url, dead).map(aws::bodies)).containsOnly(List.of("taken"));
    }

    @Test
    void aQueueGetsItsPartOfAMessageForEachProtocol() {
        subscribeRaw();

        sns.publishBatch(request -> request.topicArn(topic)
                .publishBatchRequestEntries(
                        Stream.of("{'default': 'any', 'sqs': 'queues'}", "{'default': 'others', 'email': 'no'}")
                                .map(message -> PublishBatchRequestEntry.builder()
                                        .id("id" + message.length())
                                        .messageStructure("json")
                                        .message(message.replace('\'', '"'))
                                        .build())
                                .toList()));

        assertThat(aws.bodies(url)).containsExactly("queues", "others");
    }

    @Test
    void whatSqsCannotShowIsPackedOrEncodedForARawSubscriber() {
        subscribeRaw();

        aws.publish(topic, "\1", IntStream.range(0, 24).mapToObj(i -> "a" + i).toArray(String[]::new));

        Message message = aws.receive(url, 0).get(0);
        assertThat(message.body()).isEqualTo("AQ==");
        assertThat(message.messageAttributes()).hasSize(10).containsKeys("quayside.encoding", "quayside.headers");
    }

    @Test
    void aFifoTopicDeduplicatesAndNumbers() throws Exception {
        String fifoTopic = aws.createTopic(name + ".fifo", "FifoTopic", "true", "ContentBasedDeduplication", "true");
        String fifoQueue = aws.createQueue(name + ".fifo", "FifoQueue", "true");
        Stream.of(url, fifoQueue).forEach(queue -> aws.subscribe(fifoTopic, queue));

        List<PublishResponse> answers = Stream.of("a", "b", "a")
                .map(body -> sns.publish(
                        request -> request.topicArn(fifoTopic).message(body).messageGroupId("g")))
                .toList();

        assertThat(answers.get(2).messageId()).isEqualTo(answers.get(0).messageId());
        assertThat(aws.bodies(url)).hasSize(2);
        List<Message> ordered = aws.receive(fifoQueue, 0);
        assertThat(ordered)
                .extracting(
                        message -> json(message.body()).path("SequenceNumber").asText())
                .containsExactly(answers.get(0).sequenceNumber(), answers.get(1).sequenceNumber());
        assertThat(ordered.get(0).attributesAsStrings()).containsEntry("MessageGroupId", "g");
        assertThat(error(() -> aws.publish(fifoTopic, "c")))
                .endsWith("The MessageGroupId parameter is required for FIFO topics");
        assertThat(error(() -> aws.subscribe(topic, fifoQueue)))
                .endsWith("FIFO SQS Queues can not be subscribed to standard SNS topics");
    }

    @Test
    void aMessageMayBeAsLargeAsItsTopicSays() {
        subscribeRaw();
        String large = "x".repeat(256 * 1024 + 1);
        assertThat(error(() -> aws.publish(topic, large)))
                .isEqualTo("400 InvalidParameter Invalid parameter: Message too long");

        setTopic("MaximumMessageSize", "1048576");
        aws.publish(topic, large);

        assertThat(aws.bodies(url)).containsExactly(large);
    }

    @Test
    void whatIsNotSupportedIsRefusedByName() {
        Stream.of("sms", "email", "application")
                .forEach(protocol -> assertThat(error(() -> sns.subscribe(request ->
                                request.topicArn(topic).protocol(protocol).endpoint("x"))))
                        .startsWith("400 InvalidParameter")
                        .contains(protocol + " is not supported"));
        assertThat(error(() ->
                        sns.publish(request -> request.phoneNumber("+15550100").message("a"))))
                .endsWith("SMS is not supported");
        assertThat(error(sns::listPlatformApplications)).endsWith("Mobile push is not supported.");
        assertThat(error(sns::getSMSAttributes)).endsWith("SMS is not supported.");
        Stream.of("SQSFailureFeedbackRoleArn", "TracingConfig", "KmsMasterKeyId")
                .forEach(attribute -> assertThat(error(() -> setTopic(attribute, "2")))
                        .startsWith("400 InvalidParameter")
                        .contains(attribute));
        assertThat(error(() -> subscribeRaw("FilterPolicy", "{'a': {'b': [1]}}")))
                .endsWith("does not support nested filter policy");
        assertThat(sns.listSubscriptionsByTopic(request -> request.topicArn(topic))
                        .subscriptions())
                .extracting(Subscription::endpoint)
                .isEmpty();
    }
}
