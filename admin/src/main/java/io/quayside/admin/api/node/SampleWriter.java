package io.quayside.admin.api.node;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.core.Broker;
import io.quayside.core.history.HistoryQuery;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Adds RabbitMQ's {@code samples} to a response, if the request asks for them. Each node has the history of a vhost from
 * the times at which it led the vhost. An interval that no node has recorded has no sample.
 */
public record SampleWriter(Broker broker, ServerInfo server) {
    private static final int MAX_AGE_SECONDS = 86_400;
    private static final int MAX_SAMPLES = 3600;
    private static final int MAX_SAMPLES_OF_ALL_VHOSTS = 200_000;

    private static final Map<String, ToLongFunction<TrafficSample>> LENGTHS = Map.of(
            "messages_ready", TrafficSample::ready,
            "messages_unacknowledged", TrafficSample::leased,
            "messages_delayed", TrafficSample::delayed);

    /** A response has the fields of either a queue or an exchange. */
    private static final Map<String, ToLongFunction<TrafficSample>> COUNTS = Map.of(
            "publish", TrafficSample::published,
            "deliver_get", TrafficSample::delivered,
            "redeliver", TrafficSample::redelivered,
            "ack", TrafficSample::acknowledged,
            "publish_in", TrafficSample::published,
            "publish_out", TrafficSample::delivered);

    private record Range(int ageSeconds, int stepSeconds) {}

    /** For one queue or exchange, or for one vhost's totals if {@code resource} is null. */
    public ObjectNode addTo(ObjectNode json, ApiRequest call, String vhost, @Nullable Resource resource) {
        addTo(json, json.withObjectProperty("message_stats"), call, List.of(vhost), resource);
        return json;
    }

    public void addTo(
            ObjectNode lengths, ObjectNode stats, ApiRequest call, List<String> vhosts, @Nullable Resource resource) {
        // Charts ask for lengths and rates over the same range, which is then read once.
        Map<Range, NavigableMap<Long, TrafficSample>> ranges = new HashMap<>();
        Function<String, NavigableMap<Long, TrafficSample>> historyOf = parameter ->
                ranges.computeIfAbsent(range(call, parameter, vhosts.size()), range -> read(range, vhosts, resource));
        if (lengths.has("messages") && call.query("lengths_age").isPresent()) {
            NavigableMap<Long, TrafficSample> history = historyOf.apply("lengths");
            LENGTHS.forEach((name, figure) -> put(lengths, name, history, figure));
            put(
                    lengths,
                    "messages",
                    history,
                    sample -> sample.ready() + sample.leased() + (resource == null ? 0 : sample.delayed()));
        }
        if (call.query("msg_rates_age").isPresent()) {
            NavigableMap<Long, TrafficSample> history = accumulated(historyOf.apply("msg_rates"));
            COUNTS.forEach((name, figure) -> {
                if (stats.has(name)) {
                    // Totals restart with the server, so the history may have counted more than the present total.
                    long counted = history.isEmpty()
                            ? 0
                            : figure.applyAsLong(history.lastEntry().getValue());
                    long earlier = Math.max(0, stats.path(name).asLong() - counted);
                    put(stats, name, history, sample -> earlier + figure.applyAsLong(sample));
                }
            });
        }
    }

    private static Range range(ApiRequest call, String parameter, int vhosts) {
        int age = call.number(parameter + "_age", 0, 1, MAX_AGE_SECONDS);
        int step = call.number(parameter + "_incr", 5, 1, MAX_AGE_SECONDS);
        int most = Math.min(MAX_SAMPLES, MAX_SAMPLES_OF_ALL_VHOSTS / Math.max(1, vhosts));
        if (age / Math.min(step, 60) > most) {
            throw ApiException.badRequest(
                    parameter + "_age spans more than " + most + " intervals of " + Math.min(step, 60) + " s"
                            + (most < MAX_SAMPLES
                                    ? ", which is the most for " + vhosts
                                            + " vhosts together. Choose a shorter range, or one vhost"
                                    : ""));
        }
        return new Range(age, step);
    }

    private NavigableMap<Long, TrafficSample> read(Range range, List<String> vhosts, @Nullable Resource resource) {
        int age = range.ageSeconds();
        int step = range.stepSeconds();
        // The present second may not have been sampled yet.
        long until = (broker.clock().instant().getEpochSecond() - 1) / step * step;
        NavigableMap<Long, TrafficSample> sum = new TreeMap<>();
        List<String> nodes = new NodeCaller(broker, server).names().collect(Collectors.toCollection(ArrayList::new));
        int allNodes = nodes.size();
        Set<Long> gaps = new HashSet<>();
        for (String vhost : vhosts) {
            NavigableMap<Long, HistoryQuery.Point> points =
                    askNodes(nodes, new HistoryQuery(vhost, resource, until - age - step, until, step));
            points.forEach((at, point) -> sum.merge(at, point.sample(), TrafficSample::plus));
            // Before its first point a vhost did not exist, unless a silent node has its earlier history.
            long first = nodes.size() < allNodes ? 0 : points.isEmpty() ? Long.MAX_VALUE : points.firstKey();
            LongStream.iterate(until, at -> at >= Math.max(first, until - age - step), at -> at - step)
                    .filter(at -> !points.containsKey(at))
                    .forEach(gaps::add);
        }
        sum.keySet().removeAll(gaps);
        return sum;
    }

    /** Removes each node that does not answer from the list, so that it is waited for only once. */
    private NavigableMap<Long, HistoryQuery.Point> askNodes(List<String> nodes, HistoryQuery query) {
        NavigableMap<Long, HistoryQuery.Point> points = new TreeMap<>();
        for (String node : List.copyOf(nodes)) {
            new NodeCaller(broker, server)
                    .ask(node, query)
                    .ifPresentOrElse(
                            own -> own.forEach(point -> points.merge(
                                    query.intervalOf(point.sampledAt()), point, HistoryQuery.Point::merge)),
                            () -> nodes.remove(node));
        }
        return points;
    }

    private static NavigableMap<Long, TrafficSample> accumulated(NavigableMap<Long, TrafficSample> intervals) {
        NavigableMap<Long, TrafficSample> totals = new TreeMap<>();
        intervals.forEach((at, sample) -> totals.put(
                at, totals.isEmpty() ? sample : totals.lastEntry().getValue().followedBy(sample)));
        return totals;
    }

    private static void put(
            ObjectNode json,
            String name,
            NavigableMap<Long, TrafficSample> history,
            ToLongFunction<TrafficSample> figure) {
        ObjectNode details = json.withObjectProperty(name + "_details");
        ArrayNode samples = details.putArray("samples");
        history.descendingMap()
                .forEach((at, sample) -> samples.addObject()
                        .put("sample", figure.applyAsLong(sample))
                        .put("timestamp", at * 1000));
        details.put("avg", history.values().stream().mapToLong(figure).average().orElse(0));
        details.put(
                "avg_rate",
                history.size() < 2
                        ? 0
                        : (double) (figure.applyAsLong(history.lastEntry().getValue())
                                        - figure.applyAsLong(
                                                history.firstEntry().getValue()))
                                / (history.lastKey() - history.firstKey()));
    }
}
