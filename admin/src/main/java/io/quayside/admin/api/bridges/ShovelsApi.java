package io.quayside.admin.api.bridges;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.bridge.BridgeStatus;
import io.quayside.bridge.Bridges;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.bridge.spec.Shovel;
import io.quayside.core.api.Vhost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The state of the bridges that were defined as shovels, as RabbitMQ's shovel plugin shows it. */
public record ShovelsApi(VhostAccess access, Bridges bridges) {
    private static final List<String> END_SETTINGS =
            List.of("uri", "protocol", "queue", "exchange", "exchange-key", "address");

    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/shovels", ApiRole.MONITORING, this::list);
        routes.add("GET /api/shovels/:vhost", ApiRole.MONITORING, this::list);
        routes.add("DELETE /api/shovels/vhost/:vhost/:name/restart", ApiRole.ADMINISTRATOR, this::restart);
    }

    private ApiResponse list(ApiRequest call) throws IOException {
        Map<BridgeSpec.Id, Shovel> shovels = bridges.specs().stream()
                .flatMap(spec -> Shovel.of(spec).stream())
                .collect(Collectors.toMap(Shovel::id, shovel -> shovel));
        List<ObjectNode> all = new ArrayList<>();
        for (Vhost vhost : access.namedOrAll(call)) {
            if (shovels.keySet().stream().anyMatch(id -> id.vhost().equals(vhost.name()))) {
                for (BridgeStatus status : bridges.statusesIn(vhost.name())) {
                    Optional.ofNullable(shovels.get(status.id())).ifPresent(shovel -> all.add(json(shovel, status)));
                }
            }
        }
        return ListResponses.of(call, all.stream());
    }

    /** The shovel that the path names. A bridge of that name counts only if it is a shovel. */
    public BridgeSpec.Id existing(ApiRequest call) {
        BridgeSpec.Id id = new BridgeSpec.Id(access.vhost(call).name(), call.path("name"));
        if (bridges.specs().stream()
                .noneMatch(spec -> spec.id().equals(id) && Shovel.of(spec).isPresent())) {
            throw ApiException.notFound("no shovel '" + id.name() + "' in vhost '" + id.vhost() + "'");
        }
        return id;
    }

    private ApiResponse restart(ApiRequest call) throws IOException {
        BridgeSpec.Id id = existing(call);
        bridges.setPaused(id, true);
        bridges.setPaused(id, false);
        return ApiResponse.NO_CONTENT;
    }

    private ObjectNode json(Shovel shovel, BridgeStatus status) {
        ObjectNode json = ApiResponse.object()
                .put("name", status.id().name())
                .put("vhost", status.id().vhost())
                .put("node", access.nodeOf(status.id().vhost()))
                .put("type", "dynamic")
                .put("forwarded", status.stats().moved());
        switch (status.state()) {
            case STARTING -> json.put("state", "starting").put("blocked_status", "running");
            case RUNNING -> json.put("state", "running").put("blocked_status", "running");
            case PAUSED -> json.put("state", "terminated").put("reason", "paused");
            case RETRYING, HALTED ->
                json.put("state", "terminated").put("reason", status.stats().lastError());
        }
        ObjectNode value = shovel.valueWithoutLogins();
        for (String end : List.of("src", "dest")) {
            json.put(end + "_protocol", "amqp091");
            for (String setting : END_SETTINGS) {
                JsonNode stated = value.path(end + "-" + setting);
                if (stated.isTextual() || stated.isArray()) {
                    json.set(end + "_" + setting.replace('-', '_'), stated.isArray() ? stated.get(0) : stated);
                }
            }
        }
        return json;
    }
}
