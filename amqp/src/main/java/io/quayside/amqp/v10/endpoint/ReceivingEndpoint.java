package io.quayside.amqp.v10.endpoint;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** The server's end of a link on which the client sends. It puts each message together from its frames. */
public final class ReceivingEndpoint extends LinkEndpoint {
    /** The least memory that a part of a message counts for. */
    private static final int MIN_PART_BYTES = 64;

    private final List<byte[]> parts = new ArrayList<>();
    private @Nullable Listener listener;
    private @Nullable ReceivedTransfer current;
    private long receivedBytes;
    private long heldBytes;
    private int maxBytes;
    private boolean takesMessages;

    /** Exactly one of these is called for each delivery, after its last frame. */
    public interface Listener {
        void received(ReceivedTransfer delivery, byte[] message);

        void tooLarge(ReceivedTransfer delivery);

        /** Some of the message came while the link took none. */
        void discarded(ReceivedTransfer delivery);

        void aborted();
    }

    ReceivingEndpoint(SessionEndpoint session, int localHandle, Attach remote) {
        super(session, localHandle, remote);
        deliveryCount = remote.getInitialDeliveryCount() == null
                ? 0
                : remote.getInitialDeliveryCount().intValue();
    }

    public void setListener(Listener listener) {
        this.listener = listener;
    }

    public void takeMessagesUpTo(int bytes) {
        maxBytes = bytes;
        takesMessages = true;
    }

    public void stopTakingMessages() {
        takesMessages = false;
        if (current != null) {
            current.isDiscarded = true;
        }
        releaseParts();
    }

    public long credit() {
        return linkCredit;
    }

    public void grantCredit(long more) {
        linkCredit += more;
        sendFlow(Map.of());
    }

    void receive(Transfer transfer, ByteBuffer payload) {
        ReceivedTransfer delivery = current == null ? start(transfer) : current;
        delivery.receive(transfer);
        receivedBytes += payload.remaining();
        if (receivedBytes > maxBytes) {
            releaseParts();
        } else if (!delivery.isDiscarded && payload.hasRemaining()) {
            keep(payload);
        }
        if (transfer.getMore() && !transfer.getAborted()) {
            return;
        }
        current = null;
        byte[] message = transfer.getAborted() ? new byte[0] : joinParts();
        releaseParts();
        Listener told = requireNonNull(listener);
        if (transfer.getAborted()) {
            told.aborted();
        } else if (delivery.isDiscarded) {
            told.discarded(delivery);
        } else if (receivedBytes > maxBytes) {
            told.tooLarge(delivery);
        } else {
            told.received(delivery, message);
        }
    }

    private ReceivedTransfer start(Transfer first) {
        ReceivedTransfer delivery = new ReceivedTransfer(this, first);
        delivery.isDiscarded = !takesMessages;
        current = delivery;
        receivedBytes = 0;
        linkCredit--;
        deliveryCount++;
        return delivery;
    }

    private void keep(ByteBuffer payload) {
        byte[] part = new byte[payload.remaining()];
        payload.get(part);
        parts.add(part);
        int cost = Math.max(part.length, MIN_PART_BYTES);
        heldBytes += cost;
        session.connection.addIncompleteBytes(cost);
    }

    private byte[] joinParts() {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        ByteBuffer whole =
                ByteBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
        parts.forEach(whole::put);
        return whole.array();
    }

    private void releaseParts() {
        parts.clear();
        session.connection.addIncompleteBytes(-heldBytes);
        heldBytes = 0;
    }

    @Override
    void dropDeliveries() {
        stopTakingMessages();
    }
}
