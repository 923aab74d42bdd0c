package io.quayside.admin.api.server;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.node.SampleWriter;
import io.quayside.admin.definitions.GlobalParameters;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.report.Damage;
import io.quayside.core.report.DepthRates;
import io.quayside.core.report.EventCounts;
import io.quayside.core.report.Figure;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.VhostReport;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.Protocols;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The overview of the server, with the totals of the vhosts that the user may see. */
public record OverviewApi(VhostAccess access, ServerInfo server, SampleWriter samples) {
    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/overview", ApiRole.MANAGEMENT, this::overview);
    }

    private ApiResponse overview(ApiRequest call) throws IOException {
        List<VhostReport> vhosts = new ArrayList<>();
        for (Vhost vhost : access.monitorable(call.login())) {
            if (call.query("vhost").map(vhost.name()::equals).orElse(true)) {
                vhosts.add(vhost.administer(new Request.ReportVhost()));
            }
        }
        ObjectNode overview = identity().setAll(totals(vhosts));
        samples.addTo(
                overview.withObjectProperty("queue_totals"),
                overview.withObjectProperty("message_stats"),
                call,
                vhosts.stream().map(VhostReport::name).toList(),
                null);
        ArrayNode protocols = overview.putArray("protocols");
        Protocols.ALL.forEach(protocol -> protocols.add(protocol(protocol, vhosts)));
        overview.set(
                "alarms",
                CommonJson.texts(access.broker().vhosts().stream()
                        .flatMap(vhost -> Stream.ofNullable(vhost.alarm()))
                        .distinct()
                        .map(Alarm::text)));
        overview.set(
                "damage",
                CommonJson.texts(access.damageOnAllNodes(call.login()).stream().map(Damage::text)));
        List<ServerInfo.ListenerPort> ports =
                call.user().isMonitor() ? server.ports().get() : List.of();
        ports.stream().map(this::listener).forEach(overview.putArray("listeners")::add);
        ports.stream()
                .filter(port -> port.protocol().startsWith("http"))
                .map(this::context)
                .forEach(overview.putArray("contexts")::add);
        return ListResponses.one(call, overview);
    }

    private ObjectNode identity() {
        GlobalParameters parameters = new GlobalParameters(access.broker());

        ObjectNode json = ApiResponse.object()
                .put("management_version", ServerInfo.RABBITMQ_VERSION)
                .put("rabbitmq_version", ServerInfo.RABBITMQ_VERSION)
                .put("product_name", "RabbitMQ")
                .put("product_version", ServerInfo.RABBITMQ_VERSION)
                .put("erlang_version", ServerInfo.ERLANG_VERSION)
                .put("erlang_full_version", "No Erlang: Quayside " + server.version())
                .put("quayside_version", server.version())
                .put("aws_region", server.awsRegion())
                .put("aws_public_url", Objects.toString(server.awsPublicUrl(), null))
                .put("encryption_key_id", access.broker().encryptionKeyId().orElse(null))
                .put("cluster_name", parameters.clusterName())
                .put("node", server.node())
                .put("rates_mode", "basic")
                .put("disable_stats", false)
                .put("enable_queue_totals", true)
                .put("default_queue_type", QueueSetting.CLASSIC)
                .put("is_op_policy_updating_enabled", true)
                .put("require_definition_json_extension", false)
                .put("statistics_db_event_queue", 0);
        json.set("cluster_tags", parameters.clusterTags());
        json.putObject("node_tags");
        return json.set("exchange_types", CommonJson.exchangeTypes());
    }

    private static ObjectNode totals(List<VhostReport> vhosts) {
        ObjectNode json = ApiResponse.object();
        json.set("message_stats", stats(vhosts, VhostReport::allFlows));
        json.set(
                "churn_rates",
                CommonJson.churn(event -> vhosts.stream()
                        .map(vhost -> vhost.events().getOrDefault(event, Figure.ZERO))
                        .reduce(Figure.ZERO, Figure::plus)));
        json.set(
                "queue_totals",
                CommonJson.messageCounts(
                        sum(vhosts, VhostReport::ready),
                        sum(vhosts, VhostReport::leased),
                        sum(vhosts, VhostReport::delayed),
                        vhosts.stream().map(VhostReport::depthRates).reduce(DepthRates.NONE, DepthRates::plus)));
        json.putObject("object_totals")
                .put("connections", sum(vhosts, VhostReport::connections))
                .put("channels", sum(vhosts, VhostReport::channels))
                .put("consumers", sum(vhosts, VhostReport::consumers))
                .put("exchanges", sum(vhosts, VhostReport::exchanges))
                .put("queues", sum(vhosts, VhostReport::queues));
        return json;
    }

    private ObjectNode listener(ServerInfo.ListenerPort port) {
        return ApiResponse.object()
                .put("node", server.node())
                .put("protocol", port.protocol())
                .put("ip_address", port.address().getAddress().getHostAddress())
                .put("port", port.address().getPort())
                .put("tls", port.protocol().equals("https") || port.protocol().endsWith("/ssl"));
    }

    /** RabbitMQ gives this port as a string. */
    private ObjectNode context(ServerInfo.ListenerPort port) {
        return ApiResponse.object()
                .put("node", server.node())
                .put("description", "RabbitMQ Management")
                .put("path", "/")
                .put("ip", port.address().getAddress().getHostAddress())
                .put("port", Integer.toString(port.address().getPort()));
    }

    private static ObjectNode protocol(Protocol protocol, List<VhostReport> vhosts) {
        return ApiResponse.object()
                .put("name", protocol.label())
                .put("connections", sum(vhosts, vhost -> vhost.of(protocol).connections()))
                .set("message_stats", stats(vhosts, vhost -> vhost.of(protocol).counts()));
    }

    private static ObjectNode stats(List<VhostReport> vhosts, Function<VhostReport, EventCounts> counts) {
        return CommonJson.clientStats(vhosts.stream().map(counts).reduce(EventCounts.NONE, EventCounts::plus));
    }

    private static long sum(List<VhostReport> vhosts, ToLongFunction<VhostReport> count) {
        return vhosts.stream().mapToLong(count).sum();
    }
}
