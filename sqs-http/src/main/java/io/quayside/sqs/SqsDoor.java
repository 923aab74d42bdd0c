package io.quayside.sqs;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http.HttpServerCodec;
import io.quayside.core.Broker;
import io.quayside.sqs.api.QueueNames;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** Sets up each accepted connection to speak SQS. */
public final class SqsDoor extends ChannelInitializer<Channel> {
    private final Broker broker;
    private final String region;
    private final @Nullable URI publicUrl;

    /** @param publicUrl what queue URLs start with, or null for the scheme and host of each request */
    public SqsDoor(Broker broker, String region, @Nullable URI publicUrl) {
        this.broker = broker;
        this.region = region;
        this.publicUrl = publicUrl;
    }

    @Override
    protected void initChannel(Channel channel) {
        channel.pipeline()
                .addLast(
                        new HttpServerCodec(),
                        new RequestAggregator(),
                        new SqsConnection(channel, broker, new QueueNames(broker::catalog, region, publicUrl)));
    }
}
