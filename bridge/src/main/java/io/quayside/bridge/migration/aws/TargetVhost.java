package io.quayside.bridge.migration.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.management.ManagementApi;
import io.quayside.bridge.management.ManagementClient;
import io.quayside.bridge.spec.AwsAccess;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.json.Json;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The vhost that takes an account's place, and the migration's bridges in it, through Quayside's management API. */
final class TargetVhost {
    static final String PARKED = "migration.parked";
    private static final String BRIDGE_PREFIX = "aws-migration.";

    /** Half of an ordinary bridge's, because each 20 cost a thread and a migration has many bridges. */
    private static final int PREFETCH = 100;

    final String name;
    private final ManagementApi api;
    private final String accountId;
    private final Map<String, String> accountIds = new HashMap<>();
    private final JsonNode overview;

    /** @param chosenName null for the vhost that has the account's id, or else a new vhost */
    TargetVhost(ManagementApi api, JsonNode overview, @Nullable String chosenName, String accountId) {
        this.api = api;
        this.overview = overview;
        this.accountId = accountId;
        api.get("vhosts")
                .forEach(vhost -> accountIds.put(
                        vhost.path("name").asText(), vhost.path("aws_account").asText()));
        this.name = chosenName != null ? chosenName : ownerOfId().orElse("aws-" + accountId);
    }

    private Optional<String> ownerOfId() {
        return accountIds.keySet().stream()
                .filter(vhost -> accountId.equals(accountIds.get(vhost)))
                .findFirst();
    }

    boolean exists() {
        return accountIds.containsKey(name);
    }

    String region() {
        return overview.path("aws_region").asText();
    }

    /** The server's public URL, or else its SQS port on the host of the management API. */
    String awsUrl() {
        return overview.path("aws_public_url")
                .asText("http://" + URI.create(api.url()).getHost() + ":"
                        + portsFor("sqs").findFirst().orElse(0));
    }

    private Stream<Integer> portsFor(String protocols) {
        return overview.path("listeners")
                .valueStream()
                .filter(listener -> listener.path("protocol").asText().matches(protocols))
                .map(listener -> listener.path("port").asInt());
    }

    /** Why the queues cannot be joined to this vhost. */
    List<String> obstacles(List<AwsResources.Queue> queues) {
        List<String> found = new ArrayList<>();
        if (exists() && !accountId.equals(accountIds.get(name))) {
            found.add("vhost '" + name + "' has the account id " + accountIds.get(name)
                    + ", so the ARNs and policies of account " + accountId
                    + " would not apply in it. Leave out --vhost");
        } else if (!exists()) {
            ownerOfId()
                    .ifPresent(owner -> found.add(
                            "the account id " + accountId + " belongs to vhost '" + owner + "'. Leave out --vhost"));
        }
        if (queues.stream().limit(1).anyMatch(this::isServedHere)) {
            found.add("the queues to migrate are Quayside's own. Check --aws-endpoint and AWS_ENDPOINT_URL");
        }
        Map<String, JsonNode> bridges = bridges();
        Map<String, JsonNode> existing = queues();
        for (AwsResources.Queue queue : queues) {
            JsonNode bridge = bridges.get(queue.name());
            JsonNode here = existing.get(queue.name());
            if (bridge != null && !sourceUrl(bridge).equals(queue.url())) {
                found.add(queue + " is already being migrated from " + sourceUrl(bridge));
            } else if (here != null
                    && here.path("arguments").path(QueueSetting.FIFO.key()).asBoolean() != queue.isFifo()) {
                found.add(queue + " is FIFO on only one side. Delete it on Quayside");
            }
        }
        long needed = api.get("bridges")
                        .valueStream()
                        .filter(bridge -> !bridge.path("kind").asText().equals("subscription"))
                        .count()
                + queues.stream()
                        .filter(queue -> !bridges.containsKey(queue.name()))
                        .count();
        if (needed > BridgeSpec.MAX_PER_SERVER) {
            found.add("each queue needs a bridge, which makes " + needed + ", and a server has at most "
                    + BridgeSpec.MAX_PER_SERVER + ". Migrate in parts, with --prefix");
        }
        return found;
    }

