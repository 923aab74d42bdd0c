package io.quayside.admin.api.messages;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.RedriveTask;
import io.quayside.core.api.Request;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * Moves dead letters back to the queues that they died in, or to one queue. SQS's StartMessageMoveTask starts the same
 * tasks.
 */
public record RedriveApi(VhostAccess access) {
    private static final String TASKS = " /api/queues/:vhost/:name/redrives";

    public void addTo(ApiRoutes routes) {
        routes.add("POST" + TASKS, ApiRole.MANAGEMENT, this::start);
        routes.add(
                "GET" + TASKS,
                ApiRole.MANAGEMENT,
                call -> ListResponses.of(call, tasks(call).stream().map(RedriveApi::json)));
        routes.add("DELETE" + TASKS + "/:id", ApiRole.MANAGEMENT, this::cancel);
    }

    private List<RedriveTask> tasks(ApiRequest call) throws IOException {
        return access.ask(call, new Request.ListRedrives(call.path("name")));
    }

    private ApiResponse start(ApiRequest call) throws IOException {
        JsonFields body = JsonFields.ofRequest(call.body());
        long perSecond = body.number("per_second", 0);
        if (perSecond < 0 || perSecond > 1_000_000) {
            throw ApiException.badRequest("per_second must be from 0, for no limit, to 1000000");
        }
        return ApiResponse.json(
                HttpResponseStatus.CREATED,
                json(access.ask(
                        call, new Request.StartRedrive(call.path("name"), body.key("destination"), (int) perSecond))));
    }

    private ApiResponse cancel(ApiRequest call) throws IOException {
        Supplier<ApiException> missing = () -> ApiException.notFound("no such task is running");
        RedriveTask task = tasks(call).stream()
                .filter(each -> each.id().toString().equals(call.path("id")))
                .findFirst()
                .orElseThrow(missing);
        return ApiResponse.json(json(access.ask(call, new Request.CancelRedrive(call.path("name"), task.id()))
                .orElseThrow(missing)));
    }

    private static ObjectNode json(RedriveTask task) {
        String failure = switch (task.status()) {
            case NO_DESTINATION ->
                task.destination().isEmpty()
                        ? "the messages that are left died in a queue that no longer exists, and so need a destination"
                        : "the destination no longer exists";
            case NO_ORIGIN -> "the messages that are left are no dead letters, and so need a destination";
            case TOO_LARGE -> "the next message is larger than its destination's max-length-bytes";
            case DAMAGED -> "the queue is damaged";
            case RUNNING, COMPLETED, CANCELLED -> null;
        };
        String wait = task.fullQueue().isEmpty() ? null : "waiting for room in the queue '" + task.fullQueue() + "'";
        return ApiResponse.object()
                .put("id", task.id().toString())
                .put("destination", task.destination())
                .put("started_at", task.startedAt())
                .put("to_move", task.toMove())
                .put("moved", task.moved())
                .put("status", failure != null ? "failed" : task.status().name().toLowerCase(Locale.ROOT))
                .put("reason", failure != null ? failure : wait);
    }
}
