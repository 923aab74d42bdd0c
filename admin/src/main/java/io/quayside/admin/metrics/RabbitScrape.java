package io.quayside.admin.metrics;

import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.node.NodeFigures;
import io.quayside.admin.api.node.NodeMonitor;
import io.quayside.admin.definitions.GlobalParameters;
import io.quayside.core.Broker;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.report.MessageSizes;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.ProtocolReport;
import io.quayside.core.report.QueueReport;
import io.quayside.core.report.VhostReport;
import io.quayside.mapping.Protocols;
import io.quayside.net.NodeNames;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One scrape of the metrics that RabbitMQ's Prometheus plugin has. It covers the vhosts that this node leads. */
final class RabbitScrape {
    private static final String PREFIX = "rabbitmq_";

    private final Broker broker;
    private final NodeMonitor node;
    private final ReportCache reports;
    private @Nullable List<QueueMetric.Sample> queues;

    RabbitScrape(Broker broker, NodeMonitor node, ReportCache reports) {
        this.broker = broker;
        this.node = node;
        this.reports = reports;
    }

    /** Reads them only once, since Quayside's own metrics need them too. */
    List<QueueMetric.Sample> queues() {
        queues = queues == null ? reports.readQueues(any -> true) : queues;
        return queues;
    }

    List<VhostReport> vhosts() {
        return reports.vhosts();
    }

    /** The caller has just read the vhosts' reports. */
    void writeAggregated(SeriesWriter out) throws IOException {
        writeNode(out, "aggregated");
        List<QueueReport> all = queues().stream().map(QueueMetric.Sample::queue).toList();
        out.writeSums(PREFIX, RabbitObjectSeries.QUEUE_DEPTH, all);
        out.writeSums(PREFIX, RabbitObjectSeries.QUEUE_CONSUMERS, all);
        out.writeSums(PREFIX, RabbitObjectSeries.QUEUE_BYTES, all);
        new RabbitObjectScrape(broker, node, reports, ScrapeFilter.ALL, PREFIX).writeClientSums(out);

        List<RabbitMessageSeries.Counts> traffic =
                Protocols.ALL.stream().map(this::countsOf).toList();
        out.writeSums(PREFIX + "channel_", RabbitMessageSeries.PUBLISHING, traffic);
        out.writeSums(PREFIX + "channel_", RabbitMessageSeries.DELIVERY, traffic);
        out.writeSums(PREFIX + "exchange_", RabbitMessageSeries.PUBLISHING, traffic);
        out.writeSums(PREFIX + "queue_", RabbitMessageSeries.DELIVERY, traffic);
        out.writeSums(
                PREFIX + "queue_",
                List.of(RabbitMessageSeries.named("messages_published", RabbitMessageSeries.ROUTED)),
                traffic);
    }

    void writePerObject(SeriesWriter out) throws IOException {
        reports.readVhosts();
        writeNode(out, "per-object");
        new RabbitObjectScrape(broker, node, reports, ScrapeFilter.ALL, PREFIX).write(out);
    }

    void writeDetailed(SeriesWriter out, ScrapeFilter filter) throws IOException {
        String prefix = PREFIX + "detailed_";
        NodeFigures figures = node.read();
        writeIdentity(out, figures, "detailed");
        writeNodeFamilies(out, prefix, figures, filter);
        RabbitObjectScrape objects = new RabbitObjectScrape(broker, node, reports, filter, prefix);
        objects.write(out);
        objects.writeClusterWide(out, PREFIX + "cluster_");
    }

    private void writeNode(SeriesWriter out, String endpoint) throws IOException {
        NodeFigures figures = node.read();
        writeIdentity(out, figures, endpoint);
        writeNodeFamilies(out, PREFIX, figures, ScrapeFilter.ALL);
        out.writeSums(PREFIX, RabbitNodeSeries.ALARMS, List.of(figures));
        out.writeSums(PREFIX, RabbitNodeSeries.DEAD_LETTERS, List.of(figures));
        List<VhostReport> vhosts = reports.vhosts();
        out.writeSums(PREFIX, RabbitNodeSeries.OBJECTS, vhosts);
        out.write(
                PREFIX,
                RabbitMessageSeries.of("global_", RabbitMessageSeries.GLOBAL, this::countsOf),
                Protocols.ALL,
                RabbitScrape::label);
        out.write(
                PREFIX,
                List.of(
                        ofClients(
                                "global_publishers",
                                "Channels and sessions that have published",
                                vhosts,
                                ProtocolReport::publishers),
                        ofClients("global_consumers", "Consumers", vhosts, ProtocolReport::consumers)),
                Protocols.ALL,
                RabbitScrape::label);
        writeMessageSizes(out);
        writePeers(out);
    }

