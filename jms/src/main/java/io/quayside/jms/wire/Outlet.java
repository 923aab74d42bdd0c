package io.quayside.jms.wire;

import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transaction.Coordinator;
import org.apache.qpid.proton.amqp.transaction.TransactionalState;
import org.apache.qpid.proton.amqp.transaction.TxnCapability;
import org.apache.qpid.proton.amqp.transport.SenderSettleMode;
import org.apache.qpid.proton.codec.ReadableBuffer;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.engine.Session;

/**
 * A link that sends parcels in order, as credit allows. After a lost socket it sends the unanswered ones again. Each has
 * the outlet's secret and a sequence number, by which the server knows one that it has stored already.
 */
public final class Outlet extends Leg<Sender> {
    private static final int MAX_UNANSWERED_BYTES = 8 << 20;
    private static final int PARCEL_OVERHEAD_BYTES = 512;

    private static final Symbol PRODUCER = Symbol.valueOf("quayside:producer");

    /** The server remembers a send for twice as long. */
    private static final long REPEAT_HOURS = 12;

    private final org.apache.qpid.proton.amqp.transport.Target target;
    private final String secret = UUID.randomUUID().toString();
    private final Deque<Parcel> waiting = new ArrayDeque<>();
    private final Set<Parcel> unanswered = new LinkedHashSet<>();
    private long bytes;
    private long lastSequence;

    private Outlet(Uplink uplink, Condition signal, org.apache.qpid.proton.amqp.transport.Target target)
            throws JMSException {
        super(uplink, signal);
        this.target = target;
        uplink.add(this);
    }

    /** For messages that each carry their address. */
    public static Outlet relay(Uplink uplink, Condition signal) throws JMSException {
        return new Outlet(uplink, signal, new org.apache.qpid.proton.amqp.messaging.Target());
    }

    public static Outlet coordinator(Uplink uplink, Condition signal) throws JMSException {
        Coordinator coordinator = new Coordinator();
        coordinator.setCapabilities(TxnCapability.LOCAL_TXN);
        return new Outlet(uplink, signal, coordinator);
    }

    /** A sender that does not wait for its answers is held up here. */
    public void awaitRoom() throws JMSException {
        if (!uplink.awaitAnswer(signal, () -> bytes < MAX_UNANSWERED_BYTES)) {
            throw uplink.timedOut("the message was not sent");
        }
        requireUnfailed();
    }

    public void send(Parcel parcel) {
        if (hasEnded()) {
            parcel.finish(new JMSException("the session is closed"));
            return;
        }
        bytes += weight(parcel);
        waiting.add(parcel);
        flowed();
    }

    /** Waits for its answer. If none comes in time, it fails and is not sent later. */
    public void await(Parcel parcel) {
        if (!uplink.awaitAnswer(signal, parcel::isDone)) {
            giveUp(parcel);
        }
    }

    public void awaitAll() {
        if (!uplink.awaitAnswer(signal, () -> bytes == 0)) {
            takeAll().forEach(this::giveUp);
        }
    }

    private void giveUp(Parcel parcel) {
        if (waiting.remove(parcel) || unanswered.remove(parcel)) {
            bytes -= weight(parcel);
        }
        parcel.finish(uplink.timedOut(parcel.sent ? "the message may have been stored" : "the message was not sent"));
    }

    @Override
    Sender create(Session session) {
        Sender sender = session.sender(uplink.uniqueLinkName("sender"));
        sender.setSource(new Source());
        sender.setTarget(target);
        sender.setProperties(Collections.singletonMap(PRODUCER, secret));
        sender.setSenderSettleMode(SenderSettleMode.UNSETTLED);
        return sender;
    }

    @Override
    void flowed() {
        Sender sender = attached();
        while (sender != null && sender.getCredit() > 0 && !waiting.isEmpty()) {
            Parcel parcel = waiting.remove();
            long limit = sender.getRemoteMaxMessageSize() == null
                    ? 0
                    : sender.getRemoteMaxMessageSize().longValue();
            if (limit > 0 && parcel.bytes.length > limit) {
                bytes -= weight(parcel);
                parcel.finish(new ResourceAllocationException("the message is larger than " + limit + " bytes"));
            } else if (parcel.sent
                    && System.nanoTime() - parcel.firstSentNanos > TimeUnit.HOURS.toNanos(REPEAT_HOURS)) {
                bytes -= weight(parcel);
                parcel.finish(new JMSException("the server has not answered within " + REPEAT_HOURS
                        + " hours; the message may have been stored"));
            } else {
                transfer(sender, parcel);
            }
        }
    }

    private void transfer(Sender sender, Parcel parcel) {
        if (!parcel.sent) {
            parcel.sent = true;
            parcel.sequence = ++lastSequence;
            parcel.firstSentNanos = System.nanoTime();
        }
        unanswered.add(parcel);
        Delivery delivery = sender.delivery(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(parcel.sequence)
                .putLong(unanswered.iterator().next().sequence)
                .array());
        if (parcel.transaction != null) {
            TransactionalState state = new TransactionalState();
            state.setTxnId(parcel.transaction);
            delivery.disposition(state);
        }
        delivery.setContext(parcel);
        sender.sendNoCopy(ReadableBuffer.ByteBufferReader.wrap(parcel.bytes));
        sender.advance();
    }

    @Override
    void updated(Delivery delivery) {
        Parcel parcel = (Parcel) delivery.getContext();
        if (delivery.remotelySettled()) {
            delivery.settle();
            if (unanswered.remove(parcel)) {
                bytes -= weight(parcel);
                parcel.answered(delivery.getRemoteState());
            }
        }
    }

    @Override
    void detached() {
        for (Parcel parcel : takeAll()) {
            if (parcel.repeatable) {
                send(parcel);
            } else {
                parcel.finish(new JMSException("the connection to the server was lost"));
            }
        }
    }

    @Override
    void ended(JMSException cause) {
        takeAll().forEach(parcel -> parcel.finish(cause));
    }

    private List<Parcel> takeAll() {
        List<Parcel> all = new ArrayList<>(unanswered);
        all.addAll(waiting);
        unanswered.clear();
        waiting.clear();
        bytes = 0;
        return all;
    }

    private static int weight(Parcel parcel) {
        return parcel.bytes.length + PARCEL_OVERHEAD_BYTES;
    }
}
