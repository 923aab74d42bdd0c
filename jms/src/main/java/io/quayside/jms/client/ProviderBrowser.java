package io.quayside.jms.client;

import static java.util.Objects.requireNonNull;

import io.quayside.jms.destination.QuaysideDestination;
import io.quayside.jms.message.PlainMessage;
import io.quayside.jms.wire.Arrival;
import io.quayside.jms.wire.Inlet;
import io.quayside.jms.wire.Interest;
import io.quayside.jms.wire.Uplink.Held;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.jspecify.annotations.Nullable;

/** Each enumeration has a link of its own, from the front of the queue to where it finds the end. */
final class ProviderBrowser implements QueueBrowser {
    private static final int MESSAGES_A_REQUEST = 32;

    private final ProviderSession session;
    private final QuaysideDestination queue;
    private final @Nullable String selector;
    private final List<Inlet> inlets = new ArrayList<>();
    private boolean closed;

    /** Needs the lock. */
    ProviderBrowser(ProviderSession session, QuaysideDestination queue, @Nullable String selector) throws JMSException {
        this.session = session;
        this.queue = queue;
        this.selector = selector;
        // So that a mistake in the queue's name or the selector is found now.
        open().close();
    }

    @Override
    public Queue getQueue() throws JMSException {
        requireOpen();
        return (Queue) queue;
    }

    @Override
    public @Nullable String getMessageSelector() throws JMSException {
        requireOpen();
        return selector;
    }

    @Override
    public Enumeration<Message> getEnumeration() throws JMSException {
        try (Held ignored = session.uplink.hold()) {
            requireOpen();
            inlets.removeIf(Inlet::hasEnded);
            Inlet inlet = open();
            inlets.add(inlet);
            session.browsers.add(this);
            return new Messages(inlet);
        }
    }

    @Override
    public void close() {
        try (Held ignored = session.uplink.hold()) {
            closed = true;
            session.browsers.remove(this);
            new ArrayList<>(inlets).forEach(Inlet::close);
        }
    }

    private Inlet open() throws JMSException {
        Inlet inlet = new Interest(queue.getName(), queue.kind().capability())
                .selecting(selector)
                .browsing()
                .open(session.uplink, session.signal);
        // It would start again at the front.
        inlet.doNotRestore();
        return inlet;
    }

    private void requireOpen() throws JMSException {
        session.requireOpen();
        if (closed) {
            throw new IllegalStateException("the browser is closed");
        }
    }

    @SuppressWarnings("JdkObsolete") // JMS asks for one.
    private final class Messages implements Enumeration<Message> {
        private final Inlet inlet;
        private boolean atEnd;

        Messages(Inlet inlet) {
            this.inlet = inlet;
        }

        @Override
        public boolean hasMoreElements() {
            try (Held ignored = session.uplink.hold()) {
                return !atEnd && !closed && !session.isClosing() && fetch();
            } catch (JMSException e) {
                throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
            }
        }

        private boolean fetch() throws JMSException {
            if (inlet.isEmpty()) {
                inlet.drain(MESSAGES_A_REQUEST);
            }
            inlet.requireUnfailed();
            if (inlet.hasEnded() && !closed) {
                throw new JMSException("the connection to the server was lost while browsing");
            } else if (inlet.isEmpty()) {
                atEnd = true;
                inlet.close();
            }
            return !atEnd;
        }

        @Override
        public Message nextElement() {
            try (Held ignored = session.uplink.hold()) {
                if (!hasMoreElements()) {
                    throw new NoSuchElementException();
                }
                Arrival arrival = requireNonNull(inlet.poll());
                arrival.settle(Accepted.getInstance());
                PlainMessage message = session.connection.decoder.decode(arrival.bytes(), queue);
                message.markReceived(() -> {});
                return message;
            } catch (JMSException e) {
                throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
            }
        }
    }
}
