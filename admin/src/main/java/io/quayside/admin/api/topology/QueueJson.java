package io.quayside.admin.api.topology;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.streams.StreamJson;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.http.ApiResponse;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.report.QueueReport;
import io.quayside.core.topology.Policies;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.net.NodeNames;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Formats queues as RabbitMQ's API does. One serves one request, since it remembers where each vhost is. */
final class QueueJson {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSxxx", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final VhostAccess access;
    private final long now;
    private final Map<String, ObjectNode> replicasByVhost = new HashMap<>();
    private final Map<String, String> nodeByVhost = new HashMap<>();

    QueueJson(VhostAccess access) {
        this.access = access;
        this.now = access.broker().clock().millis();
    }

    ObjectNode of(QueueReport queue) {
        QueueDefinition definition = queue.definition();
        ObjectNode json = DefinitionsExport.queue(queue.vhost(), definition.withSettings(definition.declaredSettings()))
                .put("exclusive", definition.exclusive())
                .put("type", definition.text(QueueSetting.QUEUE_TYPE))
                .put("node", nodeOf(queue.vhost()))
                .put("state", stateOf(queue))
                // An Erlang process's figure, without which some monitoring templates fail.
                .put("memory", 0)
                .putNull("policy")
                .putNull("operator_policy");
        if (!definition.declaredSettings().equals(definition.settings())) {
            json.set("effective_arguments", CommonJson.table(definition.currentSettings()));
        }
        json.setAll(CommonJson.policies(queue.policies()));
        json.set("effective_policy_definition", CommonJson.table(Policies.merged(queue.policies())));
        if (queue.rules().deliveryLimit() != QueueRules.NO_LIMIT) {
            json.put("delivery_limit", queue.rules().deliveryLimit());
        } else if (definition.isQuorum() && !queue.rules().hasDefaultDeliveryLimit()) {
            // Only if stated: NServiceBus answers "unlimited" with a policy, and fails if another policy applies.
            json.put("delivery_limit", "unlimited");
        }
        if (definition.isQuorum() || definition.isStream()) {
            json.setAll(replicasByVhost.computeIfAbsent(queue.vhost(), this::replicas));
        }
        putMessages(json, queue);
        Optional.ofNullable(queue.position()).ifPresent(position -> json.set("position", StreamJson.of(position)));
        // RabbitMQ counts a stream's messages as ready.
        Optional.ofNullable(queue.stream())
                .ifPresent(stream -> json.put("messages", stream.messages() + queue.total())
                        .put("messages_ready", stream.messages())
                        .put("message_bytes", stream.bytes())
                        .set("stream", StreamJson.of(stream)));
        putClients(json, queue);
        return json;
    }

    private static String stateOf(QueueReport queue) {
        if (queue.damaged()) {
            return "damaged";
        }
        return queue.paused() ? "paused" : "running";
    }

    private static void putMessages(ObjectNode json, QueueReport queue) {
        json.setAll(CommonJson.messageCounts(queue.ready(), queue.leased(), queue.delayed(), queue.depthRates()));
        json.put("messages", queue.total())
                .put("messages_dlx", queue.waitingDeadLetters())
                .put("message_bytes", queue.readyBytes() + queue.leasedBytes())
                .put("message_bytes_ready", queue.readyBytes())
                .put("message_bytes_unacknowledged", queue.leasedBytes())
                .put("head_message_timestamp", queue.oldestArrival() == 0 ? null : queue.oldestArrival() / 1000);
        if (queue.idleSince() != 0) {
            json.put("idle_since", TIME.format(Instant.ofEpochMilli(queue.idleSince())));
        }
        json.set("message_stats", CommonJson.stats(queue.counts(), CommonJson.QUEUE_STATS));
    }

    private void putClients(ObjectNode json, QueueReport queue) {
        json.put("consumers", queue.consumers())
                .put("consumer_capacity", queue.consumerCapacity())
                .put("consumer_utilisation", queue.consumerCapacity())
                .put("waiting_receives", queue.waitingReceives())
                .put("polled", queue.isPolled(now))
                .put("exclusive_consumer_tag", queue.exclusiveConsumer())
                .put("single_active_consumer_tag", queue.singleActiveConsumer());
        Optional.ofNullable(queue.owner())
                .ifPresent(owner -> json.set("owner_pid_details", CommonJson.connection(owner)));
        json.set("producer_protocols", CommonJson.protocols(queue.producerProtocols()));
        json.set("consumer_protocols", CommonJson.protocols(queue.consumerProtocols()));
    }

    private String nodeOf(String vhost) {
        return nodeByVhost.computeIfAbsent(vhost, access::nodeOf);
    }

    /** A queue's copies are those of its vhost. */
    private ObjectNode replicas(String vhost) {
        Optional<ClusterAdmin.Group> group = access.broker().cluster().stream()
                .flatMap(cluster -> cluster.status().vhosts().stream())
                .filter(each -> each.name().equals(vhost))
                .findFirst();
        ObjectNode json = ApiResponse.object().put("leader", nodeOf(vhost));
        json.set("members", nodes(vhost, group.map(ClusterAdmin.Group::voters)));
        return json.set("online", nodes(vhost, group.map(ClusterAdmin.Group::current)));
    }

    private JsonNode nodes(String vhost, Optional<List<String>> inCluster) {
        return CommonJson.texts(
                inCluster.map(nodes -> nodes.stream().map(NodeNames::of)).orElseGet(() -> Stream.of(nodeOf(vhost))));
    }
}
