package io.quayside.admin.api.topology;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.Request;
import io.quayside.core.report.DrainObstacle;
import java.util.Locale;

/** Answers why a queue is not draining. */
public record DiagnosisApi(VhostAccess access) {
    public void addTo(ApiRoutes routes) {
        routes.add(
                "GET /api/queues/:vhost/:name/diagnosis",
                ApiRole.MANAGEMENT,
                call -> ApiResponse.json(
                        access.vhost(call).administer(new Request.DiagnoseQueue(call.path("name"))).stream()
                                .map(DiagnosisApi::json)
                                .toList()));
    }

    private static ObjectNode json(DrainObstacle obstacle) {
        return ApiResponse.object()
                .put("cause", obstacle.kind().name().toLowerCase(Locale.ROOT))
                .put("count", obstacle.count())
                .put("text", text(obstacle))
                .put("connection", obstacle.example());
    }

    private static String text(DrainObstacle obstacle) {
        boolean isOne = obstacle.count() == 1;
        String messages = isOne ? "One message is" : String.format(Locale.ROOT, "%,d messages are", obstacle.count());
        String consumers = isOne ? "One consumer has" : obstacle.count() + " consumers have";
        return switch (obstacle.kind()) {
            case DAMAGED -> "The queue is out of service, because its stored data is damaged.";
            case PAUSED -> "The queue is paused. It delivers nothing until it is resumed.";
            case ALARM ->
                "The server is " + obstacle.detail()
                        + ". A consumer that also publishes on its connection waits, with its acknowledgements.";
            case NO_CONSUMER -> "No consumer is attached, and no client has polled in the last 30 s.";
            case GROUPS_HELD ->
                messages + " in FIFO groups that wait for an earlier message, which is leased or delayed.";
            case PREFETCH_FULL ->
                consumers + " a full prefetch of " + obstacle.detail()
                        + ". More is delivered only after an acknowledgement.";
            case NO_CREDIT ->
                consumers + " granted no credit. The application is busy, or has not started its connection.";
            case NOT_READING -> consumers + " not read what was already sent. The client or its network is slow.";
            case NO_MEMORY -> consumers + " to wait for memory, which unacknowledged or unsent messages have taken.";
            case SELECTOR_MATCHES_NOTHING ->
                consumers + " the selector " + obstacle.detail() + ", which matches no ready message.";
            case MESSAGES_SKIPPED ->
                consumers + " passed over every ready message, as declined or as part of another consumer's group.";
            case STANDING_BY -> consumers + " to stand by, because the queue serves a single active consumer.";
            case DELAYED -> messages + " delayed, and not yet due.";
            case UNACKNOWLEDGED -> messages + " delivered, and not yet acknowledged.";
            case IN_PREPARED_BRANCH -> messages + " held by a prepared XA transaction.";
            case DEAD_LETTERS_WAITING ->
                messages + " dead, and waiting for a dead-letter target that is full or missing.";
        };
    }
}
