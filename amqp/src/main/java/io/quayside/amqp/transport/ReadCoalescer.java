package io.quayside.amqp.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.time.Duration;

/** Pauses between the reads of a client that streams small writes, for as long as {@link ReadPacing} says. */
final class ReadCoalescer extends ChannelDuplexHandler {
    private final AmqpSocket socket;
    private final ReadPacing pacing = new ReadPacing();
    private long bytesRead;

    ReadCoalescer(AmqpSocket socket) {
        this.socket = socket;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object input) {
        bytesRead += ((ByteBuf) input).readableBytes();
        context.fireChannelRead(input);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        context.fireChannelReadComplete();
        long pauseNanos = bytesRead == 0 ? 0 : pacing.pauseAfterRead(bytesRead, System.nanoTime());
        bytesRead = 0;
        if (pauseNanos > 0) {
            socket.pauseReading(Duration.ofNanos(pauseNanos));
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The returned future is the caller's promise.
    public void write(ChannelHandlerContext context, Object output, ChannelPromise promise) {
        pacing.noteWrite();
        context.write(output, promise);
    }
}