    private static void writeNodeFamilies(SeriesWriter out, String prefix, NodeFigures figures, ScrapeFilter filter)
            throws IOException {
        for (Map.Entry<String, List<Series<NodeFigures>>> family : List.of(
                Map.entry("connection_churn_metrics", RabbitNodeSeries.CHURN),
                Map.entry("node_coarse_metrics", RabbitNodeSeries.USAGE),
                Map.entry("node_metrics", RabbitNodeSeries.LIMITS))) {
            if (filter.family().test(family.getKey())) {
                out.write(prefix, family.getValue(), List.of(figures), any -> "");
            }
        }
    }

    /** Dashboards and alerts join every other series to these. */
    private void writeIdentity(SeriesWriter out, NodeFigures figures, String endpoint) throws IOException {
        out.describe(PREFIX + "identity_info", "gauge", "1, with the names of the node and its cluster as labels");
        out.sample(
                PREFIX + "identity_info",
                SeriesWriter.labels(
                        "rabbitmq_node",
                        figures.name(),
                        "rabbitmq_cluster",
                        new GlobalParameters(broker).clusterName(),
                        "rabbitmq_cluster_permanent_id",
                        broker.id(),
                        "rabbitmq_endpoint",
                        endpoint),
                1);
        out.describe(PREFIX + "build_info", "gauge", "1, with the announced versions as labels");
        out.sample(
                PREFIX + "build_info",
                SeriesWriter.labels(
                        "rabbitmq_version", ServerInfo.RABBITMQ_VERSION, "erlang_version", ServerInfo.ERLANG_VERSION),
                1);
    }

    private void writeMessageSizes(SeriesWriter out) throws IOException {
        String name = PREFIX + "message_size_bytes";
        out.describe(name, "histogram", "The sizes of published bodies");
        for (Protocol protocol : Protocols.ALL) {
            MessageSizes sizes = reports.traffic().sizes(protocol);
            long count = 0;
            for (int bucket = 0; bucket < sizes.counts().size(); bucket++) {
                count += sizes.counts().get(bucket);
                out.sample(name + "_bucket", label(protocol) + "," + SeriesWriter.labels("le", bound(bucket)), (double)
                        count);
            }
            out.sample(name + "_sum", label(protocol), (double) sizes.totalBytes());
            out.sample(name + "_count", label(protocol), (double) count);
        }
    }

    /** The dashboard selects buckets by Prometheus 3's spelling, which Prometheus 2 does not apply by itself. */
    private static String bound(int bucket) {
        if (bucket == MessageSizes.BOUNDS.size()) {
            return "+Inf";
        }
        double bytes = MessageSizes.BOUNDS.get(bucket);
        return String.format(Locale.ROOT, bytes < 1e6 ? "%.1f" : "%.0e", bytes);
    }

    private void writePeers(SeriesWriter out) throws IOException {
        List<ClusterAdmin.Node> peers = broker.cluster().stream()
                .flatMap(cluster -> cluster.status().peers())
                .toList();
        out.writeSums(
                PREFIX,
                List.of(new Series<>(
                        "unreachable_cluster_peers_count",
                        "Nodes that do not answer this node",
                        peer -> peer.reachable() ? 0 : 1)),
                peers);
        // The Kubernetes operator's alert on lost links counts the samples whose value is 3.
        out.write(
                "",
                new Series<ClusterAdmin.Node>(
                        "erlang_vm_dist_node_state",
                        "3 if the peer answers, and otherwise 1",
                        peer -> peer.reachable() ? 3 : 1),
                peers,
                peer -> SeriesWriter.labels("peer", NodeNames.of(peer.name())));
    }

    private RabbitMessageSeries.Counts countsOf(Protocol protocol) {
        TrafficTotals traffic = reports.traffic();
        return events -> traffic.total(protocol, events);
    }

    private static Series<Protocol> ofClients(
            String name, String help, List<VhostReport> vhosts, ToIntFunction<ProtocolReport> count) {
        return new Series<>(
                name,
                help,
                protocol -> vhosts.stream()
                        .map(vhost -> vhost.of(protocol))
                        .mapToInt(count)
                        .sum());
    }

    /** RabbitMQ's labels are {@code amqp091} and {@code amqp10}. */
    private static String label(Protocol protocol) {
        return SeriesWriter.labels("protocol", protocol.id().replace("_", ""));
    }
}
