package io.quayside.admin.api.clients;

import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.node.NodeMonitor;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.access.User;
import io.quayside.core.api.Request;
import io.quayside.core.report.ConnectionReport;
import io.quayside.net.SocketTraffic;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The connections of every protocol, with their channels and consumers. Without the monitoring tag, a user sees only
 * their own.
 */
public record ConnectionsApi(VhostAccess access) {
    public void addTo(ApiRoutes routes) {
        for (String list :
                List.of("/api/connections", "/api/vhosts/:vhost/connections", "/api/connections/username/:user")) {
            routes.add("GET " + list, ApiRole.MANAGEMENT, this::list);
        }
        for (String list : List.of("/api/channels", "/api/vhosts/:vhost/channels")) {
            routes.add("GET " + list, ApiRole.MANAGEMENT, call -> channels(call, visible(call)));
        }
        routes.add("GET /api/connections/:name", ApiRole.MANAGEMENT, this::get);
        routes.add("GET /api/connections/:name/channels", ApiRole.MANAGEMENT, call -> channels(call, named(call)));
        routes.add("DELETE /api/connections/:name", ApiRole.MANAGEMENT, call -> close(call, named(call)));
        routes.add("DELETE /api/connections/username/:user", ApiRole.MANAGEMENT, call -> close(call, visible(call)));
        routes.add("GET /api/channels/:name", ApiRole.MANAGEMENT, this::channel);
        routes.add("GET /api/consumers", ApiRole.MANAGEMENT, this::consumers);
        routes.add("GET /api/consumers/:vhost", ApiRole.MANAGEMENT, this::consumers);
    }

    private List<ConnectionReport> visible(ApiRequest call) throws IOException {
        User user = call.user();
        return access.askEach(access.namedOrAll(call), new Request.ReportConnections()).stream()
                .filter(each -> user.isMonitor() || each.user().equals(user.name()))
                .filter(each -> each.user().equals(call.path().getOrDefault("user", each.user())))
                .toList();
    }

    /** Returns a list, since one HTTP connection may carry the requests of several users and vhosts. */
    private List<ConnectionReport> named(ApiRequest call) throws IOException {
        List<ConnectionReport> found = visible(call).stream()
                .filter(each -> each.info().name().equals(call.path("name")))
                .toList();
        if (found.isEmpty()) {
            throw ApiException.notFound("no such connection");
        }
        return found;
    }

    private ApiResponse list(ApiRequest call) throws IOException {
        List<ConnectionReport> connections = visible(call);
        Map<String, SocketTraffic> sockets = socketsOf(connections);
        ClientJson json = new ClientJson(access);
        return ListResponses.of(call, connections, each -> each.info().name(), each -> json.connection(each, sockets));
    }

    private ApiResponse get(ApiRequest call) throws IOException {
        List<ConnectionReport> found = named(call);
        return ListResponses.one(call, new ClientJson(access).connection(found.get(0), socketsOf(found)));
    }

    /** A connection ends on the node that leads its vhost, so each such node is asked once. */
    private Map<String, SocketTraffic> socketsOf(List<ConnectionReport> connections) throws IOException {
        Map<String, SocketTraffic> sockets = new HashMap<>();
        Set<String> askedNodes = new HashSet<>();
        for (String vhost : vhostsOf(connections)) {
            if (askedNodes.add(access.nodeOf(vhost))) {
                sockets.putAll(access.broker().callLeader(vhost, new NodeMonitor.ReadSockets()));
            }
        }
        return sockets;
    }

    private static List<String> vhostsOf(List<ConnectionReport> connections) {
        return connections.stream().map(ConnectionReport::vhost).distinct().toList();
    }

    private ApiResponse close(ApiRequest call, List<ConnectionReport> connections) throws IOException {
        if (connections.stream()
                .anyMatch(each -> !each.user().equals(call.user().name()))) {
            ApiRole.ADMINISTRATOR.require(call.user());
        }
        String reason = call.request().headers().get("X-Reason", "Closed via management plugin");
        boolean byUser = call.path().containsKey("user");
        for (String vhost : vhostsOf(connections)) {
            access.existing(vhost)
                    .administer(new Request.CloseConnections(byUser, call.path(byUser ? "user" : "name"), reason));
        }
        return ApiResponse.NO_CONTENT;
    }

    private ApiResponse channels(ApiRequest call, List<ConnectionReport> connections) {
        return ListResponses.of(
                call, ClientChannel.allOf(connections), ClientChannel::name, new ClientJson(access)::channel);
    }

    private ApiResponse channel(ApiRequest call) throws IOException {
        ClientChannel found = ClientChannel.allOf(visible(call)).stream()
                .filter(each -> each.name().equals(call.path("name")))
                .findFirst()
                .orElseThrow(() -> ApiException.notFound("no such channel"));
        return ListResponses.one(call, new ClientJson(access).channelInDetail(found));
    }

    private ApiResponse consumers(ApiRequest call) throws IOException {
        List<ConnectionReport> connections = access.askEach(access.vhosts(call), new Request.ReportConnections());
        return ListResponses.of(call, new ClientJson(access).consumers(connections, any -> true));
    }
}
