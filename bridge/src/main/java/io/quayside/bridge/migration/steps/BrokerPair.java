package io.quayside.bridge.migration.steps;

import static io.quayside.bridge.management.ManagementClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.management.ManagementApi;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ManagementException.Reason;
import io.quayside.bridge.management.ManagementLogin;
import io.quayside.bridge.migration.definitions.ExportedItem;
import io.quayside.bridge.rabbit.RabbitSource;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The two brokers of a migration, reached through their management APIs, and the vhosts that it moves. */
public final class BrokerPair {
    /** The name of the bridge that joins a vhost. */
    static final String BRIDGE_NAME = "migration";

    private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(2);

    static final long POLL_MILLIS = 250;

    final ManagementApi rabbit;
    final ManagementApi quayside;
    final JsonNode rabbitOverview;

    private final ManagementLogin login;
    private final @Nullable Path rabbitCaFile;
    private final @Nullable String givenAmqpUrl;
    private final JsonNode firstExport;
    private final boolean isForAllVhosts;
    private final List<String> vhosts;
    private @Nullable String discoveredAmqpUrl;

    /**
     * @param login RabbitMQ's, which the migration's bridges are given
     * @param chosen empty for all vhosts
     */
    public BrokerPair(
            ManagementLogin login,
            @Nullable Path rabbitCaFile,
            @Nullable String amqp,
            ManagementApi rabbit,
            ManagementApi quayside,
            List<String> chosen) {
        this.login = login;
        this.rabbitCaFile = rabbitCaFile;
        this.givenAmqpUrl = amqp;
        this.rabbit = rabbit;
        this.quayside = quayside;
        this.rabbitOverview = rabbit.get("overview");
        JsonNode overview = quayside.get("overview");
        if (rabbitOverview.has("quayside_version") || !overview.has("quayside_version")) {
            throw new ManagementException(
                    Reason.INVALID_ARGUMENT, "--from must be RabbitMQ, and --to Quayside, also for abort");
        } else if (amqp != null) {
            requireAmqpUrl(amqp);
        }
        this.firstExport = rabbit.get("definitions");
        this.isForAllVhosts = chosen.isEmpty();
        List<String> all = firstExport
                .path("vhosts")
                .valueStream()
                .map(vhost -> vhost.path("name").asText())
                .sorted()
                .toList();
        for (String vhost : chosen) {
            if (!all.contains(vhost)) {
                throw new ManagementException(Reason.NOT_FOUND, "RabbitMQ has no vhost '" + vhost + "'");
            }
        }
        this.vhosts = chosen.isEmpty() ? all : chosen.stream().distinct().toList();
    }

    public static void requireAmqpUrl(String url) {
        if (!url.matches("amqps?://[\\w.:\\[\\]-]+/?")) {
            throw new ManagementException(
                    Reason.INVALID_ARGUMENT, "--from-amqp must be like amqp://host:5672; the login is that of --from");
        }
    }

    List<String> vhosts() {
        return vhosts;
    }

    boolean isForAllVhosts() {
        return isForAllVhosts;
    }

    boolean rabbitHasStatistics() {
        return !rabbitOverview.path("disable_stats").asBoolean();
    }

    String rabbitUser() {
        return login.user();
    }

    /** The permissions that RabbitMQ had when the command began. */
    JsonNode rabbitPermissions() {
        return firstExport.path("permissions");
    }

    /** RabbitMQ's definitions, with the internal exchanges that its export omits from 4.2.9 on. */
    JsonNode exportOfRabbit() {
        ObjectNode export = (ObjectNode) rabbit.get("definitions");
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
        return rabbit.get(path("exchanges", vhost) + "?disable_stats=true")
                .valueStream()
                .toList();
    }

    Map<String, QueueSnapshot> queuesOnRabbit(String vhost) {
        return QueueSnapshot.allOnRabbit(rabbit, vhost, rabbitHasStatistics(), firstExport);
    }

    Map<String, QueueSnapshot> queuesOnQuayside(String vhost) {
        return QueueSnapshot.allOnQuayside(quayside, vhost);
    }

    /** Counts consumers by queue, without those of bridges. A RabbitMQ whose statistics are off cannot answer this. */
    static Map<String, Long> listedConsumers(ManagementApi side, String vhost) {
        return listedConsumers(side, vhost, consumer -> true);
    }

    private static Map<String, Long> listedConsumers(ManagementApi side, String vhost, Predicate<JsonNode> which) {
        return side.get(path("consumers", vhost))
                .valueStream()
                .filter(which)
                .filter(consumer -> !consumer.path("consumer_tag").asText().startsWith(RabbitSource.TAG))
                .collect(Collectors.groupingBy(
                        consumer -> consumer.at("/queue/name").asText(), Collectors.counting()));
    }

