package io.quayside.admin.metrics;

import io.quayside.admin.api.clients.ClientChannel;
import io.quayside.core.report.ConnectionReport;
import io.quayside.core.report.QueueReport;
import io.quayside.net.SocketTraffic;
import java.util.List;

/** The tables of RabbitMQ's gauges of queues, channels and connections. */
final class RabbitObjectSeries {
    static final List<Series<QueueReport>> QUEUE_DEPTH = List.of(
            new Series<>("queue_messages_ready", "Messages that can be delivered", queue -> (double) queue.ready()),
            new Series<>("queue_messages_unacked", "Messages that consumers hold", QueueReport::leased),
            new Series<>(
                    "queue_messages",
                    "Messages that are ready, held, delayed or waiting to be dead-lettered",
                    QueueReport::total));

    static final List<Series<QueueReport>> QUEUE_CONSUMERS =
            List.of(new Series<>("queue_consumers", "Consumers", QueueReport::consumers));

    static final List<Series<QueueReport>> QUEUE_BYTES = List.of(
            new Series<>("queue_messages_bytes", "The bodies of ready and held messages", queue ->
                    (double) (queue.readyBytes() + queue.leasedBytes())),
            new Series<>(
                    "queue_messages_ready_bytes", "The bodies of ready messages", queue -> (double) queue.readyBytes()),
            new Series<>("queue_messages_unacked_bytes", "The bodies of held messages", queue ->
                    (double) queue.leasedBytes()));

    /** A sum of these would mean nothing. */
    static final List<Series<QueueReport>> QUEUE_STATE = List.of(
            new Series<>(
                    "queue_consumer_capacity",
                    "1 if a new message could be delivered at once",
                    QueueReport::consumerCapacity),
            new Series<>(
                    "queue_consumer_utilisation",
                    "1 if a new message could be delivered at once",
                    QueueReport::consumerCapacity),
            new Series<>(
                    "queue_head_message_timestamp",
                    "When the oldest ready message arrived, in seconds since 1970",
                    queue -> queue.oldestArrival() == 0 ? Double.NaN : Math.floor(queue.oldestArrival() / 1000.0)));

    static final List<Series<ClientChannel>> CHANNELS = List.of(
            new Series<>(
                    "channel_consumers",
                    "Consumers on the channel",
                    channel -> channel.report().consumers()),
            new Series<>(
                    "channel_messages_unacked",
                    "Messages that the channel holds",
                    channel -> channel.report().leases()),
            new Series<>(
                    "channel_messages_unconfirmed",
                    "Confirms that wait for the disk",
                    channel -> channel.report().unconfirmed()),
            new Series<>(
                    "channel_messages_uncommitted",
                    "Messages in an open transaction",
                    channel -> channel.report().staged()),
            new Series<>(
                    "consumer_prefetch",
                    "The prefetch of each new consumer",
                    channel -> channel.report().mode().prefetch()),
            new Series<>(
                    "channel_prefetch",
                    "The prefetch that the channel's consumers share",
                    channel -> channel.report().sharedPrefetch()));

    static final List<Series<ConnectionReport>> CONNECTIONS = List.of(new Series<>(
            "connection_channels",
            "Channels on the connection",
            connection -> connection.channels().size()));

    static final List<Series<SocketTraffic>> SOCKETS = List.of(
            new Series<>("connection_incoming_bytes_total", "Bytes received", socket ->
                    (double) socket.bytesRead().value()),
            new Series<>("connection_outgoing_bytes_total", "Bytes sent", socket ->
                    (double) socket.bytesWritten().value()));

    private RabbitObjectSeries() {}
}
