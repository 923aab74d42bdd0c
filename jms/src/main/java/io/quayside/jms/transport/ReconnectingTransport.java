package io.quayside.jms.transport;

import static java.util.Objects.requireNonNull;

import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.qpid.proton.engine.Event;
import org.jspecify.annotations.Nullable;

/** An AMQP connection that reconnects and restores its links. Its thread keeps the JVM alive until it is closed. */
public final class ReconnectingTransport {
    public static final long NO_TIMEOUT = Long.MAX_VALUE;
    public static final Logger LOG = Logger.getLogger("io.quayside.jms");

    private static final long MIN_BACKOFF_MILLIS = 50;
    private static final long MAX_BACKOFF_MILLIS = 2000;

    private final ConnectionUrl url;
    private final ConnectionIdentity identity;
    private final Consumer<JMSException> onFailure;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Set<RecoverableLink<?>> links = new LinkedHashSet<>();
    private final LockGuard guard = this::release;
    private @Nullable ProtonSocket socket;
    private volatile @Nullable JMSException failure;
    private boolean closing;
    private @Nullable Long closeDeadline;
    private long backoffMillis;
    private int disconnects;
    private long lastLinkNumber;

    /** Holds the transport's lock. Closing the guard releases the lock and sends any pending frames. */
    public interface LockGuard extends AutoCloseable {
        @Override
        void close();
    }

    public interface WaitCondition {
        boolean holds() throws JMSException;
    }

    private ReconnectingTransport(ConnectionUrl url, ConnectionIdentity identity, Consumer<JMSException> onFailure) {
        this.url = url;
        this.identity = identity;
        this.onFailure = onFailure;
    }

    /** @param onFailure called with the lock held when the transport gives up reconnecting */
    public static ReconnectingTransport open(
            ConnectionUrl url, ConnectionIdentity identity, Consumer<JMSException> onFailure) throws JMSException {
        ReconnectingTransport transport = new ReconnectingTransport(url, identity, onFailure);
        ProtonSocket first = transport.connect();
        transport.socket = first;
        Thread reader = new Thread(() -> transport.run(first), "quayside-jms-reader");
        reader.setDaemon(false);
        reader.start();
        TokenFile tokens = url.tokenFile();
        if (tokens != null) {
            tokens.watch(transport);
        }
        return transport;
    }

    private ProtonSocket connect() throws JMSException {
        List<String> reasons = new ArrayList<>();
        Exception last = null;
        for (InetSocketAddress host : url.hosts) {
            try {
                return ProtonSocket.connect(url, host, identity, lock);
            } catch (JMSSecurityException | InvalidClientIDException refusal) {
                throw refusal;
            } catch (IOException | JMSException e) {
                reasons.add(host.getHostString() + ":" + host.getPort() + " (" + e + ")");
                last = e;
            }
        }
        throw JmsExceptions.withCause(
                new JMSException("cannot connect to " + String.join(" or ", reasons)), requireNonNull(last));
    }

