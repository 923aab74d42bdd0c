package io.quayside.sqs;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.quayside.core.Broker;
import io.quayside.sqs.call.Site;

/** Sets up each accepted connection to speak SQS and SNS. */
public final class SqsDoor extends ChannelInitializer<Channel> {
    /** A GET has all of its parameters there. */
    private static final int MAX_REQUEST_LINE_BYTES = 64 << 10;

    private static final int MAX_HEADER_BYTES = 16 << 10;

    private final Site site;

    public SqsDoor(Broker broker, Site.Options options) {
        this.site = new Site(broker, options);
    }

    @Override
    protected void initChannel(Channel channel) {
        HttpDecoderConfig limits = new HttpDecoderConfig()
                .setMaxInitialLineLength(MAX_REQUEST_LINE_BYTES)
                .setMaxHeaderSize(MAX_HEADER_BYTES);
        channel.pipeline()
                .addLast(new HttpServerCodec(limits), new RequestAggregator(), new SqsConnection(channel, site));
    }
}
