package io.quayside.amqp.v10.endpoint;

import static io.quayside.amqp.v10.endpoint.ProtocolViolation.requireField;

import java.nio.ByteBuffer;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.ReceiverSettleMode;
import org.apache.qpid.proton.amqp.transport.Role;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** A message that a client sends, as far as its outcome needs it. */
public final class ReceivedTransfer {
    private final ReceivingEndpoint link;
    private final int id;
    private final @Nullable Binary tag;
    private final int messageFormat;
    private @Nullable DeliveryState remoteState;
    private boolean isRemotelySettled;
    boolean isDiscarded;

    ReceivedTransfer(ReceivingEndpoint link, Transfer first) {
        this.link = link;
        this.id = requireField(first.getDeliveryId(), "delivery-id").intValue();
        this.tag = first.getDeliveryTag();
        this.messageFormat =
                first.getMessageFormat() == null ? 0 : first.getMessageFormat().intValue();
    }

    void receive(Transfer transfer) {
        if (transfer.getDeliveryId() != null && transfer.getDeliveryId().intValue() != id) {
            throw ProtocolViolation.notAllowed("a delivery began on a link before the last had ended");
        }
        remoteState = transfer.getState() == null ? remoteState : transfer.getState();
        isRemotelySettled |= Boolean.TRUE.equals(transfer.getSettled());
    }

    public ByteBuffer tag() {
        return tag == null ? ByteBuffer.allocate(0) : tag.asByteBuffer();
    }

    public int messageFormat() {
        return messageFormat;
    }

    public @Nullable DeliveryState remoteState() {
        return remoteState;
    }

    /** True if the client expects no outcome. */
    public boolean isRemotelySettled() {
        return isRemotelySettled;
    }

    /** Also settles the delivery, unless the client has asked to settle first. */
    public void sendOutcome(DeliveryState outcome) {
        if (!isRemotelySettled) {
            link.session.dispose(
                    Role.RECEIVER, id, outcome, link.remote().getRcvSettleMode() != ReceiverSettleMode.SECOND);
        }
    }
}
