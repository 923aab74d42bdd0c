package io.quayside.amqp.v10.endpoint;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.amqp.transport.Flow;
import org.jspecify.annotations.Nullable;

/** The server's end of a link on which it sends. A delivery waits here until there is credit and a window for it. */
public final class SendingEndpoint extends LinkEndpoint {
    private final Deque<OutgoingDelivery> queued = new ArrayDeque<>(0);
    private @Nullable Listener listener;
    private @Nullable Runnable pendingDetach;
    private long nextTag;
    private boolean isDraining;
    private boolean isDrainAnswered;
    private boolean givesUpCredit;
    int unsettledCount;

    public interface Listener {
        void creditChanged();

        /** The client has changed the delivery's state, or settled it. */
        void updated(OutgoingDelivery delivery);
    }

    SendingEndpoint(SessionEndpoint session, int localHandle, Attach remote) {
        super(session, localHandle, remote);
    }

    public void setListener(Listener listener) {
        this.listener = listener;
    }

    Listener listener() {
        return requireNonNull(listener);
    }

    /** The credit that the queued deliveries will leave. It is negative if the client has taken credit back. */
    public long credit() {
        int started = !queued.isEmpty() && queued.element().isStarted() ? 1 : 0;
        return givesUpCredit ? 0 : linkCredit - queued.size() + started;
    }

    public boolean isDraining() {
        return isDraining;
    }

    public int queuedCount() {
        return queued.size();
    }

    /** @param parts of the encoded message, in order. The caller must not change them */
    public OutgoingDelivery send(List<byte[]> parts, boolean settled) {
        OutgoingDelivery delivery = new OutgoingDelivery(this, parts, settled);
        if (isAttached()) {
            queued.add(delivery);
            session.connection.addQueuedBytes(delivery.unsentBytes());
            sendQueued();
        }
        return delivery;
    }

    /** Takes a delivery back, and returns true, unless its first frame has been sent. */
    public boolean withdraw(OutgoingDelivery delivery) {
        if (!delivery.isStarted() && queued.remove(delivery)) {
            session.connection.addQueuedBytes(-delivery.unsentBytes());
        }
        return !delivery.isStarted();
    }

    /** If the client has asked for that, gives up the rest of the credit once the queued deliveries have been sent. */
    public void finishDrain() {
        if (isDraining && credit() > 0) {
            givesUpCredit = true;
            sendQueued();
        }
    }

    @Override
    void receive(Flow flow) {
        if (flow.getLinkCredit() != null) {
            int unseen = deliveryCount
                    - (flow.getDeliveryCount() == null
                            ? 0
                            : flow.getDeliveryCount().intValue());
            linkCredit = Math.max(0, flow.getLinkCredit().longValue() - unseen);
        }
        isDraining = flow.getDrain();
        isDrainAnswered = false;
        givesUpCredit = false;
        sendQueued();
        super.receive(flow);
        listener().creditChanged();
    }

    @Override
    Flow flow() {
        Flow flow = super.flow();
        flow.setDrain(isDraining);
        return flow;
    }

    void sendQueued() {
        while (hasSendable() && session.mayTransfer()) {
            sendFrameOf(queued.element());
        }
        if (givesUpCredit && queued.isEmpty()) {
            givesUpCredit = false;
            deliveryCount += (int) linkCredit;
            linkCredit = 0;
        }
        if (isDraining && !isDrainAnswered && linkCredit == 0 && !hasSendable()) {
            isDrainAnswered = true;
            sendFlow(Map.of());
        }
        if (pendingDetach != null && !hasSendable()) {
            pendingDetach.run();
        }
    }

    private boolean hasSendable() {
        return !queued.isEmpty() && (linkCredit > 0 || queued.element().isStarted());
    }

    private void sendFrameOf(OutgoingDelivery delivery) {
        if (!delivery.isStarted()) {
            linkCredit--;
            deliveryCount++;
            delivery.start(new Binary(
                    ByteBuffer.allocate(Long.BYTES).putLong(nextTag++).array()));
        }
        session.connection.addQueuedBytes(-session.transfer(delivery.transfer(), delivery));
        if (delivery.unsentBytes() == 0) {
            queued.remove();
        }
    }

    /** The server's own detach waits for the deliveries that lack only a window, since they may have left their queue. */
    @Override
    public void detach(boolean closed, @Nullable ErrorCondition error) {
        pendingDetach = null;
        if (hasSendable() && !isDetachReceived) {
            pendingDetach = () -> detach(closed, error);
        } else {
            super.detach(closed, error);
        }
    }

    @Override
    void dropDeliveries() {
        queued.forEach(delivery -> session.connection.addQueuedBytes(-delivery.unsentBytes()));
        queued.clear();
        if (unsettledCount > 0) {
            unsettledCount = 0;
            session.forgetDeliveriesOf(this);
        }
    }
}
