package io.quayside.admin.api.server;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.access.Principal;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.report.Damage;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.amqp091.BasicPropertiesTable;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Health checks, which answer 200 or 503. The checks under {@code /health} need no login, and so give no details. */
public record HealthApi(VhostAccess access, ServerInfo server) {
    static final String CHECKS = "GET /api/health/checks/";

    public void addTo(ApiRoutes routes) {
        routes.add(
                "GET /health/live",
                ApiRole.ANYONE,
                call -> respond(unresponsiveVhost().map(vhost -> "a vhost has stopped answering")));
        routes.add(
                "GET /health/ready",
                ApiRole.ANYONE,
                call -> respond(notReady().map(why -> "the server is not serving")));
        for (String name :
                List.of("is-in-service", "metadata-store/initialized", "metadata-store/initialized/with-data")) {
            routes.add(CHECKS + name, ApiRole.MANAGEMENT, call -> respond(notReady()));
        }
        routes.add(
                CHECKS + "node-is-quorum-critical",
                ApiRole.MANAGEMENT,
                call -> respond(notReady().or(this::quorumCritical), failure -> failure.putArray("queues")));
        routes.add(
                CHECKS + "ready-to-serve-clients",
                ApiRole.MANAGEMENT,
                call -> respond(notReady().or(this::full)));
        routes.add(CHECKS + "below-node-connection-limit", ApiRole.MANAGEMENT, call -> respond(full()));
        routes.add(CHECKS + "reached-target-cluster-size", ApiRole.MANAGEMENT, call -> respond(missingNode()));
        for (String scope :
                List.of("all-vhosts", "all-vhosts/pattern/:pattern", "vhost/:vhost", "vhost/:vhost/pattern/:pattern")) {
            routes.add(
                    CHECKS + "quorum-queues-without-elected-leaders/" + scope,
                    ApiRole.MANAGEMENT,
                    call -> respond(leaderless(call)));
        }
        routes.add(
                "GET /health/whole",
                ApiRole.ANYONE,
                call -> respond(
                        notReady().or(this::catchingUp).map(why -> "the server is not serving, or not up to date")));
        routes.add(
                "GET /health/undamaged",
                ApiRole.ANYONE,
                call -> respond(access.broker().damage().stream().findFirst().map(damage -> "stored data is damaged")));
        routes.add(
                CHECKS + "virtual-hosts",
                ApiRole.MANAGEMENT,
                call -> respond(notReady().or(() -> damage(call))));
        routes.add("GET /api/healthchecks/node", ApiRole.MANAGEMENT, call -> respond(notReady()));
        routes.add(CHECKS + "alarms", ApiRole.MANAGEMENT, call -> alarms());
        routes.add(CHECKS + "local-alarms", ApiRole.MANAGEMENT, call -> alarms());
        routes.add("GET /api/aliveness-test/:vhost", ApiRole.MANAGEMENT, this::aliveness);
    }

    private Optional<LocalVhost> unresponsiveVhost() {
        return access.broker().isClosing()
                ? Optional.empty()
                : access.broker().localVhosts().stream()
                        .filter(vhost -> !vhost.isResponsive())
                        .findFirst();
    }

    /**
     * An alarm does not make the server unready: only consumers can end an alarm, so they must still be routed here.
     */
    private Optional<String> notReady() {
        return access.broker().isClosing()
                ? Optional.of("the server is shutting down")
                : unresponsiveVhost()
                        .map(vhost -> "vhost '" + vhost.name() + "' has stopped answering")
                        .or(this::noQuorum);
    }

    private Optional<ClusterAdmin.Status> cluster() {
        return access.broker().cluster().map(ClusterAdmin::status);
    }

    private Optional<String> noQuorum() {
        return cluster()
                .filter(status ->
                        status.groups().allMatch(group -> group.leader().isEmpty()))
                .map(status -> "the node reaches no quorum");
    }

    private Optional<String> quorumCritical() {
        return cluster()
                .filter(status -> status.groups().anyMatch(group -> group.needs(status.self())))
                .map(status -> "without this node there would be no quorum");
    }

    private Optional<String> catchingUp() {
        return cluster()
                .filter(status -> status.groups()
                        .anyMatch(group -> group.planned().contains(status.self())
                                && !group.current().contains(status.self())))
                .map(status -> "the node is catching up");
    }

    private Optional<String> damage(ApiRequest call) {
        return access.damage(call.login()).stream().map(Damage::text).reduce((one, other) -> one + "; " + other);
    }

    private Optional<String> full() {
        return server.connections().hasRoom() ? Optional.empty() : Optional.of("node connection limit is reached");
    }

    private Optional<String> missingNode() {
        return cluster().stream()
                .flatMap(status -> status.nodes().stream())
                .filter(node -> !node.reachable())
                .findFirst()
                .map(node -> "node " + node.name() + " does not answer");
    }

    /** A queue's leader is that of its vhost. Without a leader the queues cannot be listed, so no pattern narrows this. */
    private Optional<String> leaderless(ApiRequest call) {
        Set<String> vhosts = access.vhosts(call).stream().map(Vhost::name).collect(Collectors.toSet());
        return cluster().stream()
                .flatMap(ClusterAdmin.Status::leaderless)
                .filter(vhosts::contains)
                .findFirst()
                .map(vhost -> "vhost '" + vhost + "' has no leader");
    }

    private ApiResponse alarms() {
        List<Map.Entry<String, Alarm>> alarms = Stream.concat(
                        access.broker().vhosts().stream()
                                .flatMap(vhost -> Stream.ofNullable(vhost.alarm())
                                        .map(alarm -> Map.entry(access.nodeOf(vhost.name()), alarm))),
                        Stream.of(Map.entry(server.node(), Alarm.DISK))
                                .filter(disk -> access.broker().isShortOfSpace()))
                .distinct()
                .toList();
        return respond(alarms.stream().findFirst().map(first -> first.getValue().text()), failure -> {
            ArrayNode list = failure.putArray("alarms");
            alarms.forEach(alarm -> list.addObject()
                    .put("node", alarm.getKey())
                    .put("resource", alarm.getValue().name().toLowerCase(Locale.ROOT)));
        });
    }

    /** Passes a message through a temporary queue. */
    private ApiResponse aliveness(ApiRequest call) throws IOException {
        String queue = Resource.SERVER_NAMED_PREFIX + UUID.randomUUID();
        try (BlockingSession session = new BlockingSession(access.vhost(call), Principal.SERVER)) {
            session.ask(new Request.CreateTemporary(Resource.queue(queue)));
            Message probe = BasicPropertiesTable.head(Map.of())
                    .message(access.broker().clock().millis(), Route.toQueue(queue), new byte[0]);
            session.ask(new Request.Publish(probe));
            return respond(
                    session.ask(new Request.Get(queue, true)).deliveries().isEmpty()
                            ? Optional.of("the message did not arrive")
                            : Optional.empty());
        }
    }

    static ApiResponse respond(Optional<String> failure) {
        return respond(failure, json -> {});
    }

    /** @param details adds the fields by which clients tell one kind of failure from another */
    static ApiResponse respond(Optional<String> failure, Consumer<ObjectNode> details) {
        if (failure.isEmpty()) {
            return ApiResponse.json(ApiResponse.object().put("status", "ok"));
        }
        ObjectNode json = ApiResponse.object().put("status", "failed").put("reason", failure.get());
        details.accept(json);
        return ApiResponse.json(HttpResponseStatus.SERVICE_UNAVAILABLE, json);
    }
}
