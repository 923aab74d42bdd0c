package io.quayside.admin.api.clients;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiResponse;
import io.quayside.core.api.Vhost;
import io.quayside.core.message.Value;
import io.quayside.core.report.ChannelMode;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.report.ConnectionReport;
import io.quayside.net.SocketTraffic;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Formats connections, channels and consumers as RabbitMQ's API does. */
public record ClientJson(VhostAccess access) {
    private static final List<String> TLS_FIELDS = List.of(
            "ssl_protocol",
            "ssl_cipher",
            "ssl_hash",
            "ssl_key_exchange",
            "peer_cert_subject",
            "peer_cert_issuer",
            "peer_cert_validity");

    /** @param sockets by the names of their connections */
    ObjectNode connection(ConnectionReport connection, Map<String, SocketTraffic> sockets) {
        ConnectionInfo info = connection.info();
        ObjectNode json = owner(connection)
                .put("type", "network")
                .put("state", state(connection))
                .put("protocol", info.protocol().label())
                .put("host", info.local().host())
                .put("port", info.local().port())
                .put("ssl", !info.tlsVersion().isEmpty())
                .put("connected_at", info.connectedAt())
                .put("channels", connection.channels().size())
                .put("consumers", connection.consumers().size())
                .setAll(CommonJson.connection(info));
        if (info.tlsVersion().isEmpty()) {
            TLS_FIELDS.forEach(json::putNull);
        } else {
            json.put("ssl_protocol", info.tlsVersion().toLowerCase(Locale.ROOT));
        }
        Optional.ofNullable(sockets.get(info.name())).ifPresent(socket -> {
            CommonJson.put(json, "recv_oct", socket.bytesRead());
            CommonJson.put(json, "send_oct", socket.bytesWritten());
            json.put("recv_cnt", socket.reads())
                    .put("send_cnt", socket.writes())
                    .put("send_pend", socket.unsentBytes());
        });
        json.set("client_properties", CommonJson.table(info.properties()));
        Optional.ofNullable(info.properties().get("connection_name"))
                .ifPresent(name -> json.put("user_provided_name", name.show()));
        if (!connection.clientId().isEmpty()) {
            json.put("container_id", connection.clientId());
        }
        return json.setAll((ObjectNode) CommonJson.table(info.negotiated()));
    }

    /** During an alarm, RabbitMQ calls a connection that publishes blocked, and any other blocking. */
    private String state(ConnectionReport connection) {
        if (access.broker().findVhost(connection.vhost()).map(Vhost::alarm).isEmpty()) {
            return "running";
        }
        return connection.hasPublished() ? "blocked" : "blocking";
    }

    private ObjectNode owner(ConnectionReport connection) {
        return ApiResponse.object()
                .put("vhost", connection.vhost())
                .put("user", connection.user())
                .put("user_who_performed_action", connection.user())
                .put("node", access.nodeOf(connection.vhost()));
    }

    ObjectNode channel(ClientChannel channel) {
        ConnectionReport.Channel report = channel.report();
        ChannelMode mode = report.mode();
        ObjectNode json = owner(channel.connection())
                .put("name", channel.name())
                .put("number", mode.number())
                .put("state", "running")
                .put("confirm", mode.confirms())
                .put("transactional", mode.transactional())
                .put("prefetch_count", mode.prefetch())
                .put("global_prefetch_count", report.sharedPrefetch())
                .put("consumer_count", report.consumers())
                .put("messages_unacknowledged", report.leases())
                .put("messages_unconfirmed", report.unconfirmed())
                .put("messages_uncommitted", report.staged());
        // The core learns of a transaction's acknowledgements only at its commit.
        if (!mode.transactional()) {
            json.put("acks_uncommitted", 0);
        }
        json.set(
                "connection_details", CommonJson.connection(channel.connection().info()));
        return json.set("message_stats", CommonJson.clientStats(report.counts()));
    }

    ObjectNode channelInDetail(ClientChannel channel) {
        ObjectNode json = channel(channel);
        consumers(
                        List.of(channel.connection()),
                        consumer ->
                                consumer.channel() == channel.report().mode().number())
                .forEach(json.putArray("consumer_details")::add);
        CommonJson.putDetailedRates(json, "publishes", "deliveries");
        return json;
    }

    public Stream<ObjectNode> consumers(
            List<ConnectionReport> connections, Predicate<ConnectionReport.Consumer> which) {
        return connections.stream()
                .flatMap(connection ->
                        connection.consumers().stream().filter(which).map(consumer -> consumer(connection, consumer)));
    }

    private ObjectNode consumer(ConnectionReport connection, ConnectionReport.Consumer consumer) {
        ObjectNode json = ApiResponse.object()
                .put("consumer_tag", consumer.tag())
                .put("protocol", connection.info().protocol().label())
                .put("ack_required", consumer.acknowledges())
                .put("exclusive", consumer.exclusive())
                .put("active", consumer.active())
                .put(
                        "activity_status",
                        !consumer.active() ? "waiting" : consumer.singleActive() ? "single_active" : "up")
                .put("prefetch_count", consumer.prefetch())
                .put("messages_unacknowledged", consumer.leases())
                // Hop decodes 32 bits, so the largest such number stands for no timeout.
                .put("consumer_timeout", Math.min(consumer.timeoutMillis(), Integer.MAX_VALUE))
                .put("selector", consumer.selector());
        json.set(
                "arguments",
                CommonJson.table(
                        consumer.priority() == 0 ? Map.of() : Map.of("x-priority", Value.of(consumer.priority()))));
        json.putObject("queue").put("name", consumer.queue()).put("vhost", connection.vhost());
        return json.set(
                "channel_details",
                CommonJson.connection(connection.info())
                        .put("name", ClientChannel.name(connection, consumer.channel()))
                        .put("connection_name", connection.info().name())
                        .put("number", consumer.channel())
                        .put("node", access.nodeOf(connection.vhost()))
                        .put("user", connection.user()));
    }
}
