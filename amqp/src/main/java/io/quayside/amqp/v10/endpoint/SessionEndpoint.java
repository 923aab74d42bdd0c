package io.quayside.amqp.v10.endpoint;

import static io.quayside.amqp.v10.endpoint.ProtocolViolation.requireField;
import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedShort;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Begin;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.Detach;
import org.apache.qpid.proton.amqp.transport.Disposition;
import org.apache.qpid.proton.amqp.transport.End;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.amqp.transport.Flow;
import org.apache.qpid.proton.amqp.transport.Role;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** The server's end of a session: its links, its windows and its unsettled deliveries. Ids are serial numbers, and wrap around. */
public final class SessionEndpoint {
    /** Both of the server's windows. It slows a client by credit, or by not reading. */
    private static final UnsignedInteger WINDOW = UnsignedInteger.valueOf(Integer.MAX_VALUE);

    final ConnectionEndpoint connection;
    private final int localChannel;
    private final int remoteChannel;
    private final SessionLinks links = new SessionLinks();
    private final Map<Integer, OutgoingDelivery> unsettled = new HashMap<>();
    private int nextIncomingId;
    private int nextOutgoingId;
    private int nextDeliveryId;

    /** How many more transfer frames the client takes. */
    private long remoteWindow;

    private @Nullable Disposition pendingDisposition;
    private boolean isEndSent;
    private boolean isEndReceived;
    private boolean isChannelFree;

    SessionEndpoint(ConnectionEndpoint connection, int localChannel, int remoteChannel, Begin begin) {
        this.connection = connection;
        this.localChannel = localChannel;
        this.remoteChannel = remoteChannel;
        this.nextIncomingId =
                requireField(begin.getNextOutgoingId(), "next-outgoing-id").intValue();
        this.remoteWindow =
                requireField(begin.getIncomingWindow(), "incoming-window").longValue();
    }

    public void begin() {
        Begin begin = new Begin();
        begin.setRemoteChannel(UnsignedShort.valueOf((short) remoteChannel));
        begin.setNextOutgoingId(UnsignedInteger.valueOf(nextOutgoingId));
        begin.setIncomingWindow(WINDOW);
        begin.setOutgoingWindow(WINDOW);
        write(begin);
    }

    /** Sends the session's last frame, unless that has been sent. Its links end with it. */
    public void end(@Nullable ErrorCondition error) {
        End end = new End();
        end.setError(error);
        write(end);
        isEndSent = true;
        links.all().forEach(LinkEndpoint::dropDeliveries);
        if (isEndReceived && !isChannelFree) {
            isChannelFree = true;
            connection.freeChannel(localChannel);
        }
    }

    void receiveEnd() {
        isEndReceived = true;
        connection.listener.ended(this);
    }

    void receive(Object performative, FrameInput.Frame frame) {
        if (isEndSent) {
            return;
        }
        if (performative instanceof Transfer transfer) {
            nextIncomingId++;
            if (!(links.on(transfer.getHandle()) instanceof ReceivingEndpoint link)) {
                throw ProtocolViolation.notAllowed("a transfer came on a link on which the client receives");
            }
            connection.listener.transferred();
            link.receive(transfer, frame.payload());
        } else if (performative instanceof Disposition disposition) {
            receive(disposition);
        } else if (performative instanceof Flow flow) {
            receive(flow);
        } else if (performative instanceof Attach attach) {
            connection.listener.attached(links.attach(this, attach), frame.bytes());
        } else if (performative instanceof Detach detach) {
            connection.listener.detached(links.detach(detach.getHandle()), detach.getClosed());
        } else {
            throw ProtocolViolation.notAllowed("a session takes no frame of the type "
                    + performative.getClass().getSimpleName());
        }
    }

