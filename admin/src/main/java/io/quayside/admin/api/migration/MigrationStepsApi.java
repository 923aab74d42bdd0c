package io.quayside.admin.api.migration;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.api.node.NodeCaller;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.bridge.management.ManagementException;
import io.quayside.mapping.json.JsonFields;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Begins, shows and stops the steps of a migration. The node that is asked runs the step, and any node shows it. */
public record MigrationStepsApi(MigrationRunner runner, NodeCaller nodes) {
    private static final String RUNS = "/api/migration/runs";

    public void addTo(ApiRoutes routes) {
        for (MigrationStep step : MigrationStep.values()) {
            routes.add("POST /api/migration/" + step.label(), ApiRole.ADMINISTRATOR, call -> begin(step, call));
        }
        routes.add(
                "GET " + RUNS,
                ApiRole.ADMINISTRATOR,
                call -> ApiResponse.json(
                        latestRuns("").map(MigrationStepsApi::json).toList()));
        routes.add("GET " + RUNS + "/:id", ApiRole.ADMINISTRATOR, this::get);
        routes.add("DELETE " + RUNS + "/:id", ApiRole.ADMINISTRATOR, this::stop);
    }

    private ApiResponse begin(MigrationStep step, ApiRequest call) {
        MigrationTask task;
        try {
            task = MigrationTask.read(step, JsonFields.ofRequest(call.body()));
        } catch (ManagementException mistake) {
            throw ApiException.badRequest(String.valueOf(mistake.getMessage()));
        }
        latestRuns("").filter(MigrationRun::isRunning).findFirst().ifPresent(run -> {
            throw MigrationRunner.busyWith(run);
        });
        MigrationRun run = runner.begin(task, call);
        return ApiResponse.json(HttpResponseStatus.ACCEPTED, json(run)).with("Location", RUNS + "/" + run.id());
    }

    private ApiResponse get(ApiRequest call) {
        String id = call.path("id");
        return ApiResponse.json(json(latestRuns(id)
                .filter(run -> run.id().equals(id))
                .findFirst()
                .orElseThrow(MigrationStepsApi::unknownRun)));
    }

    private ApiResponse stop(ApiRequest call) {
        MigrationRunner.StopRun stop = new MigrationRunner.StopRun(call.path("id"));
        if (nodes.names().noneMatch(node -> nodes.ask(node, stop).orElse(false))) {
            throw unknownRun();
        }
        return ApiResponse.NO_CONTENT;
    }

    private static ApiException unknownRun() {
        return ApiException.notFound(
                "no such run: its node has run a later step, has restarted, or does not answer. Run the step again");
    }

    /** The latest run of each node that answers. A run that is going on comes first, and then the newest. */
    private Stream<MigrationRun> latestRuns(String idForReport) {
        return nodes.names()
                .flatMap(node ->
                        nodes.ask(node, new MigrationRunner.ReadLatestRun(idForReport)).orElse(List.of()).stream())
                .sorted(Comparator.comparing(MigrationRun::isRunning)
                        .thenComparingLong(MigrationRun::startedAt)
                        .reversed());
    }

    private static ObjectNode json(MigrationRun run) {
        MigrationRun.Outcome outcome = run.outcome();
        ObjectNode json = ApiResponse.object()
                .put("id", run.id())
                .put("node", run.node())
                .put("step", run.step().label())
                .put("user", run.user())
                .put("started_at", Instant.ofEpochMilli(run.startedAt()).toString())
                .putRawValue("settings", new RawValue(run.settingsJson()))
                .put("state", outcome.state().name().toLowerCase(Locale.ROOT))
                .put("moved", outcome.movedMessages())
                .put("total", outcome.totalMessages());
        if (!outcome.error().isEmpty()) {
            json.put("error", outcome.error());
        }
        return outcome.reportJson().isEmpty() ? json : json.putRawValue("report", new RawValue(outcome.reportJson()));
    }
}
