package io.quayside.examples;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.LongString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Drains a queue with RabbitMQ's Java client, which sees each message as it was published. */
final class RabbitConsumer {
    private RabbitConsumer() {}

    /** Returns the orders' numbers as they came. */
    static List<Integer> drain(Endpoints server, String queue)
            throws IOException, TimeoutException, InterruptedException {
        List<Integer> numbers = new ArrayList<>();
        try (Connection connection = server.rabbit().newConnection()) {
            Channel channel = connection.createChannel();
            long count = channel.messageCount(queue);
            BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
            channel.basicQos(500);
            channel.basicConsume(queue, false, (tag, delivery) -> inbox.add(delivery), tag -> {});
            while (numbers.size() < count) {
                Delivery delivery = requireNonNull(inbox.poll(30, TimeUnit.SECONDS), "a delivery");
                numbers.add(check(delivery).number());
                channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
            }
        }
        return numbers;
    }

    private static Order check(Delivery delivery) {
        Map<String, Object> headers = new HashMap<>(delivery.getProperties().getHeaders());
        headers.replaceAll((name, value) -> value instanceof LongString ? value.toString() : value);
        Order order = new Order((Integer) requireNonNull(headers.get("number")));
        Check.same(order, order.body(), delivery.getBody());
        Check.same(order, order.headers(), headers);
        Check.same(order, order.contentType(), delivery.getProperties().getContentType());
        Check.same(order, order.routingKey(), delivery.getEnvelope().getRoutingKey());
        return order;
    }
}