    private boolean isServedHere(AwsResources.Queue queue) {
        URI url = URI.create(queue.url());
        String host = URI.create(api.url()).getHost();
        boolean isSameHost = host.equalsIgnoreCase(url.getHost())
                || Stream.of(host, url.getHost()).allMatch(each -> each.matches("localhost|127\\.0\\.0\\.1"));
        return queue.url().startsWith(awsUrl().replaceFirst("/?$", "/"))
                || (isSameHost && portsFor("sqs(/ssl)?").anyMatch(port -> port == url.getPort()));
    }

    static String sourceUrl(JsonNode bridge) {
        return bridge.path("from").asText().replaceFirst("^SQS ", "");
    }

    JsonNode export() {
        return read("definitions");
    }

    /** Makes the vhost if it is missing. Returns a line for each item that was left out. */
    List<String> load(ObjectNode definitions) {
        api.put(ManagementClient.path("vhosts", name), Map.of("aws_account", accountId));
        accountIds.put(name, accountId);
        return api.post(ManagementClient.path("definitions", name), definitions)
                .path("not_carried_over")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    /** The vhost's queues by their names. */
    Map<String, JsonNode> queues() {
        return read("queues")
                .valueStream()
                .collect(Collectors.toMap(queue -> queue.path("name").asText(), queue -> queue));
    }

    /** The messages that each queue has now, by its name. Includes those that are in flight or delayed. */
    Map<String, Long> count() {
        Map<String, Long> counts = new TreeMap<>();
        queues().forEach(
                        (queue, json) -> counts.put(queue, json.path("messages").asLong()));
        return counts;
    }

    /** The queues on which a client is consuming or polling. Bridges do not count. */
    Set<String> consumedQueues() {
        return Stream.concat(
                        queues().values().stream()
                                .filter(queue -> queue.path("polled").asBoolean())
                                .map(queue -> queue.path("name").asText()),
                        read("consumers")
                                .valueStream()
                                .filter(consumer ->
                                        !consumer.path("consumer_tag").asText().equals("bridge"))
                                .map(consumer -> consumer.at("/queue/name").asText()))
                .collect(Collectors.toSet());
    }

    /** The migration's bridges, by the names of their queues. */
    Map<String, JsonNode> bridges() {
        return read("bridges")
                .valueStream()
                .filter(bridge -> bridge.path("name").asText().startsWith(BRIDGE_PREFIX))
                .collect(Collectors.toMap(
                        bridge -> bridge.path("name").asText().substring(BRIDGE_PREFIX.length()), bridge -> bridge));
    }

    /** {@code start} leaves a paused bridge paused. The last step needs every bridge to run. */
    void putBridge(AwsResources.Queue queue, AwsAccess access, BridgeSpec.Phase phase) {
        ObjectNode bridge = Json.MAPPER
                .createObjectNode()
                .put(BridgeSpec.AWS_MIGRATION, phase.name().toLowerCase(Locale.ROOT))
                .put("park", PARKED)
                .put("prefetch", PREFETCH);
        if (phase != BridgeSpec.Phase.START) {
            bridge.put("paused", false);
        }
        bridge.putObject("to").put("queue", queue.name());
        ObjectNode from = bridge.putObject("from").put("sqs", queue.url()).put("region", access.region());
        Optional.ofNullable(access.endpoint()).ifPresent(endpoint -> from.put("endpoint", endpoint.toString()));
        if (!access.accessKey().isEmpty()) {
            from.put("access-key", access.accessKey()).put("secret-key", access.secretKey());
        }
        api.put(bridgePath(queue.name()), bridge);
    }

    void deleteBridge(String queue) {
        api.delete(bridgePath(queue));
    }

    private String bridgePath(String queue) {
        return ManagementClient.path("bridges", name, BRIDGE_PREFIX + queue);
    }

    private JsonNode read(String list) {
        return exists() ? api.get(ManagementClient.path(list, name)) : MissingNode.getInstance();
    }
}
