package io.quayside.admin;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.migration.MigrationRunner;
import io.quayside.admin.api.node.NodeMonitor;
import io.quayside.admin.http.ApiAuthenticator;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.admin.http.InProcessCalls;
import io.quayside.admin.http.ManagementConnection;
import io.quayside.admin.http.ManagementContext;
import io.quayside.admin.metrics.Metrics;
import io.quayside.bridge.Bridges;
import io.quayside.bridge.migration.aws.ScratchServer;
import io.quayside.core.Broker;
import io.quayside.core.memory.Budget;
import io.quayside.net.HttpFraming;
import java.util.concurrent.Executor;

/** Sets up each connection that the management port accepts. */
public final class ManagementListener extends ChannelInitializer<Channel> {

    private final ManagementContext context;
    private final MigrationRunner migrations;

    /** @param threads runs the request handlers, which may block */
    public ManagementListener(
            Broker broker,
            Bridges bridges,
            ServerInfo server,
            Metrics metrics,
            Executor threads,
            ScratchServer.Starter scratch) {
        ApiRoutes routes = new ApiRoutes();
        ApiAuthenticator authenticator = new ApiAuthenticator(broker);
        migrations =
                new MigrationRunner(broker, server, new InProcessCalls(routes, authenticator, broker.audit()), scratch);
        migrations.answerCalls();
        ManagementRoutes.addTo(routes, broker, bridges, server, authenticator, migrations);
        ConsoleFiles.addTo(routes);
        NodeMonitor node = new NodeMonitor(broker, server);
        node.answerCalls();
        metrics.addTo(routes, broker, bridges, server, node);
        context = new ManagementContext(
                routes,
                authenticator,
                server.proxies(),
                broker.audit(),
                threads,
                broker.memory().open(Budget.MANAGEMENT),
                broker.maxBodyBytes());
    }

    /** Call this when the server stops. */
    public void stopMigrationStep() {
        migrations.stop();
    }

    @Override
    protected void initChannel(Channel channel) {
        HttpFraming.addTo(channel).addLast(new ManagementConnection(channel, context));
    }
}
