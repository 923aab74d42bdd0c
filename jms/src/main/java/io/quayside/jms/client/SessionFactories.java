package io.quayside.jms.client;

import io.quayside.jms.destination.Kind;
import io.quayside.jms.destination.QuaysideDestination;
import io.quayside.jms.destination.QuaysideQueue;
import io.quayside.jms.destination.QuaysideTopic;
import io.quayside.jms.destination.Temporary;
import io.quayside.jms.message.BytesBody;
import io.quayside.jms.message.MapBody;
import io.quayside.jms.message.ObjectBody;
import io.quayside.jms.message.PlainMessage;
import io.quayside.jms.message.StreamBody;
import io.quayside.jms.message.TextBody;
import io.quayside.jms.wire.Interest;
import io.quayside.jms.wire.Uplink;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The many ways in which JMS asks a session to make something, brought down to a few. */
abstract class SessionFactories implements QueueSession, TopicSession {
    /** Far more than the server takes, and still short of what would not fit in a frame. */
    private static final int MAX_ADDRESS_CHARACTERS = 1024;

    final ProviderConnection connection;
    private final Domain domain;

    /** Makes a subscription of what would be a plain consumer. */
    interface Subscribing {
        Interest amend(Interest plain) throws JMSException;
    }

    SessionFactories(ProviderConnection connection, Domain domain) {
        this.connection = connection;
        this.domain = domain;
    }

    abstract void requireOpen() throws JMSException;

    abstract ProviderConsumer consumer(
            QuaysideDestination from, @Nullable String selector, boolean noLocal, Subscribing how) throws JMSException;

    abstract ProviderProducer producer(@Nullable Destination to);

    abstract QueueBrowser browser(QuaysideDestination queue, @Nullable String selector) throws JMSException;

    @Override
    public Message createMessage() throws JMSException {
        requireOpen();
        return new PlainMessage();
    }

    @Override
    public BytesMessage createBytesMessage() throws JMSException {
        requireOpen();
        return new BytesBody();
    }

    @Override
    public MapMessage createMapMessage() throws JMSException {
        requireOpen();
        return new MapBody();
    }

    @Override
    public StreamMessage createStreamMessage() throws JMSException {
        requireOpen();
        return new StreamBody();
    }

    @Override
    public ObjectMessage createObjectMessage() throws JMSException {
        requireOpen();
        return new ObjectBody();
    }

    @Override
    public TextMessage createTextMessage() throws JMSException {
        requireOpen();
        return new TextBody(null);
    }

    @Override
    public TextMessage createTextMessage(@Nullable String text) throws JMSException {
        requireOpen();
        return new TextBody(text);
    }

    @Override
    public ObjectMessage createObjectMessage(@Nullable Serializable object) throws JMSException {
        ObjectMessage message = createObjectMessage();
        message.setObject(object);
        return message;
    }

    @Override
    public Queue createQueue(String name) throws JMSException {
        require(Domain.QUEUES);
        return new QuaysideQueue(checked(name));
    }

    @Override
    public Topic createTopic(String name) throws JMSException {
        require(Domain.TOPICS);
        return new QuaysideTopic(checked(name));
    }

    @Override
    public TemporaryQueue createTemporaryQueue() throws JMSException {
        require(Domain.QUEUES);
        return new Temporary.OfQueue(connection.temporaries.make(Kind.TEMPORARY_QUEUE), connection.temporaries);
    }

    @Override
    public TemporaryTopic createTemporaryTopic() throws JMSException {
        require(Domain.TOPICS);
        return new Temporary.OfTopic(connection.temporaries.make(Kind.TEMPORARY_TOPIC), connection.temporaries);
    }

    @Override
    public ProviderProducer createProducer(@Nullable Destination destination) throws JMSException {
        requireOpen();
        if (destination != null) {
            checked(QuaysideDestination.of(destination).getName());
        }
        return producer(destination);
    }

    @Override
    public QueueSender createSender(@Nullable Queue queue) throws JMSException {
        return createProducer(queue);
    }

    @Override
    public TopicPublisher createPublisher(@Nullable Topic topic) throws JMSException {
        return createProducer(topic);
    }

    @Override
    public ProviderConsumer createConsumer(Destination destination) throws JMSException {
        return createConsumer(destination, null);
    }

