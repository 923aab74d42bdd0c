package io.quayside.admin;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.quayside.core.Broker;

/** Sets up each accepted connection to the management port. */
public final class AdminDoor extends ChannelInitializer<Channel> {
    private static final int MAX_REQUEST_BYTES = 64 * 1024;

    private final Broker broker;

    public AdminDoor(Broker broker) {
        this.broker = broker;
    }

    @Override
    protected void initChannel(Channel channel) {
        channel.pipeline()
                .addLast(new HttpServerCodec(), new HttpObjectAggregator(MAX_REQUEST_BYTES), new HealthCheck(broker));
    }
}
