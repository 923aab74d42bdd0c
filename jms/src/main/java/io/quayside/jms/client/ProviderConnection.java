package io.quayside.jms.client;

import io.quayside.jms.message.MessageDecoder;
import io.quayside.jms.message.MessageEncoder;
import io.quayside.jms.message.TrustedClasses;
import io.quayside.jms.wire.Login;
import io.quayside.jms.wire.Option;
import io.quayside.jms.wire.Uplink;
import io.quayside.jms.wire.Uplink.Held;
import io.quayside.jms.wire.Url;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicSession;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/** A connection of any domain. It has a client id only if it is given one. */
public final class ProviderConnection implements QueueConnection, TopicConnection {
    final Url url;
    final MessageEncoder encoder = new MessageEncoder();
    final MessageDecoder decoder;
    final Temporaries temporaries = new Temporaries(this);
    final Set<ProviderSession> sessions = ConcurrentHashMap.newKeySet();

    private final Login login;

    private final Callbacks reports = new Callbacks("quayside-jms-exceptions");
    private final String idPrefix = "ID:" + UUID.randomUUID() + "-";
    private final AtomicLong lastId = new AtomicLong();
    private volatile Uplink uplink;
    private volatile @Nullable String clientId;
    private volatile @Nullable ExceptionListener listener;
    private volatile boolean used;
    private volatile boolean started;
    private volatile boolean failed;
    private volatile boolean closed;

    /** @param fixedClientId empty for none */
    public ProviderConnection(Url url, String user, String password, String fixedClientId) throws JMSException {
        this.url = url;

        this.decoder = new MessageDecoder(new TrustedClasses(url.text(Option.TRUSTED_CLASSES)));
        this.clientId = fixedClientId.isEmpty() ? null : fixedClientId;
        this.login = new Login(user, password, clientId);
        this.uplink = Uplink.open(url, login, this::fail);
    }

    @Override
    public ProviderSession createSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return open(transacted, acknowledgeMode, Domain.ANY);
    }

    @Override
    public ProviderSession createSession(int mode) throws JMSException {
        return createSession(mode == Session.SESSION_TRANSACTED, mode);
    }

    @Override
    public ProviderSession createSession() throws JMSException {
        return createSession(Session.AUTO_ACKNOWLEDGE);
    }

    @Override
    public QueueSession createQueueSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return open(transacted, acknowledgeMode, Domain.QUEUES);
    }

    @Override
    public TopicSession createTopicSession(boolean transacted, int acknowledgeMode) throws JMSException {
        return open(transacted, acknowledgeMode, Domain.TOPICS);
    }

    public static void checkSessionMode(int mode) throws JMSException {
        Mode.numbered(mode);
    }

    private ProviderSession open(boolean transacted, int acknowledgeMode, Domain domain) throws JMSException {
        // Containers pass 0 with false, and mean that they do not care.
        int mode = transacted
                ? Session.SESSION_TRANSACTED
                : acknowledgeMode == 0 ? Session.AUTO_ACKNOWLEDGE : acknowledgeMode;
        try (Held ignored = uplink.hold()) {
            use();
            uplink.requireAlive();
            ProviderSession session = new ProviderSession(this, Mode.numbered(mode), domain);
            sessions.add(session);
            return session;
        }
    }

    @Override
    public @Nullable String getClientID() throws JMSException {
        requireOpen();
        return clientId;
    }

    /** The id is part of the handshake, so this connects again. */
    @Override
    public synchronized void setClientID(@Nullable String id) throws JMSException {
        requireOpen();
        if (clientId != null || used) {
            throw new IllegalStateException("a client id can be set only once, and before the connection is used");
        } else if (id == null || id.isEmpty()) {
            throw new InvalidClientIDException("a client id must not be null or empty");
        }
        Uplink nameless = uplink;
        uplink = Uplink.open(url, login.as(id), this::fail);
        clientId = id;
        nameless.close();
    }

    @Override
    public ConnectionMetaData getMetaData() throws JMSException {
        requireOpen();
        return new Metadata();
    }

    @Override
    public @Nullable ExceptionListener getExceptionListener() throws JMSException {
        requireOpen();
        return listener;
    }

    @Override
    public void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
        requireOpen();
        this.listener = listener;
    }

    @Override
    public void start() throws JMSException {
        try (Held ignored = uplink.hold()) {
            use();
            uplink.requireAlive();
            started = true;
            sessions.forEach(session -> session.signal.signalAll());
        }
    }

    @Override
    public void stop() throws JMSException {
        use();
        for (ProviderSession session : sessions) {
            session.receiving.listeners.refuseCaller("stop its own connection");
        }
        pause();
    }

    private void pause() {
        try (Held ignored = uplink.hold()) {
            started = false;
            sessions.forEach(session -> session.receiving.listeners.awaitIdle());
        }
    }

    @Override
    public void close() throws JMSException {
        for (ProviderSession session : sessions) {
            session.refuseOwnListeners("close its own connection");
        }
        pause();
        try (Held ignored = uplink.hold()) {
            uplink.hurry();
        }
        sessions.forEach(session -> session.end(false));
        closed = true;
        uplink.close();
    }

    Uplink uplink() {
        return uplink;
    }

    boolean isStarted() {
        return started;
    }

    boolean hasClientId() {
        return clientId != null;
    }

    String nextMessageId() {
        return idPrefix + lastId.incrementAndGet();
    }

    /** For trouble that no call of the application's can be made to throw. */
    void report(JMSException trouble) {
        ExceptionListener current = listener;
        if (failed || closed) {
            return;
        } else if (current == null) {
            Uplink.LOG.log(Level.WARNING, "There is no ExceptionListener to tell", trouble);
        } else {
            reports.run(() -> current.onException(trouble), () -> {});
        }
    }

    private void fail(JMSException cause) {
        report(cause);
        failed = true;
    }

    private void use() throws JMSException {
        requireOpen();
        used = true;
    }

    void requireOpen() throws JMSException {
        if (closed) {
            throw new IllegalStateException("the connection is closed");
        }
    }

    // What only application servers call is optional in JMS.

    @Override
    public ConnectionConsumer createConnectionConsumer(
            Destination destination, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noServerFacilities();
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(
            jakarta.jms.Queue queue, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noServerFacilities();
    }

    @Override
    public ConnectionConsumer createConnectionConsumer(
            Topic topic, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noServerFacilities();
    }

    @Override
    public ConnectionConsumer createSharedConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noServerFacilities();
    }

    @Override
    public ConnectionConsumer createDurableConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noServerFacilities();
    }

    @Override
    public ConnectionConsumer createSharedDurableConnectionConsumer(
            Topic topic, String name, String selector, ServerSessionPool pool, int maxMessages) throws JMSException {
        throw noServerFacilities();
    }

    static IllegalStateException noServerFacilities() {
        return new IllegalStateException(
                "JMS's application-server facilities (ConnectionConsumer and session listeners) are not supported");
    }
}
