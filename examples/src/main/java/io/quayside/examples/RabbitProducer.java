package io.quayside.examples;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import java.util.function.IntConsumer;

/** Publishes the orders with confirms. When its connection breaks, it goes on from the first that is unconfirmed. */
final class RabbitProducer {
    static final String EXCHANGE = "orders";

    private static final int IN_FLIGHT = 1000;

    private final int total;
    private int confirmed;
    private int sent;

    RabbitProducer(int total) {
        this.total = total;
    }

    static void declare(Endpoints server) throws IOException, TimeoutException {
        try (Connection connection = server.rabbit().newConnection()) {
            Channel channel = connection.createChannel();
            channel.exchangeDeclare(EXCHANGE, BuiltinExchangeType.TOPIC, true);
            for (OrderQueue queue : OrderQueue.values()) {
                channel.queueDeclare(queue.queueName, true, false, false, null);
                channel.queueBind(queue.queueName, EXCHANGE, queue.bindingKey);
            }
        }
    }

    /** Returns whether every order is now confirmed. */
    boolean publish(Endpoints server, IntConsumer afterSending)
            throws IOException, TimeoutException, InterruptedException {
        Connection connection = server.rabbit().newConnection();
        try {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            for (sent = confirmed; sent < total; ) {
                Order order = new Order(sent++);
                AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                        .deliveryMode(2)
                        .contentType(order.contentType())
                        .headers(order.headers())
                        .build();
                channel.basicPublish(EXCHANGE, order.routingKey(), properties, order.body());
                afterSending.accept(sent);
                if (sent % IN_FLIGHT == 0 || sent == total) {
                    channel.waitForConfirmsOrDie();
                    confirmed = sent;
                }
            }
            return true;
        } catch (IOException | ShutdownSignalException connectionLost) {
            return false;
        } finally {
            connection.abort(1000);
        }
    }

    /** How many orders, from the first on, are known to be confirmed. */
    int confirmed() {
        return confirmed;
    }

    int sent() {
        return sent;
    }
}
