package io.quayside.admin.api.messages;

import static io.quayside.admin.http.ApiRoutes.Flag.LARGE_BODY;
import static io.quayside.admin.http.ApiRoutes.Flag.UNAUDITED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.api.PathNames;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.PublishReport;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.report.RouteStep;
import io.quayside.mapping.amqp091.BasicPropertiesTable;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Publishes a message, or explains where it would be routed. */
public record PublishingApi(VhostAccess access) {
    public void addTo(ApiRoutes routes) {
        routes.add(
                "POST /api/exchanges/:vhost/:name/publish", ApiRole.MANAGEMENT, this::publish, LARGE_BODY, UNAUDITED);
        routes.add("POST /api/exchanges/:vhost/:name/route", ApiRole.MANAGEMENT, this::explain, LARGE_BODY, UNAUDITED);
    }

    private ApiResponse publish(ApiRequest call) throws IOException {
        Alarm alarm = access.vhost(call).alarm();
        if (alarm != null) {
            throw ApiException.unavailable("the server is " + alarm.text());
        }
        Request.Publish publish = new Request.Publish(message(call));
        access.broker().tenants().tryPublish(call.user().name(), 1).ifPresent(why -> {
            throw new ApiException(HttpResponseStatus.TOO_MANY_REQUESTS, "too_many_requests", why);
        });
        if (call.flag("report")) {
            PublishReport report = access.ask(call, new Request.PublishAndReport(publish.message()));
            return ApiResponse.json(Map.of(
                    "taken",
                    report.taken(),
                    "full",
                    report.full(),
                    "duplicate",
                    report.duplicate(),
                    "delayed_by_exchange",
                    report.isDelayedByExchange()));
        }
        PublishOutcome outcome = access.ask(call, publish).outcome();
        if (outcome == PublishOutcome.QUEUE_FULL) {
            throw ApiException.badRequest("Unable to publish message. Check queue limits.");
        }
        return ApiResponse.json(Map.of("routed", outcome != PublishOutcome.UNROUTABLE));
    }

    private ApiResponse explain(ApiRequest call) throws IOException {
        List<RouteStep> steps = access.vhost(call).administer(new Request.ExplainRoute(message(call)));
        return ApiResponse.json(Map.of(
                "queues",
                        steps.stream()
                                .filter(step ->
                                        step.taken() && step.destination().isQueue())
                                .map(step -> step.destination().name())
                                .distinct()
                                .toList(),
                "steps", steps.stream().map(PublishingApi::json).iterator()));
    }

    private Message message(ApiRequest call) {
        JsonFields body = JsonFields.ofRequest(call.body());
        return message(call, body, new Route(PathNames.exchange(call.path("name")), body.key("routing_key")));
    }

    /** Reads a message's properties and payload. */
    Message message(ApiRequest call, JsonFields body, Route route) {
        ContentHeader head = BasicPropertiesTable.head(body.table("properties"));
        head.userId().filter(claimed -> !call.login().mayClaim(claimed)).ifPresent(claimed -> {
            throw ApiException.badRequest("user_id property set to '" + claimed + "' but authenticated user was '"
                    + call.user().name() + "'");
        });
        return head.message(access.broker().clock().millis(), route, payload(body));
    }

    private static byte[] payload(JsonFields body) {
        String payload = body.text("payload");
        try {
            return switch (body.optionalText("payload_encoding").orElse("string")) {
                case "string" -> payload.getBytes(UTF_8);
                case "base64" -> Base64.getDecoder().decode(payload.replaceAll("\\s", ""));
                default -> throw ApiException.badRequest("payload_encoding must be string or base64");
            };
        } catch (IllegalArgumentException e) {
            throw ApiException.badRequest("the payload is not base64");
        }
    }

    private static ObjectNode json(RouteStep step) {
        return ApiResponse.object()
                .put("source", step.exchange())
                .put("way", step.way().name().toLowerCase(Locale.ROOT))
                .put("destination", step.destination().name())
                .put("destination_type", step.destination().isQueue() ? "queue" : "exchange")
                .put("routing_key", step.key())
                .put("taken", step.taken())
                .put("why", step.why());
    }
}