    private void run(ProtonSocket first) {
        JMSException end = new JMSException("the connection's thread has failed");
        try {
            for (ProtonSocket current = first; ; ) {
                long since = System.nanoTime();
                JMSException cause = current.serve(this::handle);
                onDisconnect();
                // Backoff continues for a server that accepts connections and drops them immediately.
                backoffMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since) > MAX_BACKOFF_MILLIS
                        ? 0
                        : backoffMillis;
                current = reconnect(cause);
            }
        } catch (JMSException givenUp) {
            end = givenUp;
        } finally {
            fail(end);
        }
    }

    private void handle(Event event) {
        Object context = event.getLink() == null ? null : event.getLink().getContext();
        if (context instanceof RecoverableLink) {
            ((RecoverableLink<?>) context).handle(event);
        }
    }

    private void onDisconnect() {
        try (LockGuard ignored = lock()) {
            socket = null;
            disconnects++;
            new ArrayList<>(links).forEach(RecoverableLink::onDisconnect);
            changed.signalAll();
        }
    }

    private ProtonSocket reconnect(JMSException cause) throws JMSException {
        long allowedMillis = url.number(UrlOption.RECONNECT_TIMEOUT);
        long start = System.nanoTime();
        JMSException last = cause;
        for (Level level = Level.WARNING; ; level = Level.FINE) {
            long pause = backoffMillis;
            backoffMillis = Math.min(MAX_BACKOFF_MILLIS, Math.max(MIN_BACKOFF_MILLIS, 2 * pause));
            boolean isTooLate =
                    allowedMillis >= 0 && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) >= allowedMillis;
            try (LockGuard ignored = lock()) {
                // Jitter keeps a server's clients from all reconnecting at the same instant.
                if (isTooLate
                        || await(
                                changed,
                                () -> closing,
                                ThreadLocalRandom.current().nextLong(pause / 2, pause + MIN_BACKOFF_MILLIS))) {
                    throw last;
                }
            }
            LOG.log(level, "Reconnecting: {0}", last.getMessage());
            try {
                return attachLinks(connect());
            } catch (JMSException e) {
                // A token that has expired may yet be replaced in its file.
                if (e instanceof InvalidClientIDException
                        || (e instanceof JMSSecurityException && url.tokenFile() == null)) {
                    throw e;
                }
                last = e;
            }
        }
    }

    private ProtonSocket attachLinks(ProtonSocket fresh) {
        try (LockGuard ignored = lock()) {
            socket = fresh;
            if (closing) {
                fresh.closeSocket();
            } else {
                LOG.info("Reconnected");
                links.forEach(link -> link.attach(fresh.session()));
            }
            return fresh;
        }
    }

    private void fail(JMSException cause) {
        try (LockGuard ignored = lock()) {
            socket = null;
            JMSException reason = closing ? new IllegalStateException("the connection is closed") : cause;
            failure = reason;
            if (!closing) {
                onFailure.accept(cause);
            }
            new ArrayList<>(links).forEach(link -> link.abandon(reason));
            changed.signalAll();
        }
    }

    public LockGuard lock() {
        lock.lock();
        return guard;
    }

    private void release() {
        wakeWriter();
        lock.unlock();
    }

    public Condition newSignal() {
        return lock.newCondition();
    }

    public ConnectionUrl url() {
        return url;
    }

    public void requireAlive() throws JMSException {
        JMSException cause = failure;
        if (cause != null) {
            throw JmsExceptions.withCause(
                    new IllegalStateException("the connection has ended: " + cause.getMessage()), cause);
        }
    }

    // Except for close, the methods below require the lock.

    /** The number of times that the socket has been lost. Each loss rolls back every open transaction. */
    public int disconnects() {
        return disconnects;
    }

    /** Waits for something that depends on the application, and therefore has no timeout. */
    public void awaitWithoutLimit(Condition signal, BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            wakeWriter();
            signal.awaitUninterruptibly();
        }
    }

    /** Returns false if the time runs out first. */
    public boolean await(Condition signal, WaitCondition check, long millis) throws JMSException {
        try {
            for (long left = TimeUnit.MILLISECONDS.toNanos(millis); !check.holds(); left = signal.awaitNanos(left)) {
                if (left <= 0) {
                    return false;
                }
                wakeWriter();
            }
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw JmsExceptions.withCause(new JMSException("the thread was interrupted"), e);
        }
    }

    /** Waits for the server, up to the URL's timeout. An interrupt is deferred, so that nothing is left half done. */
    boolean awaitAnswer(Condition signal, BooleanSupplier answered) {
        return awaitAnswer(signal, answered, url.number(UrlOption.TIMEOUT));
    }

    /** From now on, all waits for the server share a single timeout. */
    public void startCloseDeadline() {
        closeDeadline = closeDeadline != null ? closeDeadline : Long.valueOf(deadlineIn(url.number(UrlOption.TIMEOUT)));
    }

    private long deadlineIn(long millis) {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        return closeDeadline != null && closeDeadline - deadline < 0 ? closeDeadline : deadline;
    }

    public boolean awaitAnswer(Condition signal, BooleanSupplier answered, long millis) {
        long deadline = deadlineIn(millis);
        boolean interrupted = false;
        while (!answered.getAsBoolean() && deadline - System.nanoTime() > 0) {
            wakeWriter();
            try {
                signal.awaitNanos(deadline - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return answered.getAsBoolean();
    }

    JMSException timedOut(String consequence) {
        return new JMSException((socket == null
                        ? "there has been no connection to the server for "
                        : "the server has not answered within ")
                + url.number(UrlOption.TIMEOUT) + " ms; " + consequence);
    }

    /** Returns once the server has stored every acknowledgement, or cannot be reached. */
    public void close() {
        try (LockGuard ignored = lock()) {
            closing = true;
            changed.signalAll();
            ProtonSocket last = socket;
            if (last != null) {
                last.sendClose();
                awaitAnswer(changed, () -> socket == null);
                last.closeSocket();
            }
        }
    }

    void add(RecoverableLink<?> link) throws JMSException {
        requireAlive();
        links.add(link);
        if (socket != null) {
            link.attach(socket.session());
        }
    }

    void remove(RecoverableLink<?> link) {
        links.remove(link);
    }

    /** The server takes the part before the bar as the subscription's name. */
    String uniqueLinkName(String name) {
        return name + "|" + ++lastLinkNumber;
    }

    void bufferOutput() {
        if (socket != null) {
            socket.bufferOutput();
        }
    }

    private void wakeWriter() {
        if (socket != null) {
            socket.wake();
        }
    }
}
