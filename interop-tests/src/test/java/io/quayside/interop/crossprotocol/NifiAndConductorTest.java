package io.quayside.interop.crossprotocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Delivery;
import io.quayside.interop.fixtures.SharedServerCase;
import jakarta.jms.Connection;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.model.Message;

/** The calls that Apache NiFi's processors and Conductor's event queues make, as read from their source. */
class NifiAndConductorTest extends SharedServerCase {
    private void awaitEmpty(String url) {
        await().untilAsserted(() -> assertThat(aws.attributes(url))
                .containsEntry("ApproximateNumberOfMessages", "0")
                .containsEntry("ApproximateNumberOfMessagesNotVisible", "0"));
    }

    /** Both products name a batch's entry by the message's id. */
    private void deleteInBatch(String url, Message message) {
        assertThat(sqs.deleteMessageBatch(request -> request.queueUrl(url)
                                .entries(entry -> entry.id(message.messageId()).receiptHandle(message.receiptHandle())))
                        .failed())
                .isEmpty();
    }

    @Test
    void nifisPutSqsStatesADelayOfZeroEvenToAFifoQueue() {
        String url = aws.createQueue(name + ".fifo", "FifoQueue", "true");

        assertThat(sqs.sendMessageBatch(request -> request.queueUrl(url)
                                .entries(entry -> entry.id(UUID.randomUUID().toString())
                                        .messageBody("flow file")
                                        .delaySeconds(0)
                                        .messageGroupId("g")
                                        .messageDeduplicationId("d")))
                        .failed())
                .isEmpty();
        deleteInBatch(url, aws.receive(url, 0).get(0));

        awaitEmpty(url);
    }

    /** ConsumeJMS makes a consumer for each batch, and acknowledges once NiFi has committed the flow file. */
    @Test
    void nifisConsumeJmsGetsWhatItsPublishAmqpSent() throws Exception {
        channel.queueDeclare(name, true, false, false, null);
        channel.basicPublish(
                "", name, /* mandatory= */ true, headers(Map.of("k", "v")).build(), "flow file".getBytes(UTF_8));

        try (Connection connection = server.jms().createConnection()) {
            connection.start();
            Session session = connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
            try (MessageConsumer consumer = session.createConsumer(session.createQueue(name), null, false)) {
                jakarta.jms.Message message = consumer.receive(30_000);
                assertThat(message.getBody(byte[].class)).asString(UTF_8).isEqualTo("flow file");
                assertThat(message.getStringProperty("k")).isEqualTo("v");
                message.acknowledge();
            }
        }

        awaitEmpty(aws.urlOf(name));
    }

    @Test
    void conductorFindsItsSqsQueueByPrefixAndOpensItToAnotherAccount() {
        assertThat(sqs.listQueues(request -> request.queueNamePrefix(name)).queueUrls())
                .isEmpty();
        String url = aws.createQueue(name);
        aws.set(
                url,
                "Policy",
                "{'Version':'2012-10-17','Statement':[{'Effect':'Allow','Principal':{'AWS':['111122223333']},'Action':'sqs:SendMessage','Resource':'"
                        + aws.arnOf(url) + "'}]}");
        assertThat(sqs.listQueues(request -> request.queueNamePrefix(name)).queueUrls())
                .containsExactly(url);

        sqs.sendMessageBatch(request ->
                request.queueUrl(url).entries(entry -> entry.id("event").messageBody("{}")));
        Message event = aws.receive(url, 0).get(0);
        aws.changeVisibility(url, event, 60);
        deleteInBatch(url, event);

        awaitEmpty(url);
    }

    @Test
    void conductorDeclaresItsAmqpQueueBeforeEachPublishAndDropsWhatItRejects() throws Exception {
        Map<String, Object> arguments = Map.of("x-queue-type", "classic", "x-max-priority", 5);
        BlockingQueue<Delivery> events = new LinkedBlockingQueue<>();
        channel.basicQos(1);
        channel.queueDeclare(name, true, false, false, arguments);
        channel.basicConsume(name, false, (tag, delivery) -> events.add(delivery), tag -> {});

        for (String id : List.of("handled", "rejected")) {
            channel.queueDeclare(name, true, false, false, arguments);
            publish("", name, new AMQP.BasicProperties.Builder().messageId(id).contentEncoding("UTF-8"), "{}");
        }
        channel.basicAck(events.take().getEnvelope().getDeliveryTag(), false);
        Delivery second = events.take();
        channel.basicNack(second.getEnvelope().getDeliveryTag(), false, false);

        assertThat(second.getProperties().getMessageId()).isEqualTo("rejected");
        awaitEmpty(aws.urlOf(name));
    }
}
