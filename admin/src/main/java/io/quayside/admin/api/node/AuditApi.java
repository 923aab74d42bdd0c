package io.quayside.admin.api.node;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.message.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** The latest audit events of every node, newest first. */
public record AuditApi(Broker broker, ServerInfo server) {

    private record NodeEvent(String node, AuditEvent event) {}

    public void addTo(ApiRoutes routes) {

        routes.add("GET /api/audit", ApiRole.ADMINISTRATOR, this::list);
    }

    private ApiResponse list(ApiRequest call) {
        NodeCaller nodes = new NodeCaller(broker, server);
        List<NodeEvent> events = new ArrayList<>();
        nodes.names()
                .forEach(node -> nodes.ask(node, new NodeMonitor.ReadAuditEvents())
                        .orElseGet(() -> List.of(unanswered()))
                        .forEach(event -> events.add(new NodeEvent(node, event))));
        events.sort(Comparator.comparingLong(each -> each.event().time()));
        Collections.reverse(events);
        return ListResponses.of(call, events, each -> searchableText(each.event()), AuditApi::json);
    }

    /** Keeps a list that lacks a node's events from looking complete. */
    private AuditEvent unanswered() {
        return new AuditEvent(
                broker.clock().millis(),
                Actor.SERVER,
                AuditAction.of("events.unavailable"),
                "the node does not answer, so its events are only in its log");
    }

    private static String searchableText(AuditEvent event) {
        return event.action().key() + " "
                + event.fields().values().stream().map(Value::show).collect(Collectors.joining(" "));
    }

    private static ObjectNode json(NodeEvent entry) {
        AuditEvent event = entry.event();
        return ApiResponse.object()
                .put("time", Instant.ofEpochMilli(event.time()).toString())
                .put("node", entry.node())
                .put("event", event.action().key())
                .put("user", event.actor().user())
                .put("host", event.actor().host())
                .put("protocol", event.actor().protocol())
                .put("result", event.result())
                .put("error", event.error())
                .set("details", CommonJson.table(event.action().details()));
    }
}
