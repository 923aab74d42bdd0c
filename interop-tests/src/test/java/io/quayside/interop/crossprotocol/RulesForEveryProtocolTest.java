package io.quayside.interop.crossprotocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.AmqpServer;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.RabbitComparisonCase;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;

/** What is set in RabbitMQ's terms holds for SQS and JMS clients too. */
class RulesForEveryProtocolTest {
    private final Endpoints server = QuaysideJar.shared();
    private final String queue = QuaysideJar.uniqueName();
    private Connection connection;
    private Channel channel;
    private SqsClient sqs;

    @BeforeEach
    void connect() throws Exception {
        connection = server.rabbit().newConnection();
        channel = connection.createChannel();
        sqs = sqs("guest", "guest");
    }

    @AfterEach
    void disconnect() {
        connection.abort();
        sqs.close();
    }

    private SqsClient sqs(String key, String secret) {
        return server.sqs()
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(key, secret)))
                .overrideConfiguration(settings -> settings.retryStrategy(AwsRetryStrategy.doNotRetry()))
                .build();
    }

    private String declare(String name, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(name, true, false, false, arguments);
        return sqs.getQueueUrl(request -> request.queueName(name)).queueUrl();
    }

    @Test
    void aFullQueueRefusesEveryProducer() throws Exception {
        String url = declare(queue, Map.of("x-max-length", 0, "x-overflow", "reject-publish"));

        assertThatThrownBy(
                        () -> sqs.sendMessage(request -> request.queueUrl(url).messageBody("a")))
                .hasMessageContaining("is full")
                .hasMessageContaining("503");
        try (JMSContext jms = server.jms().createContext()) {
            assertThatThrownBy(() -> jms.createProducer().send(jms.createQueue(queue), "a"))
                    .hasMessageContaining("is full");
        }
    }

    @Test
    void failuresInAllProtocolsAddUpToTheDeliveryLimit() throws Exception {
        String dead = declare(queue + "-dead", Map.of());
        String url = declare(
                queue,
                Map.of(
                        "x-delivery-limit",
                        1,
                        "x-dead-letter-exchange",
                        "",
                        "x-dead-letter-routing-key",
                        queue + "-dead"));
        sqs.sendMessage(request -> request.queueUrl(url).messageBody("poison"));

        channel.basicReject(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), true);
        sqs.receiveMessage(request -> request.queueUrl(url).waitTimeSeconds(20).visibilityTimeout(0));

        assertThat(sqs.receiveMessage(request -> request.queueUrl(dead).waitTimeSeconds(20))
                        .messages())
                .extracting("body")
                .containsExactly("poison");
    }

    @Test
    void aJmsConsumerIsTheSingleActiveOneUntilItTimesOut() throws Exception {
        String url = declare(queue, Map.of("x-single-active-consumer", true, "x-consumer-timeout", 200));
        try (JMSContext jms = server.jms().createContext(JMSContext.CLIENT_ACKNOWLEDGE)) {
            jms.createConsumer(jms.createQueue(queue));
            BlockingQueue<Delivery> standby = RabbitComparisonCase.consume(channel, queue);

            sqs.sendMessage(request -> request.queueUrl(url).messageBody("a"));

            assertThat(RabbitComparisonCase.next(standby).getEnvelope().isRedeliver())
                    .isTrue();
        }
    }

    @Test
    void anSqsWorkerCanAnswerADirectReplyRequest() throws Exception {
        String url = declare(queue, Map.of());
        BlockingQueue<Delivery> replies = new LinkedBlockingQueue<>();
        channel.basicConsume("amq.rabbitmq.reply-to", true, (tag, reply) -> replies.add(reply), tag -> {});
        channel.basicPublish(
                "",
                queue,
                new AMQP.BasicProperties.Builder()
                        .replyTo("amq.rabbitmq.reply-to")
                        .build(),
                "ping".getBytes(UTF_8));

        String replyTo = sqs.receiveMessage(
                        request -> request.queueUrl(url).waitTimeSeconds(20).messageAttributeNames("All"))
                .messages()
                .get(0)
                .messageAttributes()
                .get("amqp.reply-to")
                .stringValue();
        sqs.sendMessage(request -> request.queueUrl(url.replace(queue, replyTo)).messageBody("pong"));

        assertThat(RabbitComparisonCase.bodies(replies, 1)).containsExactly("pong");
    }

    @Test
    void permissionsAndVhostsAreTheSameInEveryProtocol() throws Exception {
        String elsewhere = declare(queue, Map.of());
        AmqpServer.QUAYSIDE.management().load("""
                {'vhosts': [{'name': 'restricted'}],
                 'users': [{'name': 'clerk', 'password': 'pw', 'access_keys': [{'id': 'CLERK', 'secret': 'key', 'vhost': 'restricted'}]}],
                 'permissions': [{'user': 'clerk', 'vhost': 'restricted', 'configure': '^mine', 'write': '^mine', 'read': '^mine'}],
                 'queues': [{'vhost': 'restricted', 'name': 'theirs'}]}""");

        try (SqsClient clerk = sqs("CLERK", "key")) {
            String mine =
                    clerk.createQueue(request -> request.queueName("mine")).queueUrl();
            String theirs = mine.replace("mine", "theirs");
            clerk.sendMessage(request -> request.queueUrl(mine).messageBody("a"));
            assertThat(clerk.listQueues().queueUrls()).containsExactly(mine, theirs);
            assertThatThrownBy(() -> clerk.createQueue(request -> request.queueName("new")))
                    .hasMessageContaining("configure access");
            assertThatThrownBy(() -> clerk.sendMessage(
                            request -> request.queueUrl(theirs).messageBody("a")))
                    .hasMessageContaining("write access");
            assertThatThrownBy(() -> clerk.receiveMessage(request -> request.queueUrl(theirs)))
                    .hasMessageContaining("read access");
            assertThatThrownBy(() -> clerk.getQueueAttributes(request -> request.queueUrl(elsewhere)))
                    .hasMessageContaining("access to vhost '/' refused");
            assertThatThrownBy(() -> sqs.receiveMessage(request -> request.queueUrl(mine)))
                    .hasMessageContaining("refused for user 'guest'");
        }

        String url = "amqp://" + Endpoints.HOST + ":" + server.amqpPort();
        try (JMSContext jms =
                new JmsConnectionFactory("clerk", "pw", url + "?amqp.vhost=vhost:restricted").createContext()) {
            assertThat(jms.createConsumer(jms.createQueue("mine")).receiveBody(String.class, 30_000))
                    .isEqualTo("a");
            assertThatThrownBy(() -> jms.createConsumer(jms.createQueue("theirs")))
                    .hasMessageContaining("read access");
            assertThatThrownBy(() -> jms.createConsumer(jms.createQueue("new")))
                    .hasMessageContaining("configure access");
            assertThatThrownBy(() -> jms.createProducer().send(jms.createQueue("theirs"), "a"))
                    .hasMessageContaining("write access");
        }
        try (JMSContext jms = new JmsConnectionFactory("clerk", "pw", url).createContext()) {
            assertThatThrownBy(jms::start).hasMessageContaining("access to vhost '/' refused");
        }
    }

    @Test
    void delayedRetryHidesAMessageThatAnyProtocolGivesBack() throws Exception {
        String url = declare(queue, Map.of("x-delayed-retry-type", "all", "x-delayed-retry-min", 600_000));
        Stream.of("a", "b", "c")
                .forEach(
                        body -> sqs.sendMessage(request -> request.queueUrl(url).messageBody(body)));

        channel.basicNack(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), false, true);
        sqs.receiveMessage(request -> request.queueUrl(url).waitTimeSeconds(20).visibilityTimeout(0));
        try (JMSContext jms = server.jms().createContext(JMSContext.SESSION_TRANSACTED)) {
            jms.createConsumer(jms.createQueue(queue)).receive();
            jms.rollback();
        }

        await().untilAsserted(() -> assertThat(
                        sqs.getQueueAttributes(request -> request.queueUrl(url).attributeNamesWithStrings("All"))
                                .attributesAsStrings())
                .containsEntry("ApproximateNumberOfMessagesDelayed", "3"));
        await().untilAsserted(() -> assertThat(AmqpServer.QUAYSIDE
                        .management()
                        .json("queues/%2F/" + queue)
                        .path("messages")
                        .asInt())
                .isEqualTo(3));
    }

    @Test
    void aHeaderIdIsSharedByAllProtocolsAndOnlyRabbitMqsProducersAreRefused() throws Exception {
        String url = declare(queue, Map.of("x-message-deduplication", true));
        Map<String, MessageAttributeValue> id = Map.of(
                "x-deduplication-header",
                MessageAttributeValue.builder()
                        .dataType("String")
                        .stringValue("7")
                        .build());
        String first = sqs.sendMessage(
                        request -> request.queueUrl(url).messageBody("first").messageAttributes(id))
                .messageId();

        String repeated = sqs.sendMessage(
                        request -> request.queueUrl(url).messageBody("sqs").messageAttributes(id))
                .messageId();
        JmsConnectionFactory anyNames = server.jms();
        anyNames.setValidatePropertyNames(false);
        try (JMSContext jms = anyNames.createContext()) {
            jms.createProducer().setProperty("x-deduplication-header", "7").send(jms.createQueue(queue), "jms");
        }
        channel.confirmSelect();
        channel.basicPublish(
                "",
                queue,
                new AMQP.BasicProperties.Builder()
                        .headers(Map.of("x-deduplication-header", 7))
                        .build(),
                new byte[0]);

        assertThat(channel.waitForConfirms()).isFalse();
        assertThat(repeated).isEqualTo(first);
        String overHttp =
                "{'routing_key': '%s', 'payload': '', 'properties': {'headers': {'x-deduplication-header': 7}}}";
        assertThat(AmqpServer.QUAYSIDE
                        .management()
                        .must("POST", "exchanges/%2F/amq.default/publish", overHttp.formatted(queue)))
                .isEqualTo("{\"routed\":true}");
        assertThat(channel.messageCount(queue)).isOne();
    }

    @Test
    void aQuorumQueueThatRabbitMq43ExportedDoesNotCountANack() throws Exception {
        String definitions =
                "{'rabbit_version': '%s', 'queues': [{'vhost': '/', 'name': '%s', 'arguments': {'x-queue-type': 'quorum'}}]}";
        Map<String, Object> countsByVersion = new HashMap<>();

        for (String version : List.of("4.2.9", "4.3.0", "4.10.1")) {
            String name = queue + version;
            AmqpServer.QUAYSIDE.management().load(definitions.formatted(version, name));
            channel.queueDeclare(name, true, false, false, Map.of("x-queue-type", "quorum"));
            channel.basicPublish("", name, null, new byte[0]);
            channel.basicNack(channel.basicGet(name, false).getEnvelope().getDeliveryTag(), false, true);
            Map<String, Object> headers =
                    channel.basicGet(name, true).getProps().getHeaders();
            assertThat(headers).containsEntry("x-acquired-count", 1L);
            countsByVersion.put(version, headers.getOrDefault("x-delivery-count", 0L));
        }

        assertThat(countsByVersion).isEqualTo(Map.of("4.2.9", 1L, "4.3.0", 0L, "4.10.1", 0L));
    }
}
