package io.quayside.jms.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.engine.Collector;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Event;
import org.apache.qpid.proton.engine.Sasl;
import org.apache.qpid.proton.engine.Session;
import org.apache.qpid.proton.engine.Transport;
import org.apache.qpid.proton.engine.TransportException;
import org.jspecify.annotations.Nullable;

/** One socket with its Proton-J engine. One thread reads and another writes, and neither holds the lock during I/O. */
final class ProtonSocket {
    private static final int FRAME_BYTES = 64 * 1024;
    private static final int LOGIN_FRAME_BYTES = 16 * 1024;

    private final Socket plain;
    private final Socket socket;
    private final Lock lock;
    private final Condition mayWrite;
    private final Transport transport = Transport.Factory.create();
    private final Connection connection = Connection.Factory.create();
    private final Collector events = Collector.Factory.create();
    private final Session session = connection.session();
    private final byte[] incoming = new byte[FRAME_BYTES];
    private ByteArrayOutputStream outgoing = new ByteArrayOutputStream();
    private boolean ended;

    private ProtonSocket(Socket plain, Socket socket, Lock lock) {
        this.plain = plain;
        this.socket = socket;
        this.lock = lock;
        this.mayWrite = lock.newCondition();
    }

    /** @throws JMSException if the server was reached and refused the connection */
    static ProtonSocket connect(ConnectionUrl url, InetSocketAddress host, ConnectionIdentity identity, Lock lock)
            throws IOException, JMSException {
        Socket plain = ClientSockets.open(url, host);
        try {
            ProtonSocket opened =
                    new ProtonSocket(plain, url.tls ? ClientSockets.secure(plain, url, host) : plain, lock);
            opened.configure(url, host, identity);
            opened.logIn(identity, url.tokenFile());
            opened.socket.setSoTimeout(url.number(UrlOption.IDLE_TIMEOUT));
            return opened;
        } catch (IOException | JMSException | RuntimeException e) {
            plain.close();
            throw e;
        }
    }

    private void configure(ConnectionUrl url, InetSocketAddress host, ConnectionIdentity identity) {
        Map<Symbol, Object> properties = new HashMap<>();
        properties.put(Symbol.valueOf("product"), "Quayside JMS");
        properties.put(Symbol.valueOf("quayside:instance"), identity.instance);
        connection.setProperties(properties);
        connection.setContainer(identity.clientId);
        connection.setHostname(url.vhost.isEmpty() ? host.getHostString() : "vhost:" + url.vhost);
        connection.setDesiredCapabilities(new Symbol[] {Symbol.valueOf("sole-connection-for-container")});
        connection.setOfferedCapabilities(new Symbol[] {Symbol.valueOf("quayside:reports-failures")});
        transport.setMaxFrameSize(FRAME_BYTES);
        transport.setIdleTimeout(url.number(UrlOption.IDLE_TIMEOUT));
        transport.setEmitFlowEventOnSend(false);
    }

    private void logIn(ConnectionIdentity identity, @Nullable TokenFile tokens) throws IOException, JMSException {
        // The engine sizes its login buffers by this, and its default cannot hold a token.
        transport.setInitialRemoteMaxFrameSize(LOGIN_FRAME_BYTES);
        Sasl sasl = transport.sasl();
        sasl.client();
        boolean certified = tokens == null && identity.user.equals(ConnectionIdentity.CERTIFICATE_USER);
        String secret = tokens == null ? identity.password : tokens.read();
        byte[] response = (certified ? "" : "\0" + identity.user + "\0" + secret).getBytes(UTF_8);
        sasl.setMechanisms(certified ? "EXTERNAL" : "PLAIN");
        sasl.send(response, 0, response.length);
        transport.bind(connection);
        exchangeUntil(() -> sasl.getOutcome() != Sasl.SaslOutcome.PN_SASL_NONE);
        if (sasl.getOutcome() == Sasl.SaslOutcome.PN_SASL_TEMP) {
            throw new JMSException("the server cannot reach its identity provider");
        } else if (sasl.getOutcome() != Sasl.SaslOutcome.PN_SASL_OK) {
            String who = certified ? "by certificate" : tokens != null ? "by token" : "of user '" + identity.user + "'";
            throw new JMSSecurityException("the login " + who + " was refused");
        }
        connection.open();
        session.open();
        exchangeUntil(() -> session.getRemoteState() == EndpointState.ACTIVE || isClosedByServer());
        if (isClosedByServer()) {
            throw reasonForClosing();
        }
        connection.collect(events);
    }

