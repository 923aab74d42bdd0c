package io.quayside.admin.api.bridges;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.bridge.BridgeStatus;
import io.quayside.bridge.Bridges;
import io.quayside.bridge.migration.MigrationProgress;
import io.quayside.bridge.pump.BridgeStats;
import io.quayside.bridge.spec.BridgeJson;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.api.Vhost;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Bridges. A bridge acts with every permission, so only administrators may change one. */
public record BridgesApi(VhostAccess access, Bridges bridges) {
    private static final String ONE = " /api/bridges/:vhost/:name";

    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/bridges", ApiRole.MONITORING, this::list);
        routes.add("GET /api/bridges/:vhost", ApiRole.MONITORING, this::list);
        routes.add("GET" + ONE, ApiRole.MONITORING, this::get);
        routes.add("PUT" + ONE, ApiRole.ADMINISTRATOR, this::put);
        routes.add(
                "GET" + ONE + "/definition", ApiRole.ADMINISTRATOR, this::definition, ApiRoutes.Flag.EXPORTS_SECRETS);
        routes.add("DELETE" + ONE, ApiRole.ADMINISTRATOR, this::delete);
        routes.add("POST" + ONE + "/pause", ApiRole.ADMINISTRATOR, call -> setPaused(call, true));
        routes.add("POST" + ONE + "/resume", ApiRole.ADMINISTRATOR, call -> setPaused(call, false));
    }

    private BridgeSpec.Id id(ApiRequest call) {
        return new BridgeSpec.Id(access.existing(call.path("vhost")).name(), call.path("name"));
    }

    private ApiResponse put(ApiRequest call) throws IOException {
        call.requirePrecondition(stored(call).isPresent(), "the " + id(call));
        return ApiResponse.stored(bridges.put(BridgeJson.read(id(call), JsonFields.ofRequest(call.body()))));
    }

    private ApiResponse definition(ApiRequest call) {
        return ApiResponse.json(stored(call)
                .orElseThrow(() -> ApiException.notFound("no " + id(call)))
                .json());
    }

    private Optional<BridgeSpec> stored(ApiRequest call) {
        BridgeSpec.Id id = id(call);
        return bridges.specs().stream().filter(spec -> spec.id().equals(id)).findFirst();
    }

    private ApiResponse list(ApiRequest call) throws IOException {
        List<BridgeStatus> all = new ArrayList<>();
        for (Vhost vhost : access.namedOrAll(call)) {
            all.addAll(bridges.statusesIn(vhost.name()));
        }
        return ListResponses.of(call, all.stream().map(BridgesApi::json));
    }

    private ApiResponse get(ApiRequest call) throws IOException {
        BridgeSpec.Id id = id(call);
        BridgeStatus status = bridges.statusesIn(id.vhost()).stream()
                .filter(each -> each.id().equals(id))
                .findFirst()
                .orElseThrow(() -> ApiException.notFound("no " + id));
        ObjectNode json = json(status);
        MigrationProgress progress = status.progress();
        if (progress != null) {
            json.put("round", progress.round())
                    .set(
                            "shared_queues",
                            CommonJson.texts(progress.queues().stream()
                                    .filter(queue -> queue.home() == MigrationProgress.Home.BOTH)
                                    .map(MigrationProgress.QueueProgress::queue)));
            json.set("not_followed", CommonJson.texts(progress.unfollowed().stream()));
            progress.queues().stream().map(BridgesApi::json).forEach(json.putArray("queues")::add);
        }
        return ListResponses.one(call, json);
    }

    private ApiResponse delete(ApiRequest call) throws IOException {
        bridges.delete(id(call), call.flag("force"));
        return ApiResponse.NO_CONTENT;
    }

    private ApiResponse setPaused(ApiRequest call, boolean paused) throws IOException {
        bridges.setPaused(id(call), paused);
        return ApiResponse.NO_CONTENT;
    }

    private static ObjectNode json(BridgeStatus status) {
        BridgeStats.Snapshot reading = status.stats();
        ObjectNode json = ApiResponse.object()
                .put("name", status.id().name())
                .put("vhost", status.id().vhost())
                .put("kind", status.kind())
                .put("from", status.from())
                .put("to", status.to())
                .put("state", status.state().name().toLowerCase(Locale.ROOT))
                .put("backlog", ifKnown(status.backlog()))
                .put("moved", reading.moved())
                .put("repeated", reading.repeated())
                .put("skipped", reading.skipped())
                .put("parked", reading.parked())
                .put("park", status.parkingQueue());
        Optional.ofNullable(status.phase())
                .ifPresent(phase -> json.put("phase", phase.name().toLowerCase(Locale.ROOT)));
        return reading.lastError().isEmpty()
                ? json
                : json.put("last_error", reading.lastError()).put("last_error_at", reading.lastErrorAt());
    }

    private static ObjectNode json(MigrationProgress.QueueProgress queue) {
        return ApiResponse.object()
                .put("name", queue.queue())
                .put("home", queue.home().name().toLowerCase(Locale.ROOT))
                .put("consumers_here", queue.here().consumers())
                .put("consumers_there", ifKnown(queue.there().consumers()))
                .put("found_here", queue.here().found())
                .put("found_there", ifKnown(queue.there().found()))
                .put("ready_here", queue.here().ready())
                .put("ready_there", ifKnown(queue.there().ready()))
                .put("moved_in", queue.crossed().in())
                .put("moved_out", queue.crossed().out())
                .put("repeated", queue.crossed().repeated())
                .put("parked", queue.crossed().parked())
                .put("moving", queue.isMoving())
                .put("consumes_there", queue.consumesThere())
                .put("awaits_expiry", queue.awaitsExpiry());
    }

    private static @Nullable Long ifKnown(long count) {
        return count < 0 ? null : count;
    }
}
