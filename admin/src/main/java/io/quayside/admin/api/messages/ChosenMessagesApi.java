package io.quayside.admin.api.messages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.MessageHandle;
import io.quayside.core.api.RemovalOutcome;
import io.quayside.core.api.Request;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes, moves, or edits and resends the messages that a caller names by their handles. */
public record ChosenMessagesApi(VhostAccess access) {
    private static final String MESSAGES = "POST /api/queues/:vhost/:name/messages/";
    private static final int MAX_HANDLES = 1000;

    public void addTo(ApiRoutes routes) {
        routes.add(MESSAGES + "delete", ApiRole.MANAGEMENT, this::delete);
        routes.add(MESSAGES + "move", ApiRole.MANAGEMENT, this::move);
        routes.add(MESSAGES + "resend", ApiRole.MANAGEMENT, this::resend, ApiRoutes.Flag.LARGE_BODY);
    }

    private ApiResponse delete(ApiRequest call) throws IOException {
        List<MessageHandle> handles = handles(JsonFields.ofRequest(call.body()));
        return answer(
                call,
                AuditAction.of("messages.deleted"),
                handles,
                new Request.DeleteChosen(call.path("name"), handles));
    }

    private ApiResponse move(ApiRequest call) throws IOException {
        JsonFields body = JsonFields.ofRequest(call.body());
        return move(call, "messages.moved", handles(body), body.key("destination"), null);
    }

    private ApiResponse resend(ApiRequest call) throws IOException {
        JsonFields body = JsonFields.ofRequest(call.body());
        List<MessageHandle> handles = handles(body);
        if (handles.size() > 1) {
            throw ApiException.badRequest("'handles' must name the one message that is replaced");
        }
        return move(
                call,
                "messages.edited",
                handles,
                body.key("destination"),
                new PublishingApi(access).message(call, body, Route.toQueue("")));
    }

    private ApiResponse move(
            ApiRequest call,
            String event,
            List<MessageHandle> handles,
            String destination,
            @Nullable Message replacement)
            throws IOException {
        return answer(
                call,
                AuditAction.of(event).with("destination", destination),
                handles,
                new Request.MoveChosen(call.path("name"), handles, destination, replacement));
    }

    private static List<MessageHandle> handles(JsonFields body) {
        List<String> handles = body.texts("handles");
        if (handles.isEmpty() || handles.size() > MAX_HANDLES) {
            throw ApiException.badRequest("'handles' must list 1 to " + MAX_HANDLES + " messages");
        }
        return handles.stream().map(DottedNumbers::handle).toList();
    }

    private ApiResponse answer(
            ApiRequest call, AuditAction event, List<MessageHandle> handles, Request<List<RemovalOutcome>> request)
            throws IOException {
        List<RemovalOutcome> outcomes = access.ask(call, request);
        int done = Collections.frequency(outcomes, RemovalOutcome.DONE);
        if (done > 0) {
            access.broker()
                    .audit()
                    .record(
                            call.actor(),
                            event.with("vhost", call.path("vhost"))
                                    .with("name", call.path("name"))
                                    .with("messages", done));
        }
        ObjectNode answer = ApiResponse.object().put("done", done);
        ArrayNode left = answer.putArray("left");
        for (int i = 0; i < outcomes.size(); i++) {
            if (outcomes.get(i) != RemovalOutcome.DONE) {
                left.addObject().put("handle", DottedNumbers.of(handles.get(i))).put("reason", reason(outcomes.get(i)));
            }
        }
        return ApiResponse.json(answer);
    }

    private static String reason(RemovalOutcome outcome) {
        return switch (outcome) {
            case DONE -> "";
            case GONE -> "it is no longer where it was listed";
            case LEASED -> "a consumer holds it";
            case UNREADABLE -> "its body cannot be read";
            case NO_ORIGIN -> "it is no dead letter, and so needs a destination";
            case NO_DESTINATION -> "its destination no longer exists, or is damaged";
            case DESTINATION_FULL -> "its destination is full";
        };
    }
}
