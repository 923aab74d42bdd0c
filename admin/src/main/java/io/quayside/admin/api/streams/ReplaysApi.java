package io.quayside.admin.api.streams;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.api.Request;
import io.quayside.core.message.Value;
import io.quayside.core.selector.Selector;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.StreamOffset;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** Starts, lists and cancels replays. SNS's ReplayPolicy starts the same tasks. */
public record ReplaysApi(VhostAccess access) {
    private static final String REPLAYS = " /api/replays/:vhost";
    private static final int MAX_PER_SECOND = 1_000_000;

    public void addTo(ApiRoutes routes) {
        routes.add("POST" + REPLAYS, ApiRole.MANAGEMENT, this::start);
        routes.add(
                "GET" + REPLAYS,
                ApiRole.MANAGEMENT,
                call -> ListResponses.of(call, tasks(call).stream().map(ReplaysApi::json)));
        routes.add("DELETE" + REPLAYS + "/:id", ApiRole.MANAGEMENT, this::cancel);
    }

    private List<ReplayTask> tasks(ApiRequest call) throws IOException {
        return access.ask(call, new Request.ListReplays());
    }

    private ApiResponse start(ApiRequest call) throws IOException {
        JsonFields body = JsonFields.ofRequest(call.body());
        if (body.has("exchange") == body.has("stream")) {
            throw ApiException.badRequest("a replay needs either 'exchange' or 'stream'");
        }
        ReplayOrder order = new ReplayOrder(
                body.has("stream") ? Resource.queue(body.name("stream")) : Resource.exchange(body.name("exchange")),
                body.name("destination"),
                body.flag("all", false) ? ReplayOrder.Scope.ALL : ReplayOrder.Scope.ROUTED,
                time("since", body.text("since")),
                stated(body, "until").map(text -> time("until", text)).orElse(ReplayOrder.NO_END),
                stated(body, "selector").map(Selector::new).orElse(null),
                body.number("per_second", 0, 0, MAX_PER_SECOND),
                "");
        body.refuseUnread();
        return ApiResponse.json(HttpResponseStatus.CREATED, json(access.ask(call, new Request.StartReplay(order))));
    }

    private static Optional<String> stated(JsonFields body, String name) {
        return body.optionalText(name).filter(text -> !text.isBlank());
    }

    private long time(String name, String text) {
        StreamOffset place = StreamOffset.parse(Value.of(text)).orElse(StreamOffset.NEXT);
        return switch (place.kind()) {
            case TIME -> place.value();
            case AGE -> Math.max(0, access.broker().clock().millis() - place.value());
            case OFFSET -> 0;
            case NEXT, LAST ->
                throw ApiException.badRequest("'" + name
                        + "' must be a time such as 2027-01-31T22:00:00Z, an age such as 12h or 7D, or first, not '"
                        + text
                        + "'");
        };
    }

    private ApiResponse cancel(ApiRequest call) throws IOException {
        Supplier<ApiException> missing = () -> ApiException.notFound("no such replay is running");
        ReplayTask task = tasks(call).stream()
                .filter(each -> each.id().toString().equals(call.path("id")))
                .findFirst()
                .orElseThrow(missing);
        return ApiResponse.json(
                json(access.ask(call, new Request.CancelReplay(task.id())).orElseThrow(missing)));
    }

    private static ObjectNode json(ReplayTask task) {
        ReplayOrder order = task.order();
        ReplayTask.Progress progress = task.progress();
        Selector selector = order.selector();
        String failure = switch (task.status()) {
            case NO_SOURCE -> "its archive or stream has been deleted";
            case NO_DESTINATION -> "its destination has been deleted";
            case TOO_LARGE -> "the next message is larger than the destination's max-length-bytes";
            case DAMAGED -> "its archive or stream is damaged";
            case RUNNING, COMPLETED, CANCELLED -> null;
        };
        return ApiResponse.object()
                .put("id", task.id().toString())
                .put(
                        order.source().isQueue() ? "stream" : "exchange",
                        order.source().name())
                .put("destination", order.destination())
                .put("scope", order.scope().name().toLowerCase(Locale.ROOT))
                .put("since", order.since())
                .put("until", order.until() == ReplayOrder.NO_END ? null : order.until())
                .put("selector", selector == null ? null : selector.text())
                .put("per_second", order.perSecond())
                .put("started_at", task.startedAt())
                .put("reached_at", progress.reachedAt() == 0 ? null : progress.reachedAt())
                .put("replayed", progress.replayed())
                .put("missed", progress.missed())
                .put("left", task.isRunning() ? Math.max(0, task.endOffset() - progress.nextOffset()) : 0)
                .put("status", failure != null ? "failed" : task.status().name().toLowerCase(Locale.ROOT))
                .put("reason", failure);
    }
}
