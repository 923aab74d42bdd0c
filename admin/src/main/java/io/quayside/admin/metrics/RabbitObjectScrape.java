package io.quayside.admin.metrics;

import io.quayside.admin.api.clients.ClientChannel;
import io.quayside.admin.api.node.NodeMonitor;
import io.quayside.core.Broker;
import io.quayside.core.api.Request;
import io.quayside.core.report.ConnectionReport;
import io.quayside.core.report.ExchangeReport;
import io.quayside.core.report.QueueReport;
import io.quayside.net.SocketTraffic;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Writes RabbitMQ's metrics of single objects. It asks the vhosts only for the kinds of object that the filter selects. */
record RabbitObjectScrape(Broker broker, NodeMonitor node, ReportCache reports, ScrapeFilter filter, String prefix) {
    /** The metrics that one value of the parameter {@code family} selects. */
    private record Family<T>(String name, List<Series<T>> series) {}

    private static final List<Family<QueueReport>> OF_QUEUES = List.of(
            new Family<>("queue_coarse_metrics", RabbitObjectSeries.QUEUE_DEPTH),
            new Family<>("queue_consumer_count", RabbitObjectSeries.QUEUE_CONSUMERS),
            new Family<>("queue_metrics", RabbitObjectSeries.QUEUE_CONSUMERS),
            new Family<>("queue_metrics", RabbitObjectSeries.QUEUE_BYTES),
            new Family<>("queue_metrics", RabbitObjectSeries.QUEUE_STATE),
            new Family<>(
                    "queue_delivery_metrics",
                    RabbitMessageSeries.of("queue_", RabbitMessageSeries.DELIVERY, queue -> queue.counts()::total)),
            new Family<>(
                    "channel_queue_exchange_metrics",
                    RabbitMessageSeries.of("queue_", RabbitMessageSeries.ENQUEUING, queue -> queue.counts()::total)),
            new Family<>(
                    "queue_exchange_metrics",
                    RabbitMessageSeries.of(
                            "queue_exchange_", RabbitMessageSeries.ENQUEUING, queue -> queue.counts()::total)));

    private static final List<Family<ExchangeReport>> OF_EXCHANGES = List.of(new Family<>(
            "exchange_metrics",
            RabbitMessageSeries.of("exchange_", RabbitMessageSeries.ROUTING, exchange -> exchange.counts()::total)));

    private static final List<Family<ClientChannel>> OF_CHANNELS = List.of(
            new Family<>("channel_metrics", RabbitObjectSeries.CHANNELS),
            new Family<>(
                    "channel_exchange_metrics",
                    RabbitMessageSeries.of(
                            "channel_",
                            RabbitMessageSeries.PUBLISHING,
                            channel -> channel.report().counts()::total)),
            new Family<>(
                    "channel_queue_metrics",
                    RabbitMessageSeries.of(
                            "channel_",
                            RabbitMessageSeries.DELIVERY,
                            channel -> channel.report().counts()::total)));

    void write(SeriesWriter out) throws IOException {
        writeQueues(out);
        write(
                out,
                OF_EXCHANGES,
                this::exchanges,
                exchange -> SeriesWriter.labels("vhost", exchange.vhost(), "exchange", exchange.name()));
        write(
                out,
                OF_CHANNELS,
                () -> ClientChannel.allOf(connections()),
                channel -> SeriesWriter.labels(
                        "channel", channel.name(), "vhost", channel.connection().vhost()));
        // RabbitMQ calls a connection's label "channel" too.
        Function<ConnectionReport, String> label =
                connection -> SeriesWriter.labels("channel", connection.info().name());
        write(
                out,
                List.of(new Family<>("connection_metrics", RabbitObjectSeries.CONNECTIONS)),
                this::connections,
                label);
        if (filter.family().test("connection_coarse_metrics")) {
            out.write(prefix, socketSeries(), connections(), label);
        }
    }

    void writeClientSums(SeriesWriter out) throws IOException {
        List<ConnectionReport> connections = connections();
        out.writeSums(prefix, RabbitObjectSeries.CHANNELS, ClientChannel.allOf(connections));
        out.writeSums(prefix, RabbitObjectSeries.CONNECTIONS, connections);
        out.writeSums(prefix, socketSeries(), connections);
    }

    void writeClusterWide(SeriesWriter out, String clusterPrefix) throws IOException {
        if (filter.family().test("vhost_status")) {
            Set<String> leaderless = broker.cluster().stream()
                    .flatMap(cluster -> cluster.status().leaderless())
                    .collect(Collectors.toSet());
            out.write(
                    clusterPrefix,
                    new Series<String>(
                            "vhost_status",
                            "1 while the vhost is in service",
                            vhost -> leaderless.contains(vhost)
                                            || broker.damageOf(vhost).isPresent()
                                    ? 0
                                    : 1),
                    broker.catalog().accounts().keySet().stream()
                            .filter(filter.vhost())
                            .toList(),
                    vhost -> SeriesWriter.labels("vhost", vhost));
        }
    }

    private void writeQueues(SeriesWriter out) throws IOException {
        List<Series<QueueReport>> selected = selected(OF_QUEUES);
        if (selected.isEmpty()) {
            return;
        }
        // Finding a queue's oldest message may take a read from disk.
        Request.ReportQueues request =
                new Request.ReportQueues(null, filter.family().test("queue_metrics"));
        List<QueueReport> queues = reports.readAll(filter.vhost(), request).stream()
                .filter(queue -> filter.queue().test(queue.name()))
                .toList();
        Function<QueueReport, String> labels =
                queue -> SeriesWriter.labels("vhost", queue.vhost(), "queue", queue.name());
        out.write(prefix, selected, queues, labels);
        out.write(
                prefix,
                new Series<QueueReport>("queue_info", "1, with the queue's type as a label", queue -> 1),
                queues,
                queue -> labels.apply(queue) + ","
                        + SeriesWriter.labels(
                                "queue_type",
                                "rabbit_" + queue.definition().type() + "_queue",
                                "membership",
                                "leader"));
    }

    private <T> void write(
            SeriesWriter out, List<Family<T>> families, Supplier<List<T>> objects, Function<T, String> labels)
            throws IOException {
        List<Series<T>> selected = selected(families);
        if (!selected.isEmpty()) {
            out.write(prefix, selected, objects.get(), labels);
        }
    }

    private <T> List<Series<T>> selected(List<Family<T>> families) {
        return families.stream()
                .filter(family -> filter.family().test(family.name()))
                .flatMap(family -> family.series().stream())
                .distinct()
                .toList();
    }

    private List<ExchangeReport> exchanges() {
        return reports.readAll(filter.vhost(), new Request.ReportExchanges(null));
    }

    /** An HTTP connection is reported once for each user and vhost that it serves, and may have only one sample. */
    private List<ConnectionReport> connections() {
        Map<String, ConnectionReport> byName = new LinkedHashMap<>();
        reports.readAll(filter.vhost(), new Request.ReportConnections())
                .forEach(each -> byName.putIfAbsent(each.info().name(), each));
        return List.copyOf(byName.values());
    }

    private List<Series<ConnectionReport>> socketSeries() {
        Map<String, SocketTraffic> sockets = node.sockets();
        return RabbitObjectSeries.SOCKETS.stream()
                .map(series -> new Series<ConnectionReport>(
                        series.name(),
                        series.help(),
                        connection -> Optional.ofNullable(
                                        sockets.get(connection.info().name()))
                                .map(series.value()::applyAsDouble)
                                .orElse(Double.NaN)))
                .toList();
    }
}