    /**
     * Counts consumers by queue, without the migration's own. If RabbitMQ's statistics are off, Quayside counts them
     * over AMQP.
     */
    Map<String, Long> consumersOnRabbit(String vhost) {
        if (rabbitHasStatistics()) {
            // For minutes after its channel has closed, RabbitMQ 3 lists a stream's consumer without a channel.
            Set<String> streams = queuesOnRabbit(vhost).values().stream()
                    .filter(QueueSnapshot::isStream)
                    .map(QueueSnapshot::name)
                    .collect(Collectors.toSet());
            return listedConsumers(
                    rabbit,
                    vhost,
                    consumer -> !consumer.path("channel_details").isEmpty()
                            || !streams.contains(consumer.at("/queue/name").asText()));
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

    /** The queues on Quayside that have a consumer other than a bridge, or a client that polls. */
    Set<String> consumedOnQuayside(String vhost) {
        Set<String> consumed = new HashSet<>(listedConsumers(quayside, vhost).keySet());
        quayside.get(path("queues", vhost) + "?columns=name,polled")
                .valueStream()
                .filter(queue -> queue.path("polled").asBoolean())
                .forEach(queue -> consumed.add(queue.path("name").asText()));
        return consumed;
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
            return Optional.of(quayside.get(path("bridges", vhost, BRIDGE_NAME)));
        } catch (ManagementException failure) {
            if (failure.reason() == Reason.NOT_FOUND) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /**
     * Sets the vhost's migration bridge to a phase, and returns its status once it has examined both brokers. A new
     * bridge that cannot do so is deleted again.
     */
    JsonNode join(String vhost, String phase) throws InterruptedException {
        if (migration(vhost).filter(status -> !status.has("phase")).isPresent()) {
            throw new ManagementException(
                    Reason.REFUSED, "vhost '" + vhost + "' has another bridge called '" + BRIDGE_NAME + "'");
        }
        boolean isNew = quayside.put(
                path("bridges", vhost, BRIDGE_NAME), Map.of("migrate", settings(vhost, phase), "paused", false));
        for (long until = System.nanoTime() + JOIN_TIMEOUT.toNanos(); ; Thread.sleep(POLL_MILLIS)) {
            JsonNode status = quayside.get(path("bridges", vhost, BRIDGE_NAME));
            if (status.path("round").asLong() > 0) {
                return status;
            } else if (status.has("last_error") || System.nanoTime() - until > 0) {
                if (isNew) {
                    quayside.delete(path("bridges", vhost, BRIDGE_NAME) + "?force=true");
                }
                throw new ManagementException(
                        Reason.UNREACHABLE,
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
                login.embeddedIn(login.url()),
                "rabbitmq",
                login.embeddedIn(amqpUrl()) + "/" + path(vhost),
                "phase",
                phase));
        Optional.ofNullable(rabbitCaFile)
                .ifPresent(file -> migrate.put("ca-file", file.toAbsolutePath().toString()));
        return migrate;
    }

    /** RabbitMQ's AMQP URL. It uses TLS if the management URL does, so that the password is no less protected. */
    String amqpUrl() {
        if (givenAmqpUrl != null) {
            return givenAmqpUrl.replaceFirst("/$", "");
        }
        if (discoveredAmqpUrl == null) {
            boolean secure = login.url().startsWith("https");
            String origin =
                    (secure ? "amqps://" : "amqp://") + URI.create(login.url()).getHost() + ":";
            discoveredAmqpUrl = reportedPort(secure)
                    .map(port -> origin + port)
                    .or(this::amqpUrlInUse)
                    .or(() -> usualPortIfOpen(secure).map(port -> origin + port))
                    .orElseThrow(() -> new ManagementException(
                            Reason.REFUSED,
                            "RabbitMQ reports no port for " + (secure ? "AMQP over TLS" : "plain AMQP")
                                    + (rabbitHasStatistics() ? "" : ", as its statistics are off")
                                    + "; name one with --from-amqp"));
        }
        return discoveredAmqpUrl;
    }

    private Optional<Integer> reportedPort(boolean secure) {
        return rabbitOverview
                .path("listeners")
                .valueStream()
                .filter(listener -> listener.path("protocol").asText().equals(secure ? "amqp/ssl" : "amqp")
                        && listener.path("node").equals(rabbitOverview.path("node")))
                .map(listener -> listener.path("port").asInt())
                .findFirst();
    }

    /** The URL that an earlier step of this migration used. */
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
            rabbit.get("health/checks/port-listener/" + port);
            return Optional.of(port);
        } catch (ManagementException noSuchListener) {
            return Optional.empty();
        }
    }
}
