package io.quayside.examples;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

/** Drains a queue with the AWS SDK, which checks the MD5 of every body and every set of attributes. */
final class SqsConsumer {
    private static final Map<Class<?>, String> DATA_TYPES = Map.of(
            Integer.class,
            "Number.int",
            Long.class,
            "Number.long",
            Double.class,
            "Number.double",
            Boolean.class,
            "String.Boolean",
            String.class,
            "String");

    private SqsConsumer() {}

    /** Returns the orders' numbers as they came. */
    static List<Integer> drain(Endpoints server, String queue) {
        List<Integer> numbers = new ArrayList<>();
        try (SqsClient sqs = server.sqs().checksumValidationEnabled(true).build()) {
            String url = sqs.getQueueUrl(request -> request.queueName(queue)).queueUrl();
            while (true) {
                List<Message> messages = sqs.receiveMessage(request ->
                                request.queueUrl(url).maxNumberOfMessages(10).messageAttributeNames("All"))
                        .messages();
                if (messages.isEmpty()) {
                    return numbers;
                }
                messages.forEach(message -> numbers.add(check(message).number()));
                List<DeleteMessageBatchRequestEntry> done = messages.stream()
                        .map(message -> DeleteMessageBatchRequestEntry.builder()
                                .id(message.messageId())
                                .receiptHandle(message.receiptHandle())
                                .build())
                        .toList();
                Check.same(
                        "failed deletes",
                        List.of(),
                        sqs.deleteMessageBatch(request -> request.queueUrl(url).entries(done))
                                .failed());
            }
        }
    }

    private static Order check(Message message) {
        Order order = new Order(Integer.parseInt(
                requireNonNull(message.messageAttributes().get("number")).stringValue()));
        Map<String, String> expected = new TreeMap<>();
        order.headers().forEach((name, value) -> expected.put(name, DATA_TYPES.get(value.getClass()) + " " + value));
        expected.put("amqp.content-type", "String " + order.contentType());
        expected.put("amqp.exchange", "String " + RabbitProducer.EXCHANGE);
        expected.put("amqp.routing-key", "String " + order.routingKey());
        if (order.text().isEmpty()) {
            expected.put("quayside.encoding", "String base64");
            expected.put("JMS_SQSMessageType", "String byte");
        }
        Map<String, String> actual = new TreeMap<>();
        message.messageAttributes()
                .forEach((name, value) -> actual.put(name, value.dataType() + " " + value.stringValue()));
        Check.same(order, expected, actual);
        Check.same(
                order, order.text().orElseGet(() -> Base64.getEncoder().encodeToString(order.body())), message.body());
        return order;
    }
}
