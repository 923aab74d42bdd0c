package io.quayside.interop;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test a started connection, a session, and a queue and a topic of its own. */
@Timeout(120)
abstract class JmsCase {
    static final long PATIENCE_MILLIS = 30_000;

    final String name = QuaysideJar.uniqueName();
    Connection connection;
    Session session;
    Queue queue;
    Topic topic;

    private final List<Connection> connections = new ArrayList<>();

    abstract ConnectionFactory factory();

    @BeforeEach
    void open() throws JMSException {
        connection = connect(factory(), null);
        session = connection.createSession();
        queue = session.createQueue(name);
        topic = session.createTopic(name);
    }

    @AfterEach
    void closeAll() throws JMSException {
        for (Connection each : connections) {
            each.close();
        }
    }

    Connection connect(ConnectionFactory factory, String clientId) throws JMSException {
        Connection opened = factory.createConnection();
        connections.add(opened);
        if (clientId != null) {
            opened.setClientID(clientId);
        }
        opened.start();
        return opened;
    }

    /** Each has its body in a property too, for selectors. */
    static void send(Session through, Destination to, String... texts) throws JMSException {
        try (MessageProducer producer = through.createProducer(to)) {
            for (String text : texts) {
                Message message = through.createTextMessage(text);
                message.setStringProperty("text", text);
                producer.send(message);
            }
        }
    }

    void send(Destination to, String... texts) throws JMSException {
        send(session, to, texts);
    }

    static Message next(MessageConsumer consumer) throws JMSException {
        return requireNonNull(consumer.receive(PATIENCE_MILLIS), "nothing came");
    }

    static String nextText(MessageConsumer consumer) throws JMSException {
        return next(consumer).getBody(String.class);
    }

    static <T> T next(BlockingQueue<T> results) throws InterruptedException {
        return requireNonNull(results.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS), "nothing came");
    }

    /** Such as {@code a#2} for the second delivery of {@code a}. */
    static String counted(Message message) {
        try {
            int count = message.getIntProperty("JMSXDeliveryCount");
            assertThat(message.getJMSRedelivered()).isEqualTo(count > 1);
            return message.getBody(String.class) + (count == 1 ? "" : "#" + count);
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    /** All that is ready for it. */
    static List<String> rest(MessageConsumer consumer) throws JMSException {
        List<String> texts = new ArrayList<>();
        for (Message message = consumer.receiveNoWait(); message != null; message = consumer.receiveNoWait()) {
            texts.add(counted(message));
        }
        return texts;
    }

    List<String> drain(Queue from) throws JMSException {
        try (MessageConsumer consumer = session.createConsumer(from)) {
            return rest(consumer);
        }
    }

    /** Sends it through the queue. */
    @SuppressWarnings("unchecked")
    <M extends Message> M carried(M message) throws JMSException {
        session.createProducer(queue).send(message);
        try (MessageConsumer consumer = session.createConsumer(queue)) {
            return (M) next(consumer);
        }
    }
}
