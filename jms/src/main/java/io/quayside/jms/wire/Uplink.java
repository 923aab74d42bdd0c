package io.quayside.jms.wire;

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

/** A connection that comes back after a loss, with its links. Its thread keeps the JVM alive until it is closed. */
public final class Uplink {
    public static final long FOR_EVER = Long.MAX_VALUE;
    public static final Logger LOG = Logger.getLogger("io.quayside.jms");

    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 2000;

    private final Url url;
    private final Login login;
    private final Consumer<JMSException> onFailure;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Set<Leg<?>> legs = new LinkedHashSet<>();
    private final Held held = this::release;
    private @Nullable Pipe pipe;
    private volatile @Nullable JMSException failure;
    private boolean closing;
    private @Nullable Long lastDeadline;
    private long pauseMillis;
    private int losses;
    private long lastLinkNumber;

    /** The lock. To let go of it sends whatever was said meanwhile. */
    public interface Held extends AutoCloseable {
        @Override
        void close();
    }

    public interface Check {
        boolean holds() throws JMSException;
    }

    private Uplink(Url url, Login login, Consumer<JMSException> onFailure) {
        this.url = url;
        this.login = login;
        this.onFailure = onFailure;
    }

    /** @param onFailure told, with the lock held, when it has given up for good */
    public static Uplink open(Url url, Login login, Consumer<JMSException> onFailure) throws JMSException {
        Uplink uplink = new Uplink(url, login, onFailure);
        Pipe first = uplink.connect();
        uplink.pipe = first;
        Thread reader = new Thread(() -> uplink.run(first), "quayside-jms-reader");
        reader.setDaemon(false);
        reader.start();
        return uplink;
    }

    private Pipe connect() throws JMSException {
        List<String> reasons = new ArrayList<>();
        Exception last = null;
        for (InetSocketAddress host : url.hosts) {
            try {
                return Pipe.connect(url, host, login, lock);
            } catch (JMSSecurityException | InvalidClientIDException refusal) {
                throw refusal;
            } catch (IOException | JMSException e) {
                reasons.add(host.getHostString() + ":" + host.getPort() + " (" + e + ")");
                last = e;
            }
        }
        throw Faults.caused(
                new JMSException("cannot connect to " + String.join(" or ", reasons)), requireNonNull(last));
    }

    private void run(Pipe first) {
        JMSException end = new JMSException("the connection's thread has failed");
        try {
            for (Pipe current = first; ; ) {
                long since = System.nanoTime();
                JMSException cause = current.serve(this::handle);
                lose();
                // A server that drops each connection at once is given as much rest as one that takes none.
                pauseMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since) > LONGEST_PAUSE_MILLIS
                        ? 0
                        : pauseMillis;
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
        if (context instanceof Leg) {
            ((Leg<?>) context).handle(event);
        }
    }

    private void lose() {
        try (Held ignored = hold()) {
            pipe = null;
            losses++;
            new ArrayList<>(legs).forEach(Leg::lose);
            changed.signalAll();
        }
    }

    private Pipe reconnect(JMSException cause) throws JMSException {
        long allowedMillis = url.number(Option.RECONNECT_TIMEOUT);
        long start = System.nanoTime();
        JMSException last = cause;
        for (Level level = Level.WARNING; ; level = Level.FINE) {
            long pause = pauseMillis;
            pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, Math.max(FIRST_PAUSE_MILLIS, 2 * pause));
            boolean isTooLate =
                    allowedMillis >= 0 && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) >= allowedMillis;
            try (Held ignored = hold()) {
                // The spread keeps a server's clients from all coming back in the same instant.
                if (isTooLate
                        || await(
                                changed,
                                () -> closing,
                                ThreadLocalRandom.current().nextLong(pause / 2, pause + FIRST_PAUSE_MILLIS))) {
                    throw last;
                }
            }
            LOG.log(level, "Reconnecting: {0}", last.getMessage());
            try {
                return adopt(connect());
            } catch (JMSSecurityException | InvalidClientIDException refusal) {
                throw refusal;
            } catch (JMSException e) {
                last = e;
            }
        }
    }

    private Pipe adopt(Pipe fresh) {
        try (Held ignored = hold()) {
            pipe = fresh;
            if (closing) {
                fresh.cut();
            } else {
                LOG.info("Reconnected");
                legs.forEach(leg -> leg.attach(fresh.session()));
            }
            return fresh;
        }
    }

    private void fail(JMSException cause) {
        try (Held ignored = hold()) {
            pipe = null;
            JMSException reason = closing ? new IllegalStateException("the connection is closed") : cause;
            failure = reason;
            if (!closing) {
                onFailure.accept(cause);
            }
            new ArrayList<>(legs).forEach(leg -> leg.abandon(reason));
            changed.signalAll();
        }
    }

    public Held hold() {
        lock.lock();
        return held;
    }

    private void release() {
        wakeWriter();
        lock.unlock();
    }

    public Condition newSignal() {
        return lock.newCondition();
    }

    public Url url() {
        return url;
    }

    public void requireAlive() throws JMSException {
        JMSException cause = failure;
        if (cause != null) {
            throw Faults.caused(new IllegalStateException("the connection has ended: " + cause.getMessage()), cause);
        }
    }

    // But for close, the rest need the lock.

    /** How often the socket has been lost, and with it every transaction. */
    public int losses() {
        return losses;
    }

    /** For what depends on the application, and so has no time limit. */
    public void awaitWithoutLimit(Condition signal, BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            wakeWriter();
            signal.awaitUninterruptibly();
        }
    }

    /** Returns false if the time runs out first. */
    public boolean await(Condition signal, Check check, long millis) throws JMSException {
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
            throw Faults.caused(new JMSException("the thread was interrupted"), e);
        }
    }

    /** Waits for the server, as long as the URL allows. An interrupt is kept for later, so that nothing is left half done. */
    boolean awaitAnswer(Condition signal, BooleanSupplier answered) {
        return awaitAnswer(signal, answered, url.number(Option.TIMEOUT));
    }

    /** From now on, all waits for the server together take no longer than one may. */
    public void hurry() {
        lastDeadline = lastDeadline != null ? lastDeadline : Long.valueOf(deadlineIn(url.number(Option.TIMEOUT)));
    }

    private long deadlineIn(long millis) {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        return lastDeadline != null && lastDeadline - deadline < 0 ? lastDeadline : deadline;
    }

    boolean awaitAnswer(Condition signal, BooleanSupplier answered, long millis) {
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
        return new JMSException((pipe == null
                        ? "there has been no connection to the server for "
                        : "the server has not answered within ")
                + url.number(Option.TIMEOUT) + " ms; " + consequence);
    }

    /** Returns once the server has stored every acknowledgement, or cannot be reached. */
    public void close() {
        try (Held ignored = hold()) {
            closing = true;
            changed.signalAll();
            Pipe last = pipe;
            if (last != null) {
                last.sayGoodbye();
                awaitAnswer(changed, () -> pipe == null);
                last.cut();
            }
        }
    }

    void add(Leg<?> leg) throws JMSException {
        requireAlive();
        legs.add(leg);
        if (pipe != null) {
            leg.attach(pipe.session());
        }
    }

    void remove(Leg<?> leg) {
        legs.remove(leg);
    }

    /** The server reads a subscription's name up to the bar. */
    String uniqueLinkName(String name) {
        return name + "|" + ++lastLinkNumber;
    }

    void gather() {
        if (pipe != null) {
            pipe.gather();
        }
    }

    private void wakeWriter() {
        if (pipe != null) {
            pipe.wake();
        }
    }
}