    private void exchangeUntil(BooleanSupplier done) throws IOException {
        while (!done.getAsBoolean()) {
            takeOutgoing().writeTo(socket.getOutputStream());
            process(read());
        }
    }

    Session session() {
        return session;
    }

    /** Reads and handles events until the connection ends, and returns the reason that it ended. */
    JMSException serve(Consumer<Event> handler) {
        Thread writer = new Thread(this::write, "quayside-jms-writer");
        writer.setDaemon(true);
        writer.start();
        try {
            while (readAndHandle(handler)) {
                // The handler does the work.
            }
            return reasonForClosing();
        } catch (IOException | RuntimeException e) {
            return JmsExceptions.withCause(new JMSException("the connection to the server was lost: " + e), e);
        } finally {
            closeSocket();
        }
    }

    private boolean readAndHandle(Consumer<Event> handler) throws IOException {
        int count = read();
        lock.lock();
        try {
            process(count);
            for (Event event = events.peek(); event != null; event = events.peek()) {
                handler.accept(event);
                events.pop();
            }
            wake();
            return !isClosedByServer() && session.getRemoteState() != EndpointState.CLOSED;
        } finally {
            lock.unlock();
        }
    }

    private int read() throws IOException {
        int count = socket.getInputStream().read(incoming);
        if (count < 0) {
            throw new EOFException("the server closed the socket");
        }
        return count;
    }

    private void process(int count) throws IOException {
        try {
            for (int at = 0; at < count && !isClosedByServer(); ) {
                int some = Math.min(transport.capacity(), count - at);
                if (some <= 0) {
                    throw new IOException("the server does not speak AMQP 1.0: " + transport.getCondition());
                }
                transport.tail().put(incoming, at, some);
                transport.process();
                at += some;
            }
        } catch (TransportException e) {
            throw new IOException("the server does not speak AMQP 1.0: " + e.getMessage(), e);
        }
    }

    private void write() {
        try {
            for (ByteArrayOutputStream next = awaitOutgoing(); next != null; next = awaitOutgoing()) {
                next.writeTo(socket.getOutputStream());
            }
        } catch (IOException | InterruptedException e) {
            // Closing the socket makes the reader fail, and the reader reports the cause.
        } finally {
            closeSocket();
        }
    }

    /**
     * Returns null once the socket has ended. Also ticks the engine, which sends heartbeats and detects an idle peer.
     */
    private @Nullable ByteArrayOutputStream awaitOutgoing() throws InterruptedException {
        lock.lock();
        try {
            while (!ended) {
                long now = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
                long deadline = transport.tick(now);
                bufferOutput();
                if (outgoing.size() > 0) {
                    return takeOutgoing();
                }
                mayWrite.await(Math.max(1, deadline - now), TimeUnit.MILLISECONDS);
            }
            return null;
        } finally {
            lock.unlock();
        }
    }

    private ByteArrayOutputStream takeOutgoing() {
        bufferOutput();
        ByteArrayOutputStream taken = outgoing;
        outgoing = new ByteArrayOutputStream();
        return taken;
    }

    /** Encodes the pending frames now, to fix their order. Otherwise the engine would send credit before outcomes. */
    void bufferOutput() {
        for (int pending = transport.pending(); pending > 0; pending = transport.pending()) {
            byte[] bytes = new byte[pending];
            transport.head().duplicate().get(bytes);
            outgoing.write(bytes, 0, pending);
            transport.pop(pending);
        }
    }

    void wake() {
        mayWrite.signal();
    }

    void sendClose() {
        connection.close();
    }

    /** Closes the underlying plain socket, because closing a TLS socket may wait forever for a blocked write. */
    void closeSocket() {
        lock.lock();
        try {
            ended = true;
            wake();
            plain.close();
        } catch (IOException e) {
            // The socket is unusable either way.
        } finally {
            lock.unlock();
        }
    }

    private boolean isClosedByServer() {
        return connection.getRemoteState() == EndpointState.CLOSED;
    }

    private JMSException reasonForClosing() {
        return JmsExceptions.of(connection.getRemoteCondition(), "the server closed the connection");
    }
}
