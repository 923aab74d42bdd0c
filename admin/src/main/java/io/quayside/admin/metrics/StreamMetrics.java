package io.quayside.admin.metrics;

import io.quayside.core.report.StreamReport;
import io.quayside.core.report.VhostReport;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** What streams and archives hold. A stream's messages are no backlog, so the series of queues leave them out. */
final class StreamMetrics {
    private record Labelled(String labels, StreamReport stream) {}

    private StreamMetrics() {}

    static void write(SeriesWriter out, List<QueueMetric.Sample> queues, List<VhostReport> vhosts) throws IOException {
        writeKind(
                out,
                "stream",
                queues.stream()
                        .flatMap(queue -> Stream.ofNullable(queue.queue().stream())
                                .map(stream -> new Labelled(queue.labels(), stream))));
        writeKind(out, "archive", vhosts.stream().flatMap(StreamMetrics::archivesOf));
    }

    private static Stream<Labelled> archivesOf(VhostReport vhost) {
        return vhost.archives().entrySet().stream()
                .map(archive -> new Labelled(
                        SeriesWriter.labels("exchange", archive.getKey(), "vhost", vhost.name()), archive.getValue()));
    }

    private static void writeKind(SeriesWriter out, String kind, Stream<Labelled> streams) throws IOException {
        List<Labelled> all = streams.toList();
        String prefix = "quayside_" + kind;
        out.write(
                "",
                new Series<Labelled>(
                        prefix + "_messages",
                        "Messages that are retained",
                        each -> each.stream().messages()),
                all,
                Labelled::labels);
        out.write(
                "",
                new Series<Labelled>(
                        prefix + "_bytes",
                        "The size of the retained messages",
                        each -> each.stream().bytes()),
                all,
                Labelled::labels);
    }
}
