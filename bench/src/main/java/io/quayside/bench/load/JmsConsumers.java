package io.quayside.bench.load;

import static java.util.Objects.requireNonNull;

import io.quayside.examples.Endpoints;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.jms.JmsConnectionFactory;

/** Many Qpid JMS connections, each with a consumer that has a prefetch of one. */
public final class JmsConsumers implements AutoCloseable {
    private final JmsConnectionFactory factory;
    private final List<Connection> connections = new ArrayList<>();
    private final List<MessageConsumer> consumers = new ArrayList<>();

    public JmsConsumers(Endpoints at) {
        factory = new JmsConnectionFactory("amqp://" + Endpoints.HOST + ":" + at.amqpPort()
                + "?jms.prefetchPolicy.all=1&transport.sharedEventLoopThreads=1&amqp.maxFrameSize=4096");
    }

    public void open(int count) throws JMSException {
        while (connections.size() < count) {
            Connection connection = factory.createConnection("guest", "guest");
            connections.add(connection);
            Session session = connection.createSession();
            consumers.add(session.createConsumer(session.createQueue(Traffic.QUEUE)));
            connection.start();
        }
    }

    public void receiveOneEach() throws JMSException {
        for (MessageConsumer consumer : consumers) {
            requireNonNull(consumer.receive(30_000), "a consumer got no message");
        }
    }

    @Override
    public void close() throws JMSException {
        for (Connection connection : connections) {
            connection.close();
        }
    }
}
