package io.quayside.admin.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.http.ApiResponse;
import io.quayside.core.message.Value;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.report.DepthRates;
import io.quayside.core.report.EventCounts;
import io.quayside.core.report.Figure;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Policy;
import io.quayside.mapping.content.PlainJson;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Builds the JSON fragments that many of the API's objects share. */
public final class CommonJson {
    public static final Map<String, List<MessageEvent>> QUEUE_STATS = Map.of(
            "publish",
            List.of(MessageEvent.PUBLISH),
            "deliver",
            List.of(MessageEvent.DELIVER),
            "deliver_no_ack",
            List.of(MessageEvent.DELIVER_SETTLED),
            "get",
            List.of(MessageEvent.GET),
            "get_no_ack",
            List.of(MessageEvent.GET_SETTLED),
            "get_empty",
            List.of(MessageEvent.GET_EMPTY),
            "deliver_get",
            MessageEvent.DELIVERIES,
            "redeliver",
            List.of(MessageEvent.REDELIVER),
            "ack",
            List.of(MessageEvent.ACKNOWLEDGE));
    public static final Map<String, List<MessageEvent>> EXCHANGE_STATS =
            Map.of("publish_in", List.of(MessageEvent.PUBLISH), "publish_out", List.of(MessageEvent.ROUTE));

    private static final Map<String, List<MessageEvent>> PRODUCER_STATS = Map.of(
            "confirm",
            List.of(MessageEvent.CONFIRM),
            "drop_unroutable",
            List.of(MessageEvent.UNROUTABLE),
            "return_unroutable",
            List.of(MessageEvent.RETURN));

    private static final Map<String, VhostEvent> CHURN = new TreeMap<>(Map.of(
            "connection_created",
            VhostEvent.CONNECTION_OPENED,
            "connection_closed",
            VhostEvent.CONNECTION_CLOSED,
            "channel_created",
            VhostEvent.CHANNEL_OPENED,
            "channel_closed",
            VhostEvent.CHANNEL_CLOSED,
            "queue_declared",
            VhostEvent.QUEUE_DECLARED,
            "queue_created",
            VhostEvent.QUEUE_CREATED,
            "queue_deleted",
            VhostEvent.QUEUE_DELETED));

    private CommonJson() {}

    /** Adds a value, with its rate beside it. */
    public static void put(ObjectNode json, String name, Figure figure) {
        json.put(name, figure.value()).putObject(name + "_details").put("rate", figure.perSecond());
    }

    /** How many connections, channels and queues have come and gone. */
    public static ObjectNode churn(Function<VhostEvent, Figure> counts) {
        ObjectNode churn = ApiResponse.object();
        CHURN.forEach((name, event) -> put(churn, name, counts.apply(event)));
        return churn;
    }

    /** RabbitMQ fills these lists only when its {@code rates_mode} is {@code detailed}, and ours is {@code basic}. */
    public static void putDetailedRates(ObjectNode json, String... lists) {
        Stream.of(lists).forEach(json::putArray);
    }

    public static ArrayNode exchangeTypes() {
        ArrayNode types = JsonNodeFactory.instance.arrayNode();
        Stream.of(ExchangeType.values())
                .map(ExchangeType::label)
                .distinct()
                .forEach(type -> types.addObject()
                        .put("name", type)
                        .put("description", "The " + type + " exchange")
                        .put("enabled", true));
        return types;
    }

    /** Each total, with its rate beside it. */
    public static ObjectNode stats(EventCounts counts, Map<String, List<MessageEvent>> names) {
        ObjectNode stats = ApiResponse.object();
        new TreeMap<>(names)
                .forEach(
                        (name, events) -> put(stats, name, new Figure(counts.total(events), counts.perSecond(events))));
        return stats;
    }

    public static ObjectNode clientStats(EventCounts counts) {
        return stats(counts, QUEUE_STATS).setAll(stats(counts, PRODUCER_STATS));
    }

    public static ObjectNode messageCounts(long ready, long leased, long delayed, DepthRates rates) {
        ObjectNode counts = ApiResponse.object().put("messages_delayed", delayed);
        put(counts, "messages", new Figure(ready + leased, rates.ready() + rates.leased()));
        put(counts, "messages_ready", new Figure(ready, rates.ready()));
        put(counts, "messages_unacknowledged", new Figure(leased, rates.leased()));
        return counts;
    }

    public static JsonNode table(Map<String, Value> table) {
        return PlainJson.write(new Value.Table(table));
    }

    public static ArrayNode texts(Stream<String> texts) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        texts.forEach(array::add);
        return array;
    }

    public static ArrayNode protocols(List<Protocol> protocols) {
        return texts(protocols.stream().map(Protocol::label));
    }

    public static ObjectNode policies(List<Policy> applying) {
        ObjectNode shown = ApiResponse.object();
        applying.forEach(policy -> shown.put(
                policy.id().kind() == Policy.Kind.USER ? "policy" : "operator_policy",
                policy.id().name()));
        return shown;
    }

    public static ObjectNode connection(ConnectionInfo info) {
        return ApiResponse.object()
                .put("name", info.name())
                .put("peer_host", info.peer().host())
                .put("peer_port", info.peer().port());
    }
}
