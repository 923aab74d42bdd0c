package io.quayside.admin;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.quayside.admin.api.Host;
import io.quayside.admin.api.ManagementApi;
import io.quayside.admin.http.HttpConnection;
import io.quayside.admin.http.Logins;
import io.quayside.admin.http.Role;
import io.quayside.admin.http.Routes;
import io.quayside.admin.http.Service;
import io.quayside.admin.metrics.Metrics;
import io.quayside.bridge.Bridges;
import io.quayside.core.Broker;
import io.quayside.core.memory.Budget;
import io.quayside.net.HttpFraming;
import java.util.concurrent.Executor;

/** Sets up each accepted connection to the management port. */
public final class AdminDoor extends ChannelInitializer<Channel> {

    private final Service service;

    /** @param threads runs the calls, which may block */
    public AdminDoor(Broker broker, Bridges bridges, Host host, Metrics metrics, Executor threads) {
        Routes routes = new Routes();
        Logins logins = new Logins(broker);
        ManagementApi.addTo(routes, broker, bridges, host, logins);
        ConsoleFiles.addTo(routes);
        routes.add("GET /metrics", Role.SCRAPER, call -> metrics.scrape(broker, bridges));
        service = new Service(routes, logins, threads, broker.memory().open(Budget.MANAGEMENT), broker.maxBodyBytes());
    }

    @Override
    protected void initChannel(Channel channel) {
        HttpFraming.addTo(channel).addLast(new HttpConnection(channel, service));
    }
}
