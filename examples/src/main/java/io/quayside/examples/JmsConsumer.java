package io.quayside.examples;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Drains a queue with Qpid JMS, which sees text and JSON as a TextMessage, and headers as typed properties. */
final class JmsConsumer {
    private JmsConsumer() {}

    /** Returns the orders' numbers as they came. */
    static List<Integer> drain(Endpoints server, String queue) throws JMSException {
        List<Integer> numbers = new ArrayList<>();
        try (JMSContext context = server.jms().createContext()) {
            JMSConsumer consumer = context.createConsumer(context.createQueue(queue));
            // With nothing prefetched, Qpid JMS asks the server before it says that the queue is empty.
            for (Message message = consumer.receiveNoWait(); message != null; message = consumer.receiveNoWait()) {
                numbers.add(check(message).number());
            }
        }
        return numbers;
    }

    private static Order check(Message message) throws JMSException {
        Order order = new Order(message.getIntProperty("number"));
        if (order.text().isPresent()) {
            Check.same(order, order.text().get(), message.getBody(String.class));
        } else {
            Check.same(order, order.body(), message.getBody(byte[].class));
        }
        for (Map.Entry<String, Object> header : order.headers().entrySet()) {
            Check.same(order, header.getValue(), message.getObjectProperty(header.getKey()));
        }
        return order;
    }
}
