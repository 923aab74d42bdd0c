package io.quayside.admin.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.http.Answer;
import io.quayside.core.message.Value;
import io.quayside.core.report.Event;
import io.quayside.core.report.Flows;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.Visitor;
import io.quayside.core.topology.Policy;
import io.quayside.mapping.content.PlainJson;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The parts that many of the API's objects have. */
final class Shapes {
    static final Map<String, List<Event>> OF_QUEUE = Map.of(
            "publish", List.of(Event.PUBLISH),
            "deliver", List.of(Event.DELIVER),
            "deliver_no_ack", List.of(Event.DELIVER_SETTLED),
            "get", List.of(Event.GET),
            "get_no_ack", List.of(Event.GET_SETTLED),
            "deliver_get", Event.OUT,
            "redeliver", List.of(Event.REDELIVER),
            "ack", List.of(Event.ACKNOWLEDGE));
    static final Map<String, List<Event>> OF_EXCHANGE =
            Map.of("publish_in", List.of(Event.PUBLISH), "publish_out", List.of(Event.ROUTE));

    private Shapes() {}

    /** Each total, and beside it its rate. */
    static ObjectNode stats(Flows flows, Map<String, List<Event>> names) {
        ObjectNode stats = Answer.object();
        new TreeMap<>(names)
                .forEach((name, events) -> stats.put(name, flows.total(events))
                        .putObject(name + "_details")
                        .put("rate", flows.perSecond(events)));
        return stats;
    }

    static ObjectNode statsOfClients(Flows flows) {
        return stats(flows, OF_QUEUE).setAll(stats(flows, Map.of("drop_unroutable", List.of(Event.UNROUTABLE))));
    }

    static ObjectNode depth(long ready, long leased, long delayed) {
        return Answer.object()
                .put("messages", ready + leased)
                .put("messages_ready", ready)
                .put("messages_unacknowledged", leased)
                .put("messages_delayed", delayed);
    }

    static JsonNode table(Map<String, Value> table) {
        return PlainJson.write(new Value.Table(table));
    }

    static ArrayNode texts(Stream<String> texts) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        texts.forEach(array::add);
        return array;
    }

    static ArrayNode protocols(List<Protocol> protocols) {
        return texts(protocols.stream().map(Protocol::label));
    }

    static ObjectNode policies(List<Policy> applying) {
        ObjectNode shown = Answer.object();
        applying.forEach(policy -> shown.put(
                policy.id().kind() == Policy.Kind.USER ? "policy" : "operator_policy",
                policy.id().name()));
        return shown;
    }

    static ObjectNode connection(Visitor visitor) {
        return Answer.object()
                .put("name", visitor.name())
                .put("peer_host", visitor.peer().host())
                .put("peer_port", visitor.peer().port());
    }
}
