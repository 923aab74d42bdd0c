package io.quayside.admin.api.messages;

import static io.quayside.admin.http.ApiRoutes.Flag.UNAUDITED;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.Request;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** Takes messages from a queue. */
public record MessagesApi(VhostAccess access) {
    private static final String QUEUE = " /api/queues/:vhost/:name/";
    private static final int MAX_MESSAGES = 1000;
    private static final long LEASE_MILLIS = 60_000;

    private static final Map<String, LeaseOutcome> ACK_MODES = Map.of(
            "ack_requeue_true", LeaseOutcome.RELEASED,
            "reject_requeue_true", LeaseOutcome.RELEASED,
            "ack_requeue_false", LeaseOutcome.ACCEPTED,
            "reject_requeue_false", LeaseOutcome.REJECTED);

    public void addTo(ApiRoutes routes) {
        routes.add("POST" + QUEUE + "get", ApiRole.MANAGEMENT, this::get, UNAUDITED);
        routes.add("POST" + QUEUE + "leases", ApiRole.MANAGEMENT, this::lease, UNAUDITED);
        routes.add("POST" + QUEUE + "settlements", ApiRole.MANAGEMENT, this::settle, UNAUDITED);
    }

    private int maxBytes() {
        return access.broker().maxBodyBytes() / 4;
    }

    private ApiResponse get(ApiRequest call) throws IOException {
        JsonFields body = JsonFields.ofRequest(call.body());
        LeaseOutcome outcome = Optional.ofNullable(ACK_MODES.get(body.text("ackmode")))
                .orElseThrow(
                        () -> ApiException.badRequest("ackmode must be one of " + new TreeSet<>(ACK_MODES.keySet())));
        MessageJson format = new MessageJson(
                body.optionalText("encoding").orElse("auto").equals("base64"),
                Math.max(0, body.number("truncate", Integer.MAX_VALUE)));
        long count = body.number("count", 1);
        List<ObjectNode> messages = new ArrayList<>();
        List<Receipt> receipts = new ArrayList<>();
        try (BlockingSession session = access.openSession(call)) {
            while (messages.size() < count) {
                Request.Fetched fetched = session.ask(new Request.Get(call.path("name"), false));
                if (fetched.deliveries().isEmpty()) {
                    break;
                }
                Delivery delivery = fetched.deliveries().get(0);
                if (!call.memory().tryAdd(format.bytesOf(delivery))) {
                    session.ask(new Request.Settle(List.of(delivery.receipt()), LeaseOutcome.RELEASED));
                    if (messages.isEmpty()) {
                        throw ApiException.shortOfMemory();
                    }
                    break;
                }
                messages.add(format.of(delivery).put("message_count", fetched.remaining()));
                receipts.add(delivery.receipt());
            }
            session.ask(new Request.Settle(receipts, outcome));
        }
        return ApiResponse.json(messages);
    }

    /**
     * Unlike a get, a lease loses nothing if its response is lost: a message that is not settled within a minute
     * returns to the queue.
     */
    private ApiResponse lease(ApiRequest call) throws IOException {
        int count = (int) Math.max(
                1, Math.min(MAX_MESSAGES, JsonFields.ofRequest(call.body()).number("count", 1)));
        MessageJson format = new MessageJson(false, Integer.MAX_VALUE);
        if (!call.memory().tryAdd(maxBytes())) {
            throw ApiException.shortOfMemory();
        }
        return ApiResponse.json(
                access
                        .ask(call, new Request.Receive(call.path("name"), count, maxBytes(), 0, LEASE_MILLIS, ""))
                        .deliveries()
                        .stream()
                        .map(delivery -> format.of(delivery).put("receipt", text(delivery.receipt())))
                        .iterator());
    }

    private ApiResponse settle(ApiRequest call) throws IOException {
        List<Request.DeleteMessage> deletes = JsonFields.ofRequest(call.body()).words("receipts").stream()
                .map(text -> new Request.DeleteMessage(call.path("name"), receipt(text)))
                .toList();
        try (BlockingSession session = access.openSession(call)) {
            session.askAll(deletes);
        }
        return ApiResponse.NO_CONTENT;
    }

    private static String text(Receipt receipt) {
        return DottedNumbers.join(receipt.queueId(), receipt.messageId(), receipt.token());
    }

    private static Receipt receipt(String text) {
        long[] parts = DottedNumbers.parse(text, 3, "a receipt");
        return new Receipt(parts[0], parts[1], parts[2]);
    }
}
