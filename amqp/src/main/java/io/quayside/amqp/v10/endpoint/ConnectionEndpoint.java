package io.quayside.amqp.v10.endpoint;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedShort;
import org.apache.qpid.proton.amqp.transport.Begin;
import org.apache.qpid.proton.amqp.transport.Close;
import org.apache.qpid.proton.amqp.transport.End;
import org.apache.qpid.proton.amqp.transport.ErrorCondition;
import org.apache.qpid.proton.amqp.transport.Open;
import org.jspecify.annotations.Nullable;

/** The server's end of a connection, after SASL. It passes each frame to its session. */
public final class ConnectionEndpoint {
    private static final int CHANNEL_MAX = 2047;

    final FrameOutput out;
    final Listener listener;

    /** By the client's channel. A session stays here until the client has ended it. */
    private final Map<Integer, SessionEndpoint> sessions = new HashMap<>(4);

    private final BitSet localChannels = new BitSet();

    private @Nullable SessionEndpoint withPendingDisposition;
    private boolean isOpenReceived;
    private boolean isOpenSent;
    private boolean isCloseSent;
    private boolean isCloseReceived;
    private long incompleteBytes;
    private long queuedBytes;

    /** Hears what the client asks for. Each call must be answered through the endpoint, at once or later. */
    public interface Listener {
        void opened(Open open, int frameBytes);

        void begun(SessionEndpoint session);

        void attached(LinkEndpoint link, int frameBytes);

        /** @param closed false if the client means to resume the link */
        void detached(LinkEndpoint link, boolean closed);

        void ended(SessionEndpoint session);

        void closed();

        /** A part of a message has arrived. */
        void transferred();
    }

    public ConnectionEndpoint(FrameOutput out, Listener listener) {
        this.out = out;
        this.listener = listener;
    }

    /** @throws ProtocolViolation if the connection must be closed */
    public void receive(FrameInput.Frame frame) {
        Object performative = frame.performative();
        if (performative == null || isCloseReceived) {
            return;
        }
        if (performative instanceof Open open && !isOpenReceived) {
            isOpenReceived = true;
            out.limitFrames(
                    open.getMaxFrameSize() == null
                            ? Long.MAX_VALUE
                            : open.getMaxFrameSize().longValue());
            listener.opened(open, frame.bytes());
        } else if (!isOpenReceived) {
            throw ProtocolViolation.notAllowed("the first frame must be an open");
        } else if (performative instanceof Close) {
            isCloseReceived = true;
            listener.closed();
        } else if (performative instanceof Begin begin) {
            begin(frame.channel(), begin);
        } else if (performative instanceof End) {
            SessionEndpoint session = sessionOn(frame.channel());
            sessions.remove(frame.channel());
            session.receiveEnd();
        } else {
            sessionOn(frame.channel()).receive(performative, frame);
        }
    }

    private void begin(int channel, Begin begin) {
        if (channel > CHANNEL_MAX) {
            throw ProtocolViolation.framing("channel " + channel + " is above the agreed " + CHANNEL_MAX);
        } else if (sessions.containsKey(channel) || begin.getRemoteChannel() != null) {
            throw ProtocolViolation.notAllowed("a begin on channel " + channel + " is not that of a new session");
        }
        int localChannel = localChannels.nextClearBit(0);
        if (localChannel > CHANNEL_MAX) {
            throw ProtocolViolation.notAllowed("more than " + (CHANNEL_MAX + 1) + " sessions are open or ending");
        }
        localChannels.set(localChannel);
        SessionEndpoint session = new SessionEndpoint(this, localChannel, channel, begin);
        sessions.put(channel, session);
        listener.begun(session);
    }

    private SessionEndpoint sessionOn(int channel) {
        SessionEndpoint session = sessions.get(channel);
        if (session == null) {
            throw ProtocolViolation.notAllowed("channel " + channel + " has no session");
        }
        return session;
    }

    void freeChannel(int localChannel) {
        localChannels.clear(localChannel);
    }

    /** Fills in the limits of the transport layer, and sends the frame. */
    public void open(Open open) {
        open.setMaxFrameSize(UnsignedInteger.valueOf(FrameInput.MAX_FRAME_BYTES));
        open.setChannelMax(UnsignedShort.valueOf((short) CHANNEL_MAX));
        write(0, open);
        isOpenSent = true;
    }

    public boolean isOpenSent() {
        return isOpenSent;
    }

    /** No frame follows this one. */
    public void close(@Nullable ErrorCondition error) {
        Close close = new Close();
        close.setError(error);
        write(0, close);
        isCloseSent = true;
    }

    public boolean isCloseSent() {
        return isCloseSent;
    }

    /** Sends a heartbeat unless something has been sent since the last call. */
    public void keepAlive() {
        if (!out.takeHasWritten() && !isCloseSent) {
            out.writeHeartbeat();
        }
    }

    void write(int channel, Object performative) {
        writePendingDisposition();
        if (!isCloseSent) {
            out.write(channel, performative);
        }
    }

    /** One session at a time may hold back a disposition, which the next may extend. Any other frame must follow it. */
    void holdDispositionOf(SessionEndpoint session) {
        withPendingDisposition = session;
    }

    void writePendingDisposition() {
        SessionEndpoint session = withPendingDisposition;
        withPendingDisposition = null;
        if (session != null) {
            session.writePendingDisposition();
        }
    }

    public void flush() {
        writePendingDisposition();
        out.flush();
    }

    /** The memory of the messages that have arrived in part. */
    public long incompleteBytes() {
        return incompleteBytes;
    }

    void addIncompleteBytes(long bytes) {
        incompleteBytes += bytes;
    }

    /** The memory of the deliveries that wait for credit, or for their session's window. */
    public long queuedBytes() {
        return queuedBytes;
    }

    void addQueuedBytes(long bytes) {
        queuedBytes += bytes;
    }
}
