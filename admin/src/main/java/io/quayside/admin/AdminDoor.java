package io.quayside.admin;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.timeout.IdleStateHandler;
import io.quayside.admin.api.Host;
import io.quayside.admin.api.ManagementApi;
import io.quayside.admin.http.HttpConnection;
import io.quayside.admin.http.Logins;
import io.quayside.admin.http.Role;
import io.quayside.admin.http.Routes;
import io.quayside.admin.metrics.Metrics;
import io.quayside.core.Broker;
import java.util.concurrent.Executor;

/** Sets up each accepted connection to the management port. */
public final class AdminDoor extends ChannelInitializer<Channel> {
    private static final int IDLE_SECONDS = 120;
    private static final int MAX_LINE_BYTES = 64 << 10;

    private final Routes routes = new Routes();
    private final Broker broker;
    private final Logins logins;
    private final Executor worker;

    /** @param worker runs the calls, which may block */
    public AdminDoor(Broker broker, Host host, Metrics metrics, Executor worker) {
        this.broker = broker;
        this.logins = new Logins(broker);
        this.worker = worker;
        ManagementApi.addTo(routes, broker, host, logins);
        ConsoleFiles.addTo(routes);
        routes.add("GET /metrics", Role.SCRAPER, call -> metrics.scrape(broker));
    }

    @Override
    protected void initChannel(Channel channel) {
        // Parsed, JSON takes several times its size.
        int maxRequestBytes = broker.maxBodyBytes() / 2;
        channel.pipeline()
                .addLast(
                        new IdleStateHandler(0, 0, IDLE_SECONDS),
                        new HttpServerCodec(new HttpDecoderConfig().setMaxInitialLineLength(MAX_LINE_BYTES)),
                        new HttpConnection(channel, routes, logins, worker, maxRequestBytes));
    }
}
