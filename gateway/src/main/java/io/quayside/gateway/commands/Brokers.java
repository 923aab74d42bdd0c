package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.ManagementClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.migration.definitions.ExportedItem;
import io.quayside.bridge.rabbit.RabbitSource;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The two sides of a migration, and the vhosts that it is about. */
final class Brokers {
    /** The name of the bridge that joins a vhost. */
    static final String BRIDGE = "migration";

    private static final Duration TIME_TO_JOIN = Duration.ofMinutes(2);

    static final long POLL_MILLIS = 250;

    final ManagementClient old;
    final ManagementClient quayside;
    final JsonNode oldOverview;

    private final Login login;
    private final @Nullable Path authorities;
    private final @Nullable String statedAmqp;
    private final JsonNode firstExport;
    private final boolean isForAllVhosts;
    private final List<String> vhosts;
    private @Nullable String foundAmqp;

    /** @param chosen empty for all vhosts */
    Brokers(
            Login login,
            @Nullable Path authorities,
            @Nullable String amqp,
            ManagementClient quayside,
            List<String> chosen)
            throws IOException {
        this.login = login;
        this.authorities = authorities;
        this.statedAmqp = amqp;
        this.old = new ManagementClient(login, authorities);
        this.quayside = quayside;
        this.oldOverview = old.get("overview");
        JsonNode overview = quayside.get("overview");
        if (oldOverview.has("quayside_version") || !overview.has("quayside_version")) {
            throw new Failure(Failure.Kind.USAGE, "--from must be RabbitMQ, and --to Quayside, also for abort");
        } else if (amqp != null && !amqp.matches("amqps?://[\\w.:\\[\\]-]+/?")) {
            throw new Failure(
                    Failure.Kind.USAGE, "--from-amqp must be like amqp://host:5672; the login is that of --from");
        }
        this.firstExport = old.get("definitions");
        this.isForAllVhosts = chosen.isEmpty();
        List<String> all = firstExport
                .path("vhosts")
                .valueStream()
                .map(vhost -> vhost.path("name").asText())
                .sorted()
                .toList();
        for (String vhost : chosen) {
            if (!all.contains(vhost)) {
                throw new Failure(Failure.Kind.NOT_FOUND, "RabbitMQ has no vhost '" + vhost + "'");
            }
        }
        this.vhosts = chosen.isEmpty() ? all : chosen.stream().distinct().toList();
    }

    List<String> vhosts() {
        return vhosts;
    }

    boolean isForAllVhosts() {
        return isForAllVhosts;
    }

    boolean rabbitHasStatistics() {
        return !oldOverview.path("disable_stats").asBoolean();
    }

    String rabbitUser() {
        return login.user();
    }

    /** The permissions that RabbitMQ had when the command began. */
    JsonNode rabbitPermissions() {
        return firstExport.path("permissions");
    }

    /** With the internal exchanges, which RabbitMQ's export omits from 4.2.9 on. */
    JsonNode exportOfRabbit() {
        ObjectNode export = (ObjectNode) old.get("definitions");
        Set<ExportedItem.Id> listed = ExportedItem.allOf(export).keySet();
        for (String vhost : vhosts) {
            for (JsonNode exchange : exchangesOnRabbit(vhost)) {
                ExportedItem.Id id = ExportedItem.Id.of(
                        ExportedItem.Kind.EXCHANGE, vhost, exchange.path("name").asText());
                if (exchange.path("internal").asBoolean() && !listed.contains(id)) {
                    export.withArrayProperty("exchanges")
                            .add(((ObjectNode) exchange)
                                    .retain(
                                            "vhost",
                                            "name",
                                            "type",
                                            "durable",
                                            "auto_delete",
                                            "internal",
                                            "arguments"));
                }
            }
        }
        return export;
    }

    List<JsonNode> exchangesOnRabbit(String vhost) {
        return old.get(path("exchanges", vhost) + "?disable_stats=true")
                .valueStream()
                .toList();
    }

    Map<String, QueueSnapshot> queuesOnRabbit(String vhost) {
        return QueueSnapshot.allOnRabbit(old, vhost, rabbitHasStatistics(), firstExport);
    }

    Map<String, QueueSnapshot> queuesOnQuayside(String vhost) {
        return QueueSnapshot.allOnQuayside(quayside, vhost);
    }

    /** By queue, without those of bridges. It must not be asked of a RabbitMQ whose statistics are off. */
    static Map<String, Long> listedConsumers(ManagementClient side, String vhost) {
        return side.get(path("consumers", vhost))
                .valueStream()
                .filter(consumer -> !consumer.path("consumer_tag").asText().startsWith(RabbitSource.TAG))
                .collect(Collectors.groupingBy(
                        consumer -> consumer.at("/queue/name").asText(), Collectors.counting()));
    }

