package io.quayside.jms.client;

import io.quayside.jms.destination.QuaysideDestination;
import io.quayside.jms.message.Foreign;
import io.quayside.jms.message.PlainMessage;
import io.quayside.jms.wire.Inlet;
import io.quayside.jms.wire.Interest;
import io.quayside.jms.wire.Uplink;
import io.quayside.jms.wire.Uplink.Held;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import jakarta.jms.QueueBrowser;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** A session's transactions and its end. The server knows only its links. */
public final class ProviderSession extends SessionFactories {
    final Uplink uplink;
    final Condition signal;
    final Mode mode;
    final Sending sending = new Sending(this);
    final Receiving receiving;
    final Set<ProviderBrowser> browsers = new HashSet<>();

    private Transaction transaction = new Transaction(this);

    /** Nothing more is delivered, but a listener that is running may still use the session. */
    private volatile boolean closing;

    private volatile boolean closed;

    ProviderSession(ProviderConnection connection, Mode mode, Domain domain) {
        super(connection, domain);
        this.uplink = connection.uplink();
        this.signal = uplink.newSignal();
        this.mode = mode;
        this.receiving = new Receiving(this);
    }

    public void send(
            @Nullable Destination to, @Nullable Message message, SendTerms terms, @Nullable CompletionListener listener)
            throws JMSException {
        requireOpen();
        QuaysideDestination destination = QuaysideDestination.of(to);
        if (message == null) {
            throw new MessageFormatException("the message is null");
        }
        long now = System.currentTimeMillis();
        PlainMessage own = message instanceof PlainMessage ? (PlainMessage) message : Foreign.copy(message);
        terms.stamp(own, destination, connection.nextMessageId(), now);
        if (!(message instanceof PlainMessage)) {
            Foreign.copyStamp(own, message);
        }
        byte[] encoded = connection.encoder.encode(own, now);
        try (Held ignored = uplink.hold()) {
            requireOpen();
            sending.send(encoded, message, destination, listener);
        }
    }

    /** As {@link JMSContext#acknowledge}. */
    public void acknowledge() throws JMSException {
        try (Held ignored = uplink.hold()) {
            requireOpen();
            if (mode != Mode.TRANSACTED && !mode.isAutomatic()) {
                receiving.acknowledgeAll();
            }
        }
    }

    @Override
    public void commit() throws JMSException {
        try (Held ignored = uplink.hold()) {
            Transaction ending = endTransaction("commit");
            try {
                ending.commit(receiving.held());
            } catch (TransactionRolledBackException e) {
                receiving.recover();
                throw e;
            } finally {
                receiving.forgetHeld();
            }
        }
    }

    @Override
    public void rollback() throws JMSException {
        try (Held ignored = uplink.hold()) {
            endTransaction("roll back").rollBack();
            receiving.recover();
        }
    }

    private Transaction endTransaction(String how) throws JMSException {
        requireOpen();
        if (mode != Mode.TRANSACTED) {
            throw new IllegalStateException("a session that is not transacted cannot " + how);
        }
        finishSending(how + " its own session");
        Transaction ending = transaction;
        transaction = new Transaction(this);
        return ending;
    }

    @Override
    public void recover() throws JMSException {
        try (Held ignored = uplink.hold()) {
            requireOpen();
            if (mode == Mode.TRANSACTED) {
                throw new IllegalStateException("a transacted session is rolled back, not recovered");
            }
            receiving.recover();
        }
    }

    @Override
    public void close() throws JMSException {
        refuseOwnListeners("close its own session");
        end(true);
    }

    /** @param closesLinks false if they are about to end with the connection */
    void end(boolean closesLinks) {
        try (Held ignored = uplink.hold()) {
            closing = true;
            signal.signalAll();
            receiving.listeners.awaitIdle();
            sending.finish();
            closed = true;
            receiving.failHeld();
            if (closesLinks) {
                sending.closeLinks();
                receiving.closeLinks();
                new ArrayList<>(browsers).forEach(ProviderBrowser::close);
            } else {
                sending.closeRelayWithoutWaiting();
            }
            connection.sessions.remove(this);
        }
    }

    /** @param what would wait for the caller, if that is one of the session's listeners */
    void refuseOwnListeners(String what) throws JMSException {
        receiving.listeners.refuseCaller(what);
        sending.refuseCaller(what);
    }

    void finishSending(String what) throws JMSException {
        sending.refuseCaller(what);
        try (Held ignored = uplink.hold()) {
            sending.finish();
        }
    }

    @Nullable
    Transaction transaction() {
        return mode == Mode.TRANSACTED ? transaction : null;
    }

    boolean isClosing() {
        return closing;
    }

    @Override
    void requireOpen() throws JMSException {
        if (closed) {
            throw new IllegalStateException("the session is closed");
        }
        uplink.requireAlive();
    }

    @Override
    ProviderConsumer consumer(QuaysideDestination from, @Nullable String selector, boolean noLocal, Subscribing how)
            throws JMSException {
        Interest interest = how.amend(new Interest(from.getName(), from.kind().capability())
                .selecting(selector)
                .noLocal(noLocal));
        try (Held ignored = uplink.hold()) {
            Optional<Inlet> revived = receiving.revive(interest);
            Inlet inlet = revived.isPresent() ? revived.get() : interest.open(uplink, signal);
            ProviderConsumer consumer = new ProviderConsumer(this, from, selector, noLocal, inlet);
            receiving.consumers.add(consumer);
            return consumer;
        }
    }

    @Override
    ProviderProducer producer(@Nullable Destination to) {
        return new ProviderProducer(this, to);
    }

    @Override
    QueueBrowser browser(QuaysideDestination queue, @Nullable String selector) throws JMSException {
        try (Held ignored = uplink.hold()) {
            return new ProviderBrowser(this, queue, selector);
        }
    }

    @Override
    public boolean getTransacted() throws JMSException {
        return getAcknowledgeMode() == SESSION_TRANSACTED;
    }

    @Override
    public int getAcknowledgeMode() throws JMSException {
        requireOpen();
        return mode.number;
    }

    @Override
    public @Nullable MessageListener getMessageListener() throws JMSException {
        requireOpen();
        return null;
    }

    @Override
    public void setMessageListener(MessageListener listener) throws JMSException {
        throw ProviderConnection.noServerFacilities();
    }

    @Override
    public void run() {
        throw new IllegalStateRuntimeException(
                ProviderConnection.noServerFacilities().getMessage());
    }
}
