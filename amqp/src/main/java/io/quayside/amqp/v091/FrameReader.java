package io.quayside.amqp.v091;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.function.BooleanSupplier;

/** Splits incoming bytes into frames. */
final class FrameReader {
    private ByteBuf unread = Unpooled.EMPTY_BUFFER;
    private int frameMax = Amqp091Handshake.INITIAL_FRAME_MAX;
    private boolean framingFailed;

    @FunctionalInterface
    interface FrameHandler {
        /** The payload is valid only during the call. */
        void frame(int type, int channel, ByteBuf payload);
    }

    void setFrameMax(int bytes) {
        frameMax = bytes;
    }

    /**
     * Returns true if at least one frame was complete. After a framing error no frame boundary can be trusted, so all
     * further input is dropped.
     */
    boolean read(ByteBuf input, BooleanSupplier isPaused, FrameHandler handler) {
        if (framingFailed) {
            input.release();
            return false;
        }
        boolean anyWhole = false;
        unread = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(input.alloc(), unread, input);
        // One view serves all frames, where a slice would be a new object for each.
        ByteBuf payload = unread.duplicate();
        while (unread.readableBytes() >= FrameWriter.PREFIX_BYTES && !isPaused.getAsBoolean()) {
            int start = unread.readerIndex();
            long size = unread.getUnsignedInt(start + FrameWriter.PREFIX_BYTES - Integer.BYTES);
            // As in RabbitMQ, the frame's 8 bytes of overhead are not counted, since clients differ on that.
            if (size > frameMax) {
                throw failFraming(
                        "frame size " + (size + FrameWriter.OVERHEAD_BYTES) + " is larger than the agreed " + frameMax);
            }
            if (unread.readableBytes() < size + FrameWriter.OVERHEAD_BYTES) {
                break;
            }
            int type = unread.readUnsignedByte();
            int channel = unread.readUnsignedShort();
            int payloadStart = start + FrameWriter.PREFIX_BYTES;
            payload.setIndex(payloadStart, payloadStart + (int) size);
            unread.readerIndex(payload.writerIndex());
            if (unread.readUnsignedByte() != FrameWriter.FRAME_END) {
                throw failFraming("a frame does not end where its size says");
            }
            handler.frame(type, channel, payload);
            anyWhole = true;
        }
        if (unread.isReadable()) {
            unread.discardSomeReadBytes();
        } else {
            release();
        }
        return anyWhole;
    }

    int bufferedBytes() {
        return unread.capacity();
    }

    void release() {
        unread.release();
        unread = Unpooled.EMPTY_BUFFER;
    }

    private Amqp091Exception failFraming(String why) {
        framingFailed = true;
        release();
        return new Amqp091Exception(ReplyCode.FRAME_ERROR, why);
    }
}