    /** By queue, without the migration's own. With RabbitMQ's statistics off, Quayside counts them over AMQP. */
    Map<String, Long> consumersOnRabbit(String vhost) {
        if (rabbitHasStatistics()) {
            return listedConsumers(old, vhost);
        }
        Map<String, Long> consumers = new HashMap<>();
        quayside.post("migration/consumers", settings(vhost, "finish"))
                .properties()
                .forEach(queue -> consumers.put(queue.getKey(), queue.getValue().asLong()));
        migration(vhost).stream()
                .flatMap(status -> status.path("queues").valueStream())
                .filter(queue -> queue.path("consumes_there").asBoolean())
                .forEach(queue -> consumers.merge(queue.path("name").asText(), -1L, Long::sum));
        consumers.values().removeIf(count -> count <= 0);
        return consumers;
    }

    Set<String> migratingVhosts() {
        return quayside.get("bridges")
                .valueStream()
                .filter(bridge -> bridge.has("phase"))
                .map(bridge -> bridge.path("vhost").asText())
                .collect(Collectors.toSet());
    }

    private Optional<JsonNode> migration(String vhost) {
        try {
            return Optional.of(quayside.get(path("bridges", vhost, BRIDGE)));
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.NOT_FOUND) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /** Returns the migration's status, once it has looked at both sides. One that never could is removed again. */
    JsonNode join(String vhost, String phase) throws InterruptedException {
        if (migration(vhost).filter(status -> !status.has("phase")).isPresent()) {
            throw new Failure(Failure.Kind.REFUSED, "vhost '" + vhost + "' has another bridge called '" + BRIDGE + "'");
        }
        boolean isNew = quayside.put(
                path("bridges", vhost, BRIDGE), Map.of("migrate", settings(vhost, phase), "paused", false));
        for (long until = System.nanoTime() + TIME_TO_JOIN.toNanos(); ; Thread.sleep(POLL_MILLIS)) {
            JsonNode status = quayside.get(path("bridges", vhost, BRIDGE));
            if (status.path("round").asLong() > 0) {
                return status;
            } else if (status.has("last_error") || System.nanoTime() - until > 0) {
                if (isNew) {
                    quayside.delete(path("bridges", vhost, BRIDGE) + "?force=true");
                }
                throw new Failure(
                        Failure.Kind.UNREACHABLE,
                        "Quayside cannot work with RabbitMQ's vhost '" + vhost + "': "
                                + status.path("last_error")
                                        .asText("it does not answer")
                                        .replaceFirst("^source: ", "")
                                + "\nBoth of its ports must be within reach of Quayside's machine. --from-amqp names another for AMQP.");
            }
        }
    }

    private Map<String, String> settings(String vhost, String phase) {
        Map<String, String> migrate = new TreeMap<>(Map.of(
                "management",
                login.into(login.url()),
                "rabbitmq",
                login.into(amqpUrl()) + "/" + path(vhost),
                "phase",
                phase));
        Optional.ofNullable(authorities)
                .ifPresent(file -> migrate.put("ca-file", file.toAbsolutePath().toString()));
        return migrate;
    }

    /** Over TLS if the management port is, so that the password stays as private as it was. */
    String amqpUrl() {
        if (statedAmqp != null) {
            return statedAmqp.replaceFirst("/$", "");
        }
        if (foundAmqp == null) {
            boolean secure = login.url().startsWith("https");
            String origin =
                    (secure ? "amqps://" : "amqp://") + URI.create(login.url()).getHost() + ":";
            foundAmqp = reportedPort(secure)
                    .map(port -> origin + port)
                    .or(this::amqpUrlInUse)
                    .or(() -> usualPortIfOpen(secure).map(port -> origin + port))
                    .orElseThrow(() -> new Failure(
                            Failure.Kind.REFUSED,
                            "RabbitMQ reports no port for " + (secure ? "AMQP over TLS" : "plain AMQP")
                                    + (rabbitHasStatistics() ? "" : ", as its statistics are off")
                                    + "; name one with --from-amqp"));
        }
        return foundAmqp;
    }

    private Optional<Integer> reportedPort(boolean secure) {
        return oldOverview
                .path("listeners")
                .valueStream()
                .filter(listener -> listener.path("protocol").asText().equals(secure ? "amqp/ssl" : "amqp")
                        && listener.path("node").equals(oldOverview.path("node")))
                .map(listener -> listener.path("port").asInt())
                .findFirst();
    }

    /** That of an earlier step. */
    private Optional<String> amqpUrlInUse() {
        return vhosts.stream()
                .flatMap(vhost -> migration(vhost).stream())
                .filter(status -> status.has("phase"))
                .map(status -> URI.create(status.path("from").asText()))
                .map(url -> url.getScheme() + "://" + url.getAuthority())
                .findFirst();
    }

    private Optional<Integer> usualPortIfOpen(boolean secure) {
        int port = secure ? 5671 : 5672;
        try {
            old.get("health/checks/port-listener/" + port);
            return Optional.of(port);
        } catch (Failure noSuchListener) {
            return Optional.empty();
        }
    }
}
