package io.quayside.cluster.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.MessageToMessageCodec;
import java.util.List;

/** The framing of a link: a length, the number of a call, and a value. */
public final class FrameCodec extends MessageToMessageCodec<ByteBuf, FrameCodec.Frame> {
    @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
    public record Frame(long call, byte[] value) {
        /** The calls of {@link NodeLink#pipeline} have negative numbers. */
        boolean isPipelined() {
            return call < 0;
        }
    }

    public static void addTo(ChannelPipeline pipeline) {
        pipeline.addLast(
                new LengthFieldBasedFrameDecoder(Integer.MAX_VALUE, 0, Integer.BYTES, 0, Integer.BYTES),
                new FrameCodec());
    }

    static void removeFrom(ChannelPipeline pipeline) {
        pipeline.remove(FrameCodec.class);
        pipeline.remove(LengthFieldBasedFrameDecoder.class);
    }

    @Override
    protected void encode(ChannelHandlerContext context, Frame frame, List<Object> out) {
        out.add(Unpooled.wrappedBuffer(
                Unpooled.buffer(Integer.BYTES + Long.BYTES)
                        .writeInt(Long.BYTES + frame.value().length)
                        .writeLong(frame.call()),
                Unpooled.wrappedBuffer(frame.value())));
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        out.add(new Frame(in.readLong(), ByteBufUtil.getBytes(in)));
    }
}