    private void receive(Flow flow) {
        int unseen = nextOutgoingId
                - (flow.getNextIncomingId() == null
                        ? 0
                        : flow.getNextIncomingId().intValue());
        boolean wasShut = remoteWindow <= 0;
        remoteWindow = requireField(flow.getIncomingWindow(), "incoming-window").longValue() - unseen;
        if (flow.getHandle() != null) {
            links.on(flow.getHandle()).receive(flow);
        } else if (flow.getEcho()) {
            write(flow());
        }
        if (wasShut && remoteWindow > 0) {
            links.resumeSenders();
        }
    }

    /** The server keeps nothing of a message that it has received, so only a receiver's dispositions matter. */
    private void receive(Disposition disposition) {
        if (disposition.getRole() != Role.RECEIVER) {
            return;
        }
        int first = requireField(disposition.getFirst(), "first").intValue();
        long further = disposition.getLast() == null
                ? 0
                : Integer.toUnsignedLong(disposition.getLast().intValue() - first);
        if (further < unsettled.size()) {
            for (int i = 0; i <= further; i++) {
                update(first + i, disposition);
            }
        } else {
            // The range may be far wider than the deliveries in it.
            unsettled.keySet().stream()
                    .mapToLong(id -> Integer.toUnsignedLong(id - first))
                    .filter(distance -> distance <= further)
                    .sorted()
                    .forEach(distance -> update(first + (int) distance, disposition));
        }
    }

    private void update(int deliveryId, Disposition disposition) {
        OutgoingDelivery delivery = unsettled.get(deliveryId);
        if (delivery != null) {
            delivery.receive(disposition);
        }
    }

    boolean mayTransfer() {
        return remoteWindow > 0 && !isEndSent && !connection.isCloseSent();
    }

    /** Gives the delivery its id. */
    int start(OutgoingDelivery delivery) {
        if (!delivery.isSettled()) {
            unsettled.put(nextDeliveryId, delivery);
        }
        return nextDeliveryId++;
    }

    /** Returns how many of the message's bytes the frame has taken. */
    int transfer(Transfer transfer, OutgoingDelivery delivery) {
        nextOutgoingId++;
        remoteWindow--;
        connection.writePendingDisposition();
        return connection.out.writeTransfer(localChannel, transfer, delivery);
    }

    void forget(int deliveryId) {
        unsettled.remove(deliveryId);
    }

    void forgetDeliveriesOf(SendingEndpoint link) {
        unsettled.values().removeIf(delivery -> delivery.link == link);
    }

    /** Consecutive deliveries with the same state share one frame. */
    @SuppressWarnings(
            "ReferenceEquality") // Proton-J's states have no equality of their own, and the common ones are singletons.
    void dispose(Role role, int deliveryId, @Nullable DeliveryState state, boolean settled) {
        Disposition pending = pendingDisposition;
        if (pending == null
                || pending.getRole() != role
                || pending.getState() != state
                || pending.getSettled() != settled
                || pending.getLast().intValue() + 1 != deliveryId) {
            connection.writePendingDisposition();
            pending = new Disposition();
            pending.setRole(role);
            pending.setFirst(UnsignedInteger.valueOf(deliveryId));
            pending.setState(state);
            pending.setSettled(settled);
            pendingDisposition = pending;
            connection.holdDispositionOf(this);
        }
        pending.setLast(UnsignedInteger.valueOf(deliveryId));
    }

    void writePendingDisposition() {
        Disposition pending = requireNonNull(pendingDisposition);
        pendingDisposition = null;
        write(pending);
    }

    /** A flow frame with the session's state, and no link's. */
    Flow flow() {
        Flow flow = new Flow();
        flow.setNextIncomingId(UnsignedInteger.valueOf(nextIncomingId));
        flow.setIncomingWindow(WINDOW);
        flow.setNextOutgoingId(UnsignedInteger.valueOf(nextOutgoingId));
        flow.setOutgoingWindow(WINDOW);
        return flow;
    }

    void write(Object performative) {
        if (!isEndSent) {
            connection.write(localChannel, performative);
        }
    }

    void free(LinkEndpoint link) {
        links.free(link);
    }
}
