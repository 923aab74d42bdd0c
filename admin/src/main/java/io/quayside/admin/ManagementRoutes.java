package io.quayside.admin;

import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.access.LoginApi;
import io.quayside.admin.api.access.PermissionsApi;
import io.quayside.admin.api.access.RolesApi;
import io.quayside.admin.api.access.SingleSignOnApi;
import io.quayside.admin.api.access.UsersApi;
import io.quayside.admin.api.access.VhostsApi;
import io.quayside.admin.api.bridges.BridgesApi;
import io.quayside.admin.api.bridges.MigrationApi;
import io.quayside.admin.api.bridges.ShovelsApi;
import io.quayside.admin.api.clients.ConnectionsApi;
import io.quayside.admin.api.messages.BrowseApi;
import io.quayside.admin.api.messages.ChosenMessagesApi;
import io.quayside.admin.api.messages.MessagesApi;
import io.quayside.admin.api.messages.PublishingApi;
import io.quayside.admin.api.messages.RedriveApi;
import io.quayside.admin.api.messages.TransactionsApi;
import io.quayside.admin.api.migration.MigrationRunner;
import io.quayside.admin.api.migration.MigrationStepsApi;
import io.quayside.admin.api.node.AuditApi;
import io.quayside.admin.api.node.LimitUsageApi;
import io.quayside.admin.api.node.NodeCaller;
import io.quayside.admin.api.node.NodesApi;
import io.quayside.admin.api.node.SampleWriter;
import io.quayside.admin.api.parameters.GlobalParametersApi;
import io.quayside.admin.api.parameters.LimitsApi;
import io.quayside.admin.api.parameters.ParametersApi;
import io.quayside.admin.api.server.BackupApi;
import io.quayside.admin.api.server.ClusterApi;
import io.quayside.admin.api.server.CompatibilityApi;
import io.quayside.admin.api.server.HealthApi;
import io.quayside.admin.api.server.ListenerHealthApi;
import io.quayside.admin.api.server.MemoryApi;
import io.quayside.admin.api.server.OverviewApi;
import io.quayside.admin.api.streams.PositionsApi;
import io.quayside.admin.api.streams.ReplaysApi;
import io.quayside.admin.api.topology.BindingsApi;
import io.quayside.admin.api.topology.DefinitionsApi;
import io.quayside.admin.api.topology.DiagnosisApi;
import io.quayside.admin.api.topology.ExchangesApi;
import io.quayside.admin.api.topology.PoliciesApi;
import io.quayside.admin.api.topology.PreviewApi;
import io.quayside.admin.api.topology.QueuesApi;
import io.quayside.admin.api.topology.RoutingMapApi;
import io.quayside.admin.definitions.GlobalParameters;
import io.quayside.admin.http.ApiAuthenticator;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.bridge.Bridges;
import io.quayside.core.Broker;

/** Registers every route of the management API. */
public final class ManagementRoutes {
    private ManagementRoutes() {}

    public static void addTo(
            ApiRoutes routes,
            Broker broker,
            Bridges bridges,
            ServerInfo server,
            ApiAuthenticator authenticator,
            MigrationRunner migrations) {
        VhostAccess access = new VhostAccess(broker);
        SampleWriter samples = new SampleWriter(broker, server);
        new BridgesApi(access, bridges).addTo(routes);
        new ShovelsApi(access, bridges).addTo(routes);
        new ParametersApi(access, bridges).addTo(routes);
        new GlobalParametersApi(new GlobalParameters(broker), broker).addTo(routes);
        new LimitsApi(access).addTo(routes);
        new LimitUsageApi(access, server).addTo(routes);
        new MigrationApi(broker).addTo(routes);
        new OverviewApi(access, server, samples).addTo(routes);
        new NodesApi(broker, server).addTo(routes);
        new AuditApi(broker, server).addTo(routes);
        CompatibilityApi.addTo(routes);
        new LoginApi(broker, authenticator).addTo(routes);
        new SingleSignOnApi(broker, server).addTo(routes);
        new HealthApi(access, server).addTo(routes);
        new ListenerHealthApi(broker, server).addTo(routes);
        new MemoryApi(broker).addTo(routes);
        new VhostsApi(access, bridges, samples).addTo(routes);
        new UsersApi(broker).addTo(routes);
        new RolesApi(broker, server).addTo(routes);
        new PermissionsApi(access).addTo(routes);
        new ConnectionsApi(access).addTo(routes);
        new ExchangesApi(access, samples).addTo(routes);
        new QueuesApi(access, samples).addTo(routes);
        new BindingsApi(access).addTo(routes);
        new PublishingApi(access).addTo(routes);
        new MessagesApi(access).addTo(routes);
        new BrowseApi(access).addTo(routes);
        new ChosenMessagesApi(access).addTo(routes);
        new DiagnosisApi(access).addTo(routes);
        new PreviewApi(access).addTo(routes);
        new RedriveApi(access).addTo(routes);
        new ReplaysApi(access).addTo(routes);
        new PositionsApi(access).addTo(routes);
        new TransactionsApi(access).addTo(routes);
        new RoutingMapApi(access).addTo(routes);
        new PoliciesApi(access).addTo(routes);
        new DefinitionsApi(access, bridges, server).addTo(routes);
        new MigrationStepsApi(migrations, new NodeCaller(broker, server)).addTo(routes);
        new BackupApi(broker).addTo(routes);
        new ClusterApi(broker).addTo(routes);
    }
}
