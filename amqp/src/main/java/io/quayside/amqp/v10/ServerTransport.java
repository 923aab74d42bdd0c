package io.quayside.amqp.v10;

import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Flow;
import org.apache.qpid.proton.amqp.transport.FrameBody;
import org.apache.qpid.proton.amqp.transport.Open;
import org.apache.qpid.proton.codec.ReadableBuffer;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.impl.LinkImpl;
import org.apache.qpid.proton.engine.impl.SessionImpl;
import org.apache.qpid.proton.engine.impl.TransportImpl;

/**
 * Proton-J's engine, with what it lacks. It lets links share a name, as a sender and a receiver of one
 * address do in Python's Proton, and it sends a link's flow state on demand.
 */
final class ServerTransport extends TransportImpl {
    /** Inside the engine, a link's name ends with this character, its channel and its handle. */
    private static final char SUFFIX_START = '\0';

    // The engine has no public way to send a flow frame, and only it knows the windows that such a frame must state.
    private static final Method STATE_OF_SESSION = engineMethod("getTransportState", SessionImpl.class);
    private static final Method STATE_OF_LINK = engineMethod("getTransportState", LinkImpl.class);
    private static final Method WRITE_FLOW =
            engineMethod("writeFlow", STATE_OF_SESSION.getReturnType(), STATE_OF_LINK.getReturnType());

    /** The suffixes of the links whose flow state the client has asked for. */
    private final Set<String> echoRequests = new HashSet<>();

    /** The properties of the flow frame that is being written. */
    private Map<Symbol, Object> flowProperties = Map.of();

    private boolean withholdsOpen;

    /** The name that the client gave the link. */
    static String nameOf(Link link) {
        return withoutSuffix(link.getName());
    }

    private static String withoutSuffix(String name) {
        return name.substring(0, name.lastIndexOf(SUFFIX_START));
    }

    private static String suffix(int channel, UnsignedInteger handle) {
        return SUFFIX_START + (channel + "/" + handle);
    }

    @Override
    public void handleAttach(Attach attach, Binary payload, Integer channel) {
        attach.setName(attach.getName() + suffix(channel, attach.getHandle()));
        super.handleAttach(attach, payload, channel);
    }

    @Override
    public void handleFlow(Flow flow, Binary payload, Integer channel) {
        super.handleFlow(flow, payload, channel);
        if (flow.getEcho() && flow.getHandle() != null) {
            echoRequests.add(suffix(channel, flow.getHandle()));
        }
    }

    /** True once for each time that the client has asked for the link's flow state. */
    boolean takeEchoRequest(Link link) {
        return !echoRequests.isEmpty()
                && echoRequests.remove(link.getName().substring(nameOf(link).length()));
    }

    /** RabbitMQ's Java client takes any open for a success, and would never report why it has been refused. */
    void withholdOpen() {
        withholdsOpen = true;
    }

    /** The engine must have written the link's attach. */
    void sendFlow(Link link, Map<Symbol, Object> properties) {
        flowProperties = properties;
        try {
            WRITE_FLOW.invoke(this, STATE_OF_SESSION.invoke(this, link.getSession()), STATE_OF_LINK.invoke(this, link));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Proton-J could not write a flow frame", e);
        } finally {
            flowProperties = Map.of();
        }
    }

    @Override
    protected void writeFrame(int channel, FrameBody body, ReadableBuffer payload, Runnable onPayloadTooLarge) {
        if (body instanceof Open && withholdsOpen) {
            return;
        } else if (body instanceof Attach attach) {
            attach.setName(withoutSuffix(attach.getName()));
        } else if (body instanceof Flow flow && !flowProperties.isEmpty()) {
            flow.setProperties(flowProperties);
        }
        super.writeFrame(channel, body, payload, onPayloadTooLarge);
    }

    private static Method engineMethod(String name, Class<?>... parameters) {
        try {
            Method method = TransportImpl.class.getDeclaredMethod(name, parameters);
            method.setAccessible(true);
            return method;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("this version of Proton-J is not supported", e);
        }
    }
}
