package io.quayside.amqp.v10.endpoint;

import io.netty.buffer.ByteBuf;
import java.util.List;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.Disposition;
import org.apache.qpid.proton.amqp.transport.Role;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** A message that the server sends, from its first frame until it is settled. */
public final class OutgoingDelivery {
    final SendingEndpoint link;
    private List<byte[]> parts;
    private int part;
    private int offsetInPart;
    private long unsentBytes;

    /** Null until the first frame is sent. */
    private @Nullable Binary tag;

    private int id;
    private boolean isSettled;
    private boolean isRemotelySettled;
    private @Nullable DeliveryState localState;
    private @Nullable DeliveryState remoteState;
    private @Nullable Object context;

    OutgoingDelivery(SendingEndpoint link, List<byte[]> parts, boolean settled) {
        this.link = link;
        this.parts = parts;
        this.isSettled = settled;
        for (byte[] each : parts) {
            unsentBytes += each.length;
        }
    }

    /** Whatever the link's owner has stored with the delivery. */
    public @Nullable Object context() {
        return context;
    }

    public void setContext(@Nullable Object context) {
        this.context = context;
    }

    public @Nullable DeliveryState remoteState() {
        return remoteState;
    }

    public boolean isRemotelySettled() {
        return isRemotelySettled;
    }

    public boolean isSettled() {
        return isSettled;
    }

    /** Tells the client of a state, and leaves the settling to it. */
    public void update(DeliveryState state) {
        dispose(state, false);
    }

    /** Forgets the delivery, and tells the client unless it has settled first. */
    public void settle(@Nullable DeliveryState state) {
        dispose(state, true);
    }

    private void dispose(@Nullable DeliveryState state, boolean settles) {
        if (isSettled) {
            return;
        }
        isSettled = settles;
        localState = state;
        if (isStarted() && !isRemotelySettled && link.isAttached()) {
            link.session.dispose(Role.SENDER, id, state, settles);
            if (settles) {
                forget();
            }
        }
    }

    void receive(Disposition disposition) {
        remoteState = disposition.getState() == null ? remoteState : disposition.getState();
        isRemotelySettled = disposition.getSettled();
        if (isRemotelySettled) {
            forget();
        }
        link.listener().updated(this);
    }

    private void forget() {
        link.unsettledCount--;
        link.session.forget(id);
    }

    boolean isStarted() {
        return tag != null;
    }

    void start(Binary newTag) {
        tag = newTag;
        id = link.session.start(this);
        link.unsettledCount += isSettled ? 0 : 1;
    }

    /** The performative of the next frame. */
    Transfer transfer() {
        Transfer transfer = new Transfer();
        transfer.setHandle(link.localHandle);
        transfer.setDeliveryId(UnsignedInteger.valueOf(id));
        transfer.setDeliveryTag(tag);
        transfer.setMessageFormat(UnsignedInteger.ZERO);
        transfer.setSettled(isSettled ? Boolean.TRUE : null);
        transfer.setState(localState);
        return transfer;
    }

    long unsentBytes() {
        return unsentBytes;
    }

    /** Writes the message's next bytes, and lets go of the message after its last. */
    void moveTo(ByteBuf frame, int bytes) {
        for (int left = bytes; left > 0; ) {
            byte[] current = parts.get(part);
            int count = Math.min(left, current.length - offsetInPart);
            frame.writeBytes(current, offsetInPart, count);
            left -= count;
            offsetInPart += count;
            if (offsetInPart == current.length) {
                part++;
                offsetInPart = 0;
            }
        }
        unsentBytes -= bytes;
        if (unsentBytes == 0) {
            parts = List.of();
        }
    }
}
