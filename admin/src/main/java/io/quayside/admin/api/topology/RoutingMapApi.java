package io.quayside.admin.api.topology;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.report.ExchangeReport;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.report.QueueReport;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.Topology;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The graph for the console's map of a vhost: the routes whose ends have a given text in their names, limited to the
 * deepest and busiest queues.
 */
public record RoutingMapApi(VhostAccess access) {
    private record Edge(Resource from, Resource to, String way, String label) {}

    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/map/:vhost", ApiRole.MANAGEMENT, this::map);
    }

    private ApiResponse map(ApiRequest call) throws IOException {
        Vhost vhost = access.vhost(call);
        Map<Resource, QueueReport> queues = vhost.administer(new Request.ReportQueues(null, false)).stream()
                .collect(Collectors.toMap(queue -> queue.definition().resource(), queue -> queue));
        Map<Resource, ExchangeReport> exchanges = vhost.administer(new Request.ReportExchanges(null)).stream()
                .collect(Collectors.toMap(exchange -> exchange.definition().resource(), exchange -> exchange));
        List<Edge> edges = edges(
                        vhost.administer(new Request.ExportTopology(true)), queues.values(), exchanges.values())
                .filter(edge -> Stream.of(edge.from(), edge.to())
                        .allMatch(end -> queues.containsKey(end) || exchanges.containsKey(end)))
                .toList();
        String text = call.query("name").orElse("").toLowerCase(Locale.ROOT);
        Predicate<Resource> isSought =
                resource -> resource.name().toLowerCase(Locale.ROOT).contains(text);
        Set<Resource> found = Stream.concat(
                        queues.keySet().stream().filter(isSought),
                        edges.stream()
                                .filter(edge -> isSought.test(edge.from()) || isSought.test(edge.to()))
                                .flatMap(edge -> Stream.of(edge.from(), edge.to())))
                .collect(Collectors.toSet());
        int limit = call.number("limit", 40, 1, 500);
        Set<Resource> shown = found.stream()
                .filter(Resource::isQueue)
                .sorted(Comparator.comparingLong((Resource queue) ->
                                -requireNonNull(queues.get(queue)).total())
                        .thenComparingInt(queue -> -activityScore(requireNonNull(queues.get(queue))))
                        .thenComparing(Resource::name))
                .limit(limit)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        addExchangesAround(shown, edges, found, 2 * limit);
        QueueJson queueJson = new QueueJson(access);
        return ApiResponse.json(Map.of(
                "left_out",
                        found.stream()
                                .filter(resource -> !shown.contains(resource))
                                .count(),
                "queues",
                        shown.stream()
                                .filter(Resource::isQueue)
                                .map(queue -> queueJson.of(requireNonNull(queues.get(queue))))
                                .toList(),
                "exchanges",
                        shown.stream()
                                .filter(exchanges::containsKey)
                                .map(exchange -> ExchangesApi.json(requireNonNull(exchanges.get(exchange))))
                                .toList(),
                "edges",
                        edges.stream()
                                .filter(edge -> shown.contains(edge.from()) && shown.contains(edge.to()))
                                .limit(10L * limit)
                                .map(RoutingMapApi::json)
                                .toList()));
    }

    private static int activityScore(QueueReport queue) {
        return Long.signum(queue.counts().total(List.of(MessageEvent.PUBLISH)))
                + Long.signum(queue.ready())
                + Integer.signum(queue.consumers());
    }

    private static void addExchangesAround(Set<Resource> shown, List<Edge> edges, Set<Resource> found, int limit) {
        for (int before = -1; shown.size() > before; ) {
            before = shown.size();
            for (Edge edge : edges) {
                if (shown.contains(edge.from()) || shown.contains(edge.to())) {
                    Stream.of(edge.from(), edge.to())
                            .filter(end -> !end.isQueue() && found.contains(end) && shown.size() < limit)
                            .forEach(shown::add);
                }
            }
        }
    }

    private static Stream<Edge> edges(
            Topology topology, Collection<QueueReport> queues, Collection<ExchangeReport> exchanges) {
        return Stream.of(
                        topology.bindings().stream()
                                .map(binding -> new Edge(
                                        binding.source(),
                                        binding.destination(),
                                        binding.takesAll() ? "jms" : "binding",
                                        binding.takesAll() ? "" : binding.key())),
                        topology.subscriptions().stream()
                                .map(each -> new Edge(
                                        Resource.exchange(each.exchange()),
                                        each.destination(),
                                        "sns",
                                        each.filterPolicy())),
                        exchanges.stream()
                                .flatMap(exchange -> Stream.ofNullable(exchange.alternate())
                                        .map(other -> new Edge(
                                                exchange.definition().resource(),
                                                Resource.exchange(other),
                                                "alternate",
                                                ""))),
                        queues.stream()
                                .flatMap(queue -> deadLetterTargets(queue.rules())
                                        .map(target ->
                                                new Edge(queue.definition().resource(), target, "dead-letter", ""))))
                .flatMap(edges -> edges);
    }

    private static Stream<Resource> deadLetterTargets(QueueRules rules) {
        Stream<Resource> byExchange = "".equals(rules.deadLetterExchange())
                ? Stream.ofNullable(rules.deadLetterKey()).map(Resource::queue)
                : Stream.ofNullable(rules.deadLetterExchange()).map(Resource::exchange);
        return Stream.concat(byExchange, Stream.ofNullable(rules.redriveQueue()).map(Resource::queue));
    }

    private static ObjectNode json(Edge edge) {
        return ApiResponse.object()
                .put("source", edge.from().name())
                .put("source_type", edge.from().isQueue() ? "queue" : "exchange")
                .put("destination", edge.to().name())
                .put("destination_type", edge.to().isQueue() ? "queue" : "exchange")
                .put("way", edge.way())
                .put("label", edge.label());
    }
}
