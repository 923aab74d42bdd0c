package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.ManagementClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.core.topology.Resource;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two sides of a migration, and the vhosts that it is about. */
final class Brokers {
    /** The name of the bridge that joins a vhost. */
    static final String BRIDGE = "migration";

    private static final Duration TIME_TO_JOIN = Duration.ofMinutes(2);
    private static final int SAFE_DELIVERY_LIMIT = 3;

    static final long POLL_MILLIS = 250;

    final ManagementClient old;
    final ManagementClient quayside;
    final JsonNode oldOverview;

    private final Login login;
    private final @Nullable Path authorities;
    private final @Nullable String statedAmqp;
    private final JsonNode exported;
    private final List<String> vhosts;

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
        this.exported = old.get("definitions");
        List<String> all = exported.path("vhosts")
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

    /** What Quayside lacks, as it is now. */
    OldDefinitions definitions() {
        return new OldDefinitions(exported, vhosts, quayside.get("definitions"));
    }

    /** Returns what could not be carried over. */
    List<String> copy(OldDefinitions definitions) {
        List<String> leftOut = new ArrayList<>(definitions.leftOut());
        quayside.post("definitions", definitions.json())
                .path("not_carried_over")
                .forEach(what -> leftOut.add(what.asText()));
        return leftOut;
    }

    List<String> objections() {
        return Stream.concat(lackingPermissions(), vhosts.stream().flatMap(this::fragileQueues))
                .toList();
    }

    /** What was crossing at a fault is delivered again, and RabbitMQ counts that against the message. */
    private Stream<String> fragileQueues(String vhost) {
        return old.get(path("queues", vhost))
                .valueStream()
                .filter(queue -> queue.path("type").asText().equals("quorum")
                        && setting(queue, "dead-letter-exchange").findAny().isEmpty()
                        && setting(queue, "delivery-limit")
                                .anyMatch(limit -> limit.asLong() >= 0 && limit.asLong() < SAFE_DELIVERY_LIMIT))
                .map(queue ->
                        "%s would drop messages if the link failed, as its delivery limit is below %d; give it a dead-letter-exchange by a policy on RabbitMQ"
                                .formatted(
                                        Resource.queue(queue.path("name").asText())
                                                .describeIn(vhost),
                                        SAFE_DELIVERY_LIMIT));
    }

    /** As an argument, and from a policy. */
    static Stream<JsonNode> setting(JsonNode queue, String name) {
        return Stream.of(
                        queue.path("arguments").path("x-" + name),
                        queue.path("effective_policy_definition").path(name))
                .filter(value -> !value.isMissingNode());
    }

    private Stream<String> lackingPermissions() {
        return vhosts.stream()
                .filter(vhost -> exported.path("permissions")
                        .valueStream()
                        .noneMatch(
                                permission -> permission.path("user").asText().equals(login.user())
                                        && permission.path("vhost").asText().equals(vhost)
                                        && Stream.of("configure", "write", "read")
                                                .allMatch(kind -> permission
                                                        .path(kind)
                                                        .asText()
                                                        .matches("\\^?\\.[*+]\\$?"))))
                .map(vhost ->
                        "user '%s' needs the permissions '.*' '.*' '.*' in RabbitMQ's vhost '%s'; grant them, or choose others with --vhost"
                                .formatted(login.user(), vhost));
    }

    void requireNoObjection() {
        List<String> objections = objections();
        if (!objections.isEmpty()) {
            throw new Failure(Failure.Kind.REFUSED, String.join("\n", objections));
        }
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
        Map<String, String> migrate = new TreeMap<>(Map.of(
                "management",
                login.into(login.url()),
                "rabbitmq",
                login.into(amqpUrl()) + "/" + path(vhost),
                "phase",
                phase));
        Optional.ofNullable(authorities)
                .ifPresent(file -> migrate.put("ca-file", file.toAbsolutePath().toString()));
        boolean isNew = quayside.put(path("bridges", vhost, BRIDGE), Map.of("migrate", migrate, "paused", false));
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

    /** Over TLS if the management port is, so that the password stays as private as it was. */
    String amqpUrl() {
        if (statedAmqp != null) {
            return statedAmqp.replaceFirst("/$", "");
        }
        boolean secure = login.url().startsWith("https");
        return oldOverview
                .path("listeners")
                .valueStream()
                .filter(listener -> listener.path("protocol").asText().equals(secure ? "amqp/ssl" : "amqp")
                        && listener.path("node").equals(oldOverview.path("node")))
                .map(listener -> (secure ? "amqps://" : "amqp://")
                        + URI.create(login.url()).getHost() + ":"
                        + listener.path("port").asInt())
                .findFirst()
                .orElseThrow(() -> new Failure(
                        Failure.Kind.REFUSED,
                        "RabbitMQ reports no port for " + (secure ? "AMQP over TLS" : "plain AMQP")
                                + "; name one with --from-amqp"));
    }
}
