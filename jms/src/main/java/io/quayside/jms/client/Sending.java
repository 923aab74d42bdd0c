package io.quayside.jms.client;

import io.quayside.jms.destination.QuaysideDestination;
import io.quayside.jms.wire.Outlet;
import io.quayside.jms.wire.Parcel;
import io.quayside.jms.wire.Uplink;
import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Binary;
import org.jspecify.annotations.Nullable;

/** What a session sends. All its producers share one link, which keeps their order. Every method needs the lock. */
final class Sending {
    private final ProviderSession session;
    private final Callbacks callbacks = new Callbacks("quayside-jms-completions");

    /** Asynchronous sends whose listeners have not been called, which they are in this order. */
    private final Deque<Completion> completions = new ArrayDeque<>();

    private int listenersOwed;
    private @Nullable Outlet relay;
    private @Nullable Outlet coordinator;

    private static final class Completion {
        final Parcel parcel;
        final Message message;
        final CompletionListener listener;

        Completion(Parcel parcel, Message message, CompletionListener listener) {
            this.parcel = parcel;
            this.message = message;
            this.listener = listener;
        }

        void tell() {
            JMSException failure = parcel.failure();
            if (failure == null) {
                listener.onCompletion(message);
            } else {
                listener.onException(message, failure);
            }
        }
    }

    Sending(ProviderSession session) {
        this.session = session;
    }

    /** Waits for the server only if the message is persistent, has no listener, and is in no transaction. */
    void send(byte[] encoded, Message message, QuaysideDestination to, @Nullable CompletionListener listener)
            throws JMSException {
        relay = relay == null || relay.hasEnded() ? Outlet.relay(session.uplink, session.signal) : relay;
        Outlet outlet = relay;
        outlet.awaitRoom();
        Transaction transaction = session.transaction();
        Binary transactionId = transaction == null ? null : transaction.declared();
        boolean waits =
                transaction == null && listener == null && message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT;
        Parcel parcel = new Parcel(
                encoded,
                transactionId,
                transaction == null,
                done -> finished(done, to, transaction, waits || listener != null));
        if (listener != null) {
            completions.add(new Completion(parcel, message, listener));
            listenersOwed++;
        }
        if (transaction != null && transactionId == null) {
            parcel.finish(transaction.rolledBack());
        } else {
            outlet.send(parcel);
        }
        if (waits) {
            outlet.await(parcel);
            JMSException failure = parcel.failure();
            if (failure != null) {
                throw (JMSException) failure.fillInStackTrace();
            }
        }
    }

    private void finished(
            Parcel parcel, QuaysideDestination to, @Nullable Transaction transaction, boolean senderHears) {
        JMSException failure = parcel.failure();
        if (failure != null && transaction != null) {
            transaction.doom(failure);
        } else if (failure != null && !senderHears && to.kind().isTemporary()) {
            // A late reply is nothing unusual, and frameworks answer an ExceptionListener by closing the connection.
            Uplink.LOG.warning("A message for " + to + " was not delivered: " + failure.getMessage());
        } else if (failure != null && !senderHears) {
            session.connection.report(failure);
        }
        while (!completions.isEmpty() && completions.element().parcel.isDone()) {
            callbacks.run(completions.remove()::tell, this::listenerReturned);
        }
    }

    private void listenerReturned() {
        try (Uplink.Held ignored = session.uplink.hold()) {
            if (--listenersOwed == 0) {
                session.signal.signalAll();
            }
        }
    }

    /** Returns once every send has its outcome, and every listener has returned. */
    void finish() {
        if (relay != null) {
            relay.awaitAll();
        }
        session.uplink.awaitWithoutLimit(session.signal, () -> listenersOwed == 0);
    }

    void refuseCaller(String what) throws JMSException {
        if (callbacks.isCaller()) {
            throw new IllegalStateException("a CompletionListener must not " + what);
        }
    }

    Outlet coordinator() throws JMSException {
        coordinator = coordinator == null || coordinator.hasEnded()
                ? Outlet.coordinator(session.uplink, session.signal)
                : coordinator;
        return coordinator;
    }

    /** Only a closed link tells the server that it may forget these sends, so that comes before the connection's end. */
    void closeRelayWithoutWaiting() {
        if (relay != null) {
            relay.closeWithoutWaiting();
        }
    }

    void closeLinks() {
        Stream.of(relay, coordinator).filter(Objects::nonNull).forEach(Outlet::close);
    }
}
