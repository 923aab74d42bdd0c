package io.quayside.admin.api.messages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.HeldMessage;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.MessageMapper;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Looks at a queue's messages, and leaves them as they are. */
public record BrowseApi(VhostAccess access) {
    private static final String QUEUE = "GET /api/queues/:vhost/:name/";
    private static final int MAX_MESSAGES = 1000;

    private record DeathGroup(String reason, String origin) {}

    public void addTo(ApiRoutes routes) {
        routes.add(QUEUE + "messages", ApiRole.MANAGEMENT, this::browse);
        routes.add(QUEUE + "messages/:handle", ApiRole.MANAGEMENT, this::show);
        routes.add(QUEUE + "messages/:handle/body", ApiRole.MANAGEMENT, this::download);
        routes.add(QUEUE + "dead-letters", ApiRole.MANAGEMENT, this::groupDeadLetters);
    }

    private ApiResponse browse(ApiRequest call) throws IOException {
        int count = call.number("count", 20, 1, MAX_MESSAGES);
        MessageJson format = new MessageJson(false, call.number("truncate", 999_999_999, 0, 999_999_999));
        ObjectNode answer = ApiResponse.object();
        ArrayNode items = answer.putArray("items");
        AtomicLong bytesLeft = new AtomicLong(access.broker().maxBodyBytes() / 4);
        try (BlockingSession session = access.openSession(call)) {
            Function<Delivery, ObjectNode> json = formatter(call, format);
            return ApiResponse.json(answer.put("next", new MessageScan(session, call).run(count, found -> {
                        ObjectNode message =
                                json.apply(found.delivery()).put("handle", DottedNumbers.of(found.handle()));
                        items.add(found.held() == null ? message : message.set("hold", json(found.held())));
                        return bytesLeft.addAndGet(-format.bytesOf(found.delivery())) > 0;
                    })));
        }
    }

    /** Charges the request for each message that it formats. Released versions call {@code protocols} {@code doors}. */
    private Function<Delivery, ObjectNode> formatter(ApiRequest call, MessageJson format) throws IOException {
        boolean inEveryProtocol = call.flag("protocols") || call.flag("doors");
        boolean untypedAsText =
                access.vhost(call).administer(new Request.ReportQueues(call.path("name"), false)).stream()
                        .anyMatch(queue -> queue.definition().flag(QueueSetting.UNTYPED_AS_TEXT));
        return delivery -> {
            if (!call.memory().tryAdd(format.bytesOf(delivery) * (inEveryProtocol ? 3 : 1))) {
                throw ApiException.shortOfMemory();
            }
            return inEveryProtocol ? format.inEveryProtocol(delivery, untypedAsText) : format.of(delivery);
        };
    }

    private static ObjectNode json(HeldMessage held) {
        ObjectNode json = ApiResponse.object().put("by", held.hold().name().toLowerCase(Locale.ROOT));
        HeldMessage.Holder holder = held.holder();
        if (holder != null) {
            json.put("connection", holder.connection())
                    .put("user", holder.user())
                    .put("protocol", holder.protocol().label())
                    .put("consumer_tag", holder.consumerTag())
                    .put("since", holder.since());
        }
        return held.until() == 0 ? json : json.put("until", held.until());
    }

    private ApiResponse show(ApiRequest call) throws IOException {
        Delivery delivery = find(call);
        return ApiResponse.json(formatter(call, new MessageJson(false, Integer.MAX_VALUE))
                .apply(delivery)
                .put("handle", call.path("handle")));
    }

    /** The body is always an attachment of no particular type, so that a browser never runs it. */
    private ApiResponse download(ApiRequest call) throws IOException {
        Delivery delivery = find(call);
        if (!call.memory().tryAdd(delivery.message().size())) {
            throw ApiException.shortOfMemory();
        }
        byte[] body = MessageMapper.toAmqp091(delivery, Integer.MAX_VALUE).body();
        return ApiResponse.of("application/octet-stream", out -> out.write(body))
                .with(
                        "Content-Disposition",
                        "attachment; filename=\"" + delivery.message().uuid() + "\"");
    }

    private Delivery find(ApiRequest call) throws IOException {
        access.vhost(call);
        return access.ask(call, new Request.ShowMessage(call.path("name"), DottedNumbers.handle(call.path("handle"))))
                .orElseThrow(() -> ApiException.notFound("the message is no longer where it was listed"));
    }

    /** Counts part of a long queue. The caller adds up the groups of each response, until there is no {@code next}. */
    private ApiResponse groupDeadLetters(ApiRequest call) throws IOException {
        Map<DeathGroup, LongSummaryStatistics> timesOfDeath = new LinkedHashMap<>();
        ObjectNode answer = ApiResponse.object();
        try (BlockingSession session = access.openSession(call)) {
            answer.put("next", new MessageScan(session, call).run(Integer.MAX_VALUE, found -> {
                        Message message = found.delivery().message();
                        timesOfDeath
                                .computeIfAbsent(
                                        new DeathGroup(MessageQuery.reasonOf(message), MessageQuery.originOf(message)),
                                        first -> new LongSummaryStatistics())
                                .accept(
                                        message.deaths().isEmpty()
                                                ? message.arrivedAt()
                                                : message.deaths().get(0).lastAt());
                        return timesOfDeath.size() < MAX_MESSAGES;
                    }));
        }
        ArrayNode groups = answer.putArray("groups");
        timesOfDeath.forEach((group, times) -> groups.addObject()
                .put("reason", group.reason())
                .put("origin", group.origin())
                .put("count", times.getCount())
                .put("first_at", times.getMin())
                .put("last_at", times.getMax()));
        return ApiResponse.json(answer);
    }
}
