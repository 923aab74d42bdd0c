package io.quayside.admin.metrics;

import io.quayside.admin.api.node.NodeFigures;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.report.VhostReport;
import java.util.List;

/** The tables of RabbitMQ's metrics that describe a whole node. */
final class RabbitNodeSeries {
    static final List<Series<NodeFigures>> CHURN = List.of(
            count("connections_opened", "Connections opened", VhostEvent.CONNECTION_OPENED),
            count("connections_closed", "Connections closed", VhostEvent.CONNECTION_CLOSED),
            count("channels_opened", "Channels opened", VhostEvent.CHANNEL_OPENED),
            count("channels_closed", "Channels closed", VhostEvent.CHANNEL_CLOSED),
            count("queues_declared", "Declarations of queues, new or not", VhostEvent.QUEUE_DECLARED),
            count("queues_created", "Queues created", VhostEvent.QUEUE_CREATED),
            count("queues_deleted", "Queues deleted", VhostEvent.QUEUE_DELETED));

    static final List<Series<NodeFigures>> USAGE = List.of(
            new Series<>("process_open_fds", "Open files and sockets", node ->
                    (double) node.files().used().value()),
            new Series<>("process_open_tcp_sockets", "Open sockets of clients", node ->
                    (double) node.sockets().used().value()),
            new Series<>("process_resident_memory_bytes", "The heap in use", node ->
                    (double) node.heapBytes().used().value()),
            new Series<>(
                    "disk_space_available_bytes",
                    "Free space on the data directory's disk",
                    node -> node.freeDiskBytes()
                            .map(free -> (double) free.value())
                            .orElse(Double.NaN)));

    static final List<Series<NodeFigures>> LIMITS = List.of(
            new Series<>("process_max_fds", "The limit on open files and sockets", node ->
                    (double) node.files().limit()),
            new Series<>("process_max_tcp_sockets", "The limit on sockets of clients", node ->
                    (double) node.sockets().limit()),
            new Series<>("resident_memory_limit_bytes", "The limit on the heap", node ->
                    (double) node.heapBytes().limit()),
            new Series<>("disk_space_available_limit_bytes", "Below this much free space, publishers wait", node ->
                    (double) node.reservedDiskBytes()),
            new Series<>("erlang_uptime_seconds", "How long the node has run", node -> node.uptimeMillis() / 1000.0));

    static final List<Series<NodeFigures>> ALARMS = List.of(
            new Series<>(
                    "alarms_file_descriptor_limit",
                    "1 while the sockets of clients are at their limit",
                    node -> node.sockets().used().value() >= node.sockets().limit() ? 1 : 0),
            new Series<>(
                    "alarms_memory_used_watermark",
                    "1 while memory blocks publishers",
                    node -> node.hasMemoryAlarm() ? 1 : 0),
            new Series<>(
                    "alarms_free_disk_space_watermark",
                    "1 while the disk blocks publishers",
                    node -> node.hasDiskAlarm() ? 1 : 0));

    static final List<Series<NodeFigures>> DEAD_LETTERS = List.of(
            count("global_messages_dead_lettered_expired", "Messages that expired", VhostEvent.MESSAGE_EXPIRED),
            count(
                    "global_messages_dead_lettered_rejected",
                    "Messages that consumers rejected",
                    VhostEvent.MESSAGE_REJECTED),
            count(
                    "global_messages_dead_lettered_maxlen",
                    "Messages that a full queue pushed out",
                    VhostEvent.MESSAGE_PUSHED_OUT),
            count(
                    "global_messages_dead_lettered_delivery_limit",
                    "Messages that reached their delivery limit",
                    VhostEvent.DELIVERY_LIMIT_REACHED));

    /** Summed over the vhosts that the node leads. */
    static final List<Series<VhostReport>> OBJECTS = List.of(
            new Series<>("connections", "Open connections", VhostReport::connections),
            new Series<>("channels", "Open channels", VhostReport::channels),
            new Series<>("consumers", "Consumers", VhostReport::consumers),
            new Series<>("queues", "Queues", VhostReport::queues));

    private RabbitNodeSeries() {}

    private static Series<NodeFigures> count(String name, String help, VhostEvent event) {
        return new Series<>(
                name + "_total", help, node -> (double) node.count(event).value());
    }
}
