package io.quayside.amqp.v10.endpoint;

import io.netty.buffer.ByteBuf;
import io.quayside.amqp.transport.AmqpSocket;
import java.nio.ByteBuffer;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** Gathers outgoing frames into large buffers, so that a batch of results is one write. */
public final class FrameOutput {
    static final int SASL_FRAME = 1;

    private static final int AMQP_FRAME = 0;
    private static final int MIN_MAX_FRAME_BYTES = 512;
    private static final int FIRST_BUFFER_BYTES = 2048;
    private static final int FULL_BUFFER_BYTES = 64 * 1024;

    private final AmqpSocket socket;
    private @Nullable ByteBuf buffer;
    private int maxFrameBytes = MIN_MAX_FRAME_BYTES;
    private boolean hasWritten;

    public FrameOutput(AmqpSocket socket) {
        this.socket = socket;
    }

    void limitFrames(long clientsMaxBytes) {
        maxFrameBytes = (int) Math.max(MIN_MAX_FRAME_BYTES, Math.min(clientsMaxBytes, FrameInput.MAX_FRAME_BYTES));
    }

    public void writeHeader(long header) {
        bufferFor(FrameInput.HEADER_BYTES).writeLong(header);
    }

    public void writeSasl(Object performative) {
        beginFrame(SASL_FRAME, 0, PerformativeCodec.encode(performative), 0);
    }

    void write(int channel, Object performative) {
        beginFrame(AMQP_FRAME, channel, PerformativeCodec.encode(performative), 0);
    }

    void writeHeartbeat() {
        beginFrame(AMQP_FRAME, 0, ByteBuffer.allocate(0), 0);
    }

    /** Writes one frame, with as much of the message as fits. Returns the number of the message's bytes in it. */
    int writeTransfer(int channel, Transfer transfer, OutgoingDelivery message) {
        ByteBuffer performative = PerformativeCodec.encode(transfer);
        if (message.unsentBytes() > roomBehind(performative)) {
            transfer.setMore(true);
            performative = PerformativeCodec.encode(transfer);
        }
        int bytes = (int) Math.min(message.unsentBytes(), roomBehind(performative));
        message.moveTo(beginFrame(AMQP_FRAME, channel, performative, bytes), bytes);
        return bytes;
    }

    private int roomBehind(ByteBuffer performative) {
        return maxFrameBytes - FrameInput.HEADER_BYTES - performative.remaining();
    }

    private ByteBuf beginFrame(int type, int channel, ByteBuffer performative, int payloadBytes) {
        int size = FrameInput.HEADER_BYTES + performative.remaining() + payloadBytes;
        return bufferFor(size)
                .writeInt(size)
                .writeByte(FrameInput.HEADER_BYTES / Integer.BYTES)
                .writeByte(type)
                .writeShort(channel)
                .writeBytes(performative);
    }

    private ByteBuf bufferFor(int bytes) {
        hasWritten = true;
        if (buffer == null) {
            buffer = socket.buffer(Math.max(bytes, FIRST_BUFFER_BYTES));
        } else if (buffer.writableBytes() < bytes) {
            socket.write(buffer);
            // More frames are likely to follow.
            buffer = socket.buffer(Math.max(bytes, FULL_BUFFER_BYTES));
        }
        return buffer;
    }

    /** True if anything has been written since the last call. */
    boolean takeHasWritten() {
        boolean had = hasWritten;
        hasWritten = false;
        return had;
    }

    public void flush() {
        ByteBuf full = buffer;
        buffer = null;
        if (full != null) {
            socket.write(full);
            socket.flush();
        }
    }
}
