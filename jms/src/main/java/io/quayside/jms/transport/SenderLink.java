package io.quayside.jms.transport;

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
 * A link that sends transfers in order, as credit allows. After a reconnection it resends the unanswered ones. The
 * link's secret and each transfer's sequence number let the server recognise a message that it has already stored.
 */
public final class SenderLink extends RecoverableLink<Sender> {
    private static final int MAX_UNANSWERED_BYTES = 8 << 20;
    private static final int TRANSFER_OVERHEAD_BYTES = 512;

    private static final Symbol PRODUCER = Symbol.valueOf("quayside:producer");

    /** The server remembers a send for twice this long. */
    private static final long RESEND_WINDOW_HOURS = 12;

    private final org.apache.qpid.proton.amqp.transport.Target target;
    private final String secret = UUID.randomUUID().toString();
    private final Deque<OutgoingTransfer> waiting = new ArrayDeque<>();
    private final Set<OutgoingTransfer> unanswered = new LinkedHashSet<>();
    private long bytes;
    private long lastSequence;

    private SenderLink(
            ReconnectingTransport transport, Condition signal, org.apache.qpid.proton.amqp.transport.Target target)
            throws JMSException {
        super(transport, signal);
        this.target = target;
        transport.add(this);
    }

    /** Opens an anonymous relay, on which each message carries its own address. */
    public static SenderLink relay(ReconnectingTransport transport, Condition signal) throws JMSException {
        return new SenderLink(transport, signal, new org.apache.qpid.proton.amqp.messaging.Target());
    }

    static SenderLink to(String address, ReconnectingTransport transport, Condition signal) throws JMSException {
        org.apache.qpid.proton.amqp.messaging.Target target = new org.apache.qpid.proton.amqp.messaging.Target();
        target.setAddress(address);
        return new SenderLink(transport, signal, target);
    }

    public static SenderLink coordinator(ReconnectingTransport transport, Condition signal) throws JMSException {
        Coordinator coordinator = new Coordinator();
        coordinator.setCapabilities(TxnCapability.LOCAL_TXN);
        return new SenderLink(transport, signal, coordinator);
    }

    /** Blocks while too many bytes are unanswered. This slows a producer that sends asynchronously. */
    public void awaitRoom() throws JMSException {
        if (!transport.awaitAnswer(signal, () -> bytes < MAX_UNANSWERED_BYTES)) {
            throw transport.timedOut("the message was not sent");
        }
        requireUnfailed();
    }

    public void send(OutgoingTransfer transfer) {
        if (hasEnded()) {
            transfer.finish(new JMSException("the session is closed"));
            return;
        }
        bytes += weight(transfer);
        waiting.add(transfer);
        onFlow();
    }

    /** Waits for the transfer's outcome. On a timeout the transfer fails, and is not sent later. */
    public void await(OutgoingTransfer transfer) {
        if (!transport.awaitAnswer(signal, transfer::isDone)) {
            failOnTimeout(transfer);
        }
    }

    public void awaitAll() {
        if (!transport.awaitAnswer(signal, () -> bytes == 0)) {
            takeAll().forEach(this::failOnTimeout);
        }
    }

    /** Returns at once unless a transfer waits for credit, in which case it waits for every outcome. */
    public void awaitTransmitted() {
        if (!waiting.isEmpty()) {
            awaitAll();
        }
    }

    private void failOnTimeout(OutgoingTransfer transfer) {
        if (waiting.remove(transfer) || unanswered.remove(transfer)) {
            bytes -= weight(transfer);
        }
        transfer.finish(
                transport.timedOut(transfer.sent ? "the message may have been stored" : "the message was not sent"));
    }

    @Override
    Sender create(Session session) {
        Sender sender = session.sender(transport.uniqueLinkName("sender"));
        sender.setSource(new Source());
        sender.setTarget(target);
        sender.setProperties(Collections.singletonMap(PRODUCER, secret));
        sender.setSenderSettleMode(SenderSettleMode.UNSETTLED);
        return sender;
    }

    @Override
    void onFlow() {
        Sender sender = attached();
        while (sender != null && sender.getCredit() > 0 && !waiting.isEmpty()) {
            OutgoingTransfer transfer = waiting.remove();
            long limit = sender.getRemoteMaxMessageSize() == null
                    ? 0
                    : sender.getRemoteMaxMessageSize().longValue();
            if (limit > 0 && transfer.bytes.length > limit) {
                bytes -= weight(transfer);
                transfer.finish(new ResourceAllocationException("the message is larger than " + limit + " bytes"));
            } else if (transfer.sent
                    && System.nanoTime() - transfer.firstSentNanos > TimeUnit.HOURS.toNanos(RESEND_WINDOW_HOURS)) {
                bytes -= weight(transfer);
                transfer.finish(new JMSException("the server has not answered within " + RESEND_WINDOW_HOURS
                        + " hours; the message may have been stored"));
            } else {
                transfer(sender, transfer);
            }
        }
    }

    private void transfer(Sender sender, OutgoingTransfer transfer) {
        if (!transfer.sent) {
            transfer.sent = true;
            transfer.sequence = ++lastSequence;
            transfer.firstSentNanos = System.nanoTime();
        }
        unanswered.add(transfer);
        Delivery delivery = sender.delivery(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(transfer.sequence)
                .putLong(unanswered.iterator().next().sequence)
                .array());
        if (transfer.transaction != null) {
            TransactionalState state = new TransactionalState();
            state.setTxnId(transfer.transaction);
            delivery.disposition(state);
        }
        delivery.setContext(transfer);
        sender.sendNoCopy(ReadableBuffer.ByteBufferReader.wrap(transfer.bytes));
        sender.advance();
    }

    @Override
    void onDelivery(Delivery delivery) {
        OutgoingTransfer transfer = (OutgoingTransfer) delivery.getContext();
        if (delivery.remotelySettled()) {
            delivery.settle();
            if (unanswered.remove(transfer)) {
                bytes -= weight(transfer);
                transfer.answered(delivery.getRemoteState());
            }
        }
    }

    @Override
    void onDetached() {
        for (OutgoingTransfer transfer : takeAll()) {
            if (transfer.repeatable) {
                send(transfer);
            } else {
                transfer.finish(new JMSException("the connection to the server was lost"));
            }
        }
    }

    @Override
    void ended(JMSException cause) {
        takeAll().forEach(transfer -> transfer.finish(cause));
    }

    private List<OutgoingTransfer> takeAll() {
        List<OutgoingTransfer> all = new ArrayList<>(unanswered);
        all.addAll(waiting);
        unanswered.clear();
        waiting.clear();
        bytes = 0;
        return all;
    }

    private static int weight(OutgoingTransfer transfer) {
        return transfer.bytes.length + TRANSFER_OVERHEAD_BYTES;
    }
}
