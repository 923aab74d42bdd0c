package io.quayside.admin.api.node;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The nodes, starting with the one that is asked. A node that does not answer is listed as not running. */
public record NodesApi(Broker broker, ServerInfo server) {

    /** The plugins whose work is built in. */
    private static final List<String> PLUGINS = List.of(
            "rabbitmq_consistent_hash_exchange",
            "rabbitmq_delayed_message_exchange",
            "rabbitmq_management",
            "rabbitmq_prometheus",
            "rabbitmq_shovel",
            "rabbitmq_shovel_management");

    /** Erlang's default limit on processes. Alerts divide the number in use, here that of threads, by it. */
    private static final int PROCESS_LIMIT = 1 << 20;

    public void addTo(ApiRoutes routes) {
        routes.add(
                "GET /api/nodes",
                ApiRole.MONITORING,
                call -> ListResponses.of(call, nodes().names().map(this::json)));
        routes.add("GET /api/nodes/:node", ApiRole.MONITORING, this::get);
        routes.add("GET /api/nodes/:node/memory", ApiRole.MONITORING, call -> memory(call, NodeMemory::inBytes));
        routes.add(
                "GET /api/nodes/:node/memory/relative",
                ApiRole.MONITORING,
                call -> memory(call, NodeMemory::inPercent));
    }

    private NodeCaller nodes() {
        return new NodeCaller(broker, server);
    }

    private String existing(ApiRequest call) {
        return nodes().names()
                .filter(call.path("node")::equals)
                .findFirst()
                .orElseThrow(() -> ApiException.notFound("there is no node " + call.path("node")));
    }

    private ApiResponse get(ApiRequest call) {
        String name = existing(call);
        ObjectNode node = json(name);
        if (call.flag("memory")) {
            node.set("memory", memoryOf(name, NodeMemory::inBytes));
        }
        return ListResponses.one(call, node);
    }

    private ApiResponse memory(ApiRequest call, Function<NodeMemory, JsonNode> format) {
        return ApiResponse.json(Map.of("memory", memoryOf(existing(call), format)));
    }

    private JsonNode memoryOf(String node, Function<NodeMemory, JsonNode> format) {
        return nodes().ask(node, new NodeMonitor.ReadMemory()).map(format).orElse(TextNode.valueOf("not_available"));
    }

    private ObjectNode json(String name) {
        Optional<NodeFigures> figures = nodes().ask(name, new NodeMonitor.ReadFigures());
        ObjectNode json = ApiResponse.object()
                .put("name", name)
                .put("type", "disc")
                .put("running", figures.isPresent())
                .put("being_drained", false);
        return figures.isPresent()
                ? json.<ObjectNode>setAll(measured(figures.get())).setAll(fixed())
                : json;
    }

    private static ObjectNode measured(NodeFigures node) {
        ObjectNode json = CommonJson.churn(node::count)
                .put("os_pid", Long.toString(node.pid()))
                .put("uptime", node.uptimeMillis())
                .put("processors", node.processors())
                .put("mem_limit", node.heapBytes().limit())
                .put("mem_alarm", node.hasMemoryAlarm())
                .put("fd_total", node.files().limit())
                .put("sockets_total", node.sockets().limit())
                .put("disk_free_limit", node.reservedDiskBytes())
                .put("disk_free_alarm", node.hasDiskAlarm());
        CommonJson.put(json, "mem_used", node.heapBytes().used());
        CommonJson.put(json, "fd_used", node.files().used());
        CommonJson.put(json, "sockets_used", node.sockets().used());
        CommonJson.put(json, "proc_used", node.threads());
        CommonJson.put(json, "gc_num", node.garbageCollections());
        node.freeDiskBytes().ifPresent(free -> CommonJson.put(json, "disk_free", free));
        return json;
    }

    /** The fields that are the same on every node. */
    private static ObjectNode fixed() {
        ObjectNode json = ApiResponse.object()
                .put("rates_mode", "basic")
                .put("rabbitmq_version", ServerInfo.RABBITMQ_VERSION)
                .put("erlang_version", ServerInfo.ERLANG_VERSION)
                .put("mem_calculation_strategy", "allocated")
                .put("run_queue", 0)
                .put("proc_total", PROCESS_LIMIT);
        json.set("enabled_plugins", CommonJson.texts(PLUGINS.stream()));
        json.set("exchange_types", CommonJson.exchangeTypes());
        json.putArray("applications")
                .addObject()
                .put("name", "rabbit")
                .put("description", "Quayside")
                .put("version", ServerInfo.RABBITMQ_VERSION);
        json.putArray("partitions");
        json.putArray("cluster_links");
        return json;
    }
}
