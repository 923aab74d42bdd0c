package io.quayside.sqs;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObjectAggregator;

/** Puts a request together, and refuses an oversized one with an error that an SDK can read. */
final class RequestAggregator extends HttpObjectAggregator {
    /** A message of 1 MiB can grow sixfold in JSON's escapes, and a batch has more around it. */
    static final int MAX_REQUEST_BYTES = 7 << 20;

    /** Stands in the order of requests for one that was too large. Its body is read and dropped. */
    record Oversized(HttpMessage head) {}

    RequestAggregator() {
        super(MAX_REQUEST_BYTES);
    }

    @Override
    protected void handleOversizedMessage(ChannelHandlerContext context, HttpMessage oversized) {
        context.fireChannelRead(new Oversized(oversized));
    }
}
