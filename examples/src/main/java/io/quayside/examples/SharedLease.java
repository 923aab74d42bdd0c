package io.quayside.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeName;

/** SQS and AMQP consumers of one queue respect each other's leases, and share one count of deliveries. */
record SharedLease(Connection connection, SqsClient sqs, String queue) {
    private static final Duration VISIBILITY = Duration.ofSeconds(2);

    /** Returns how long the message stayed hidden from the AMQP consumer. */
    Duration sqsHidesFromAmqp() throws IOException, InterruptedException, TimeoutException {
        try (Channel channel = publishOne()) {
            long leasedAt = System.currentTimeMillis();
            Check.same("the first receive count", "1", receiveCount());
            BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
            channel.basicConsume(queue, true, (tag, delivery) -> inbox.add(delivery), tag -> {});
            Delivery delivery = requireNonNull(inbox.poll(30, TimeUnit.SECONDS), "a delivery");
            Duration hidden = Duration.ofMillis(System.currentTimeMillis() - leasedAt);
            Check.same("hidden for the whole visibility timeout", true, hidden.compareTo(VISIBILITY) >= 0);
            Check.same("redelivered", true, delivery.getEnvelope().isRedeliver());
            return hidden;
        }
    }

    /** Returns the receive count that SQS shows. */
    String amqpCountsForSqs() throws IOException, InterruptedException, TimeoutException {
        try (Channel channel = publishOne()) {
            Check.same(
                    "redelivered",
                    false,
                    channel.basicGet(queue, false).getEnvelope().isRedeliver());
        }
        String count = receiveCount();
        Check.same("the receive count after the channel closed", "2", count);
        return count;
    }

    private Channel publishOne() throws IOException, InterruptedException {
        Channel channel = connection.createChannel();
        channel.confirmSelect();
        channel.basicPublish("", queue, null, "one more".getBytes(UTF_8));
        channel.waitForConfirmsOrDie();
        return channel;
    }

    private String receiveCount() {
        String url = sqs.getQueueUrl(request -> request.queueName(queue)).queueUrl();
        Message message = sqs.receiveMessage(request -> request.queueUrl(url)
                        .visibilityTimeout((int) VISIBILITY.toSeconds())
                        .messageSystemAttributeNames(MessageSystemAttributeName.ALL))
                .messages()
                .get(0);
        return requireNonNull(message.attributes().get(MessageSystemAttributeName.APPROXIMATE_RECEIVE_COUNT));
    }
}