    @Override
    public ProviderConsumer createConsumer(Destination destination, @Nullable String selector) throws JMSException {
        return createConsumer(destination, selector, false);
    }

    @Override
    public ProviderConsumer createConsumer(Destination destination, @Nullable String selector, boolean noLocal)
            throws JMSException {
        return consumer(consumable(destination), orNull(selector), noLocal, plain -> plain);
    }

    @Override
    public QueueReceiver createReceiver(Queue queue) throws JMSException {
        return createConsumer(queue);
    }

    @Override
    public QueueReceiver createReceiver(Queue queue, @Nullable String selector) throws JMSException {
        return createConsumer(queue, selector);
    }

    @Override
    public TopicSubscriber createSubscriber(Topic topic) throws JMSException {
        return createConsumer(topic);
    }

    @Override
    public TopicSubscriber createSubscriber(Topic topic, @Nullable String selector, boolean noLocal)
            throws JMSException {
        return createConsumer(topic, selector, noLocal);
    }

    @Override
    public TopicSubscriber createDurableSubscriber(Topic topic, String name) throws JMSException {
        return createDurableConsumer(topic, name);
    }

    @Override
    public TopicSubscriber createDurableSubscriber(Topic topic, String name, @Nullable String selector, boolean noLocal)
            throws JMSException {
        return createDurableConsumer(topic, name, selector, noLocal);
    }

    @Override
    public ProviderConsumer createDurableConsumer(Topic topic, String name) throws JMSException {
        return createDurableConsumer(topic, name, null, false);
    }

    @Override
    public ProviderConsumer createDurableConsumer(Topic topic, String name, @Nullable String selector, boolean noLocal)
            throws JMSException {
        require(Domain.TOPICS);
        QuaysideDestination from = consumable(topic);
        if (!connection.hasClientId()) {
            throw new IllegalStateException("a durable subscription that is not shared needs a client id");
        }
        return consumer(
                from, orNull(selector), noLocal, plain -> plain.named(name).durable());
    }

    @Override
    public ProviderConsumer createSharedConsumer(Topic topic, String name) throws JMSException {
        return createSharedConsumer(topic, name, null);
    }

    @Override
    public ProviderConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector)
            throws JMSException {
        require(Domain.TOPICS);
        return consumer(
                consumable(topic),
                orNull(selector),
                false,
                plain -> plain.named(name).shared(!connection.hasClientId()));
    }

    @Override
    public ProviderConsumer createSharedDurableConsumer(Topic topic, String name) throws JMSException {
        return createSharedDurableConsumer(topic, name, null);
    }

    @Override
    public ProviderConsumer createSharedDurableConsumer(Topic topic, String name, @Nullable String selector)
            throws JMSException {
        require(Domain.TOPICS);
        return consumer(
                consumable(topic),
                orNull(selector),
                false,
                plain -> plain.named(name).shared(!connection.hasClientId()).durable());
    }

    @Override
    public void unsubscribe(String name) throws JMSException {
        require(Domain.TOPICS);
        try (Uplink.Held ignored = connection.uplink().hold()) {
            Interest.unsubscribe(connection.uplink(), name, !connection.hasClientId());
        }
    }

    @Override
    public QueueBrowser createBrowser(Queue queue) throws JMSException {
        return createBrowser(queue, null);
    }

    @Override
    public QueueBrowser createBrowser(Queue queue, @Nullable String selector) throws JMSException {
        require(Domain.QUEUES);
        return browser(consumable(queue), orNull(selector));
    }

    private void require(Domain wanted) throws JMSException {
        requireOpen();
        domain.require(wanted);
    }

    private QuaysideDestination consumable(Destination any) throws JMSException {
        requireOpen();
        QuaysideDestination destination = QuaysideDestination.of(any);
        checked(destination.getName());
        connection.temporaries.requireConsumable(destination);
        return destination;
    }

    private static String checked(@Nullable String name) throws JMSException {
        if (name == null || name.isEmpty() || name.length() > MAX_ADDRESS_CHARACTERS) {
            throw new InvalidDestinationException("a destination's name is empty or too long");
        }
        return name;
    }

    private static @Nullable String orNull(@Nullable String selector) {
        return selector == null || selector.trim().isEmpty() ? null : selector;
    }
}
