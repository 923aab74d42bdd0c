package io.quayside.amqp.v10.endpoint;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Splits a client's bytes into protocol headers and frames. */
public final class FrameInput {
    public static final long SASL_HEADER = 0x414D5150_03010000L;
    public static final long AMQP_HEADER = 0x414D5150_00010000L;
    public static final int MAX_FRAME_BYTES = 32 * 1024;

    /** The size of a protocol header, and the least size of a frame's header. */
    static final int HEADER_BYTES = 8;

    private ByteBuf unread = Unpooled.EMPTY_BUFFER;

    /**
     * @param performative null for a heartbeat
     * @param payload valid until the next call of the input
     */
    public record Frame(
            boolean isSasl,
            int channel,
            int bytes,
            @Nullable Object performative,
            ByteBuffer payload) {}

    public void add(ByteBuf bytes) {
        unread = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(bytes.alloc(), unread, bytes);
    }

    /** Empty until all of the header has arrived. */
    public OptionalLong nextHeader() {
        return unread.readableBytes() < HEADER_BYTES ? OptionalLong.empty() : OptionalLong.of(unread.readLong());
    }

    /** Null until all of the frame has arrived. */
    public @Nullable Frame nextFrame() {
        if (unread.readableBytes() < HEADER_BYTES) {
            return null;
        }
        int start = unread.readerIndex();
        long size = unread.getUnsignedInt(start);
        int bodyOffset = Integer.BYTES * unread.getUnsignedByte(start + 4);
        int type = unread.getUnsignedByte(start + 5);
        if (size > MAX_FRAME_BYTES) {
            throw ProtocolViolation.framing("frame size " + size + " is larger than the agreed " + MAX_FRAME_BYTES);
        } else if (bodyOffset < HEADER_BYTES || bodyOffset > size || type > FrameOutput.SASL_FRAME) {
            throw ProtocolViolation.framing("a frame's header is malformed");
        } else if (unread.readableBytes() < size) {
            return null;
        }
        int channel = unread.getUnsignedShort(start + 6);
        ByteBuffer body = unread.nioBuffer(start + bodyOffset, (int) size - bodyOffset);
        unread.skipBytes((int) size);
        return new Frame(
                type == FrameOutput.SASL_FRAME,
                channel,
                (int) size,
                body.hasRemaining() ? PerformativeCodec.decode(body) : null,
                body);
    }

    /** Frees what has been read. Returns how many bytes the rest keeps in memory. */
    public int compact() {
        if (unread.isReadable()) {
            unread.discardSomeReadBytes();
        } else {
            release();
        }
        return unread.capacity();
    }

    public void release() {
        unread.release();
        unread = Unpooled.EMPTY_BUFFER;
    }
}
