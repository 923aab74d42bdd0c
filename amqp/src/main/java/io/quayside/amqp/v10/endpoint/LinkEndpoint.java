package io.quayside.amqp.v10.endpoint;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Detach;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.amqp.transport.Flow;
import org.apache.qpid.proton.amqp.transport.Role;
import org.jspecify.annotations.Nullable;

/** The server's end of a link, with the state of its flow control. */
public abstract sealed class LinkEndpoint permits SendingEndpoint, ReceivingEndpoint {
    final SessionEndpoint session;
    final UnsignedInteger localHandle;
    private final Attach remote;

    int deliveryCount;

    /** How many more deliveries the sender may start. It is negative if a sender has ignored it. */
    long linkCredit;

    boolean isDetachReceived;

    /** A link of the same name that the client has detached, and that the server had not when this one came. */
    @Nullable
    LinkEndpoint predecessor;

    private final List<Runnable> afterDetach = new ArrayList<>(0);
    private boolean isAttachSent;
    private boolean isDetachSent;

    /** The properties of a flow frame that must wait for the server's attach. */
    private @Nullable Map<Symbol, Object> pendingFlow;

    LinkEndpoint(SessionEndpoint session, int localHandle, Attach remote) {
        this.session = session;
        this.localHandle = UnsignedInteger.valueOf(localHandle);
        this.remote = remote;
    }

    public final SessionEndpoint session() {
        return session;
    }

    /** The client's attach frame. */
    public final Attach remote() {
        return remote;
    }

    public final String name() {
        return remote.getName();
    }

    public final Map<Symbol, Object> remoteProperties() {
        return requireNonNullElse(remote.getProperties(), Map.of());
    }

    /** True between the server's attach and its detach. */
    public final boolean isAttached() {
        return isAttachSent && !isDetachSent;
    }

    /** Runs the task once an attach of this link cannot be taken for one of an earlier link of its name. */
    public final void whenNameIsFree(Runnable task) {
        LinkEndpoint earlier = predecessor;
        predecessor = null;
        if (earlier == null || earlier.isDetachSent) {
            task.run();
        } else {
            earlier.afterDetach.add(task);
        }
    }

    /** Fills in the fields that identify the link, and sends the frame. */
    public final void attach(Attach answer) {
        answer.setName(name());
        answer.setHandle(localHandle);
        answer.setRole(remote.getRole() == Role.SENDER ? Role.RECEIVER : Role.SENDER);
        answer.setInitialDeliveryCount(answer.getRole() == Role.SENDER ? UnsignedInteger.ZERO : null);
        session.write(answer);
        isAttachSent = true;
        if (pendingFlow != null) {
            sendFlow(pendingFlow);
        }
        pendingFlow = null;
    }

    /** Sends a detach, unless one has been sent. AMQP refuses a link by first attaching it with no source or target. */
    public void detach(boolean closed, @Nullable ErrorCondition error) {
        if (!isAttachSent) {
            pendingFlow = null;
            attach(new Attach());
        }
        if (!isDetachSent) {
            Detach detach = new Detach();
            detach.setHandle(localHandle);
            detach.setClosed(closed);
            detach.setError(error);
            session.write(detach);
            isDetachSent = true;
        }
        dropDeliveries();
        if (isDetachReceived) {
            session.free(this);
        }
        afterDetach.forEach(Runnable::run);
        afterDetach.clear();
    }

    /** Sends the link's flow state, after the server's attach. */
    public final void sendFlow(Map<Symbol, Object> properties) {
        if (isAttached()) {
            Flow flow = flow();
            flow.setProperties(properties.isEmpty() ? null : properties);
            session.write(flow);
        } else if (pendingFlow == null || !properties.isEmpty()) {
            pendingFlow = properties;
        }
    }

    Flow flow() {
        Flow flow = session.flow();
        flow.setHandle(localHandle);
        flow.setDeliveryCount(UnsignedInteger.valueOf(deliveryCount));
        flow.setLinkCredit(UnsignedInteger.valueOf(Math.max(0, linkCredit)));
        return flow;
    }

    void receive(Flow flow) {
        if (flow.getEcho()) {
            sendFlow(Map.of());
        }
    }

    /** Frees what the link holds of deliveries, in either direction. */
    abstract void dropDeliveries();
}
