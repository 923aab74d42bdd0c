package io.quayside.bridge.migration.steps;

import static io.quayside.bridge.management.ManagementClient.path;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.Bridges;
import io.quayside.bridge.migration.MigrationBridge;
import io.quayside.bridge.spec.AllowedHosts;
import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Refusal;
import io.quayside.mapping.MessageMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The step {@code plan}: reports what a migration would do, and changes nothing. It tries RabbitMQ's definitions on an
 * in-memory broker that has a copy of Quayside's.
 */
public final class MigrationPlan {
    private static final Pattern KNOWN_PROTOCOL = Pattern.compile("amqp(/ssl)?|https?(/prometheus)?|clustering");

    /** The rehearsal's bridges never start, so their region does not matter. */
    private static final String ANY_REGION = "us-east-1";

    private final BrokerPair brokers;
    private final DefinitionsLoader loader;
    private final List<String> obstacles = new ArrayList<>();
    private final List<String> cannot = new ArrayList<>();
    private final List<String> differs = new ArrayList<>();
    private final List<String> proposals = new ArrayList<>();
    private final List<QueuePlan> queues = new ArrayList<>();

    /**
     * The components of this record and of {@link QueuePlan} are the fields that {@code --json} prints.
     *
     * @param carriesOver how many items of each kind would be copied, in words
     * @param obstacles the reasons why {@code start} would refuse
     * @param cannot the items that cannot be carried over
     * @param differs where Quayside would behave differently
     * @param proposals commands that would make the queues reachable from SQS clients
     */
    public record Report(
            @JsonProperty("rabbitmq_version") String rabbitVersion,
            String amqp,
            @JsonProperty("carries_over") String carriesOver,
            List<String> obstacles,
            List<String> cannot,
            List<String> differs,
            List<String> proposals,
            List<QueuePlan> queues) {}

    /** A count is null if RabbitMQ does not report it. */
    public record QueuePlan(
            String vhost,
            String name,
            @Nullable Long messages,
            @Nullable Long consumers,
            @JsonProperty("sqs_path") String sqsPath) {}

    private MigrationPlan(BrokerPair brokers, DefinitionsLoader loader) {
        this.brokers = brokers;
        this.loader = loader;
    }

    public static Report run(BrokerPair brokers, DefinitionsLoader loader) throws IOException {
        return new MigrationPlan(brokers, loader).report();
    }

    private Report report() throws IOException {
        MigrationDefinitions definitions = MigrationDefinitions.atStart(brokers);
        obstacles.addAll(new MigrationObstacles(brokers).all());
        cannot.addAll(definitions.conflicts());
        differs.addAll(definitions.notes());
        Catalog catalog = rehearse(definitions);
        brokers.rabbitOverview.path("listeners").findValuesAsText("protocol").stream()
                .distinct()
                .filter(KNOWN_PROTOCOL.asMatchPredicate().negate())
                .forEach(protocol ->
                        cannot.add("clients that connect by " + protocol + ": Quayside has no such protocol"));
        if (!brokers.rabbitHasStatistics()) {
            differs.add(
                    "RabbitMQ's statistics are off, so its consumers, and its clients of other protocols, are unknown."
                            + " Messages that have no consumer on Quayside will wait on RabbitMQ");
        }
        for (String vhost : brokers.vhosts()) {
            examineVhost(
                    vhost,
                    Stream.concat(
                                    Stream.ofNullable(catalog.accounts().get(vhost)),
                                    catalog.newAccounts(List.of(vhost)).stream())
                            .findFirst()
                            .orElseThrow()
                            .id());
        }
        return new Report(
                brokers.rabbitOverview.path("rabbitmq_version").asText(),
                brokers.amqpUrl(),
                definitions.summary(),
                obstacles,
                cannot,
                differs,
                proposals,
                queues);
    }

    private Catalog rehearse(MigrationDefinitions definitions) throws IOException {
        ObjectNode present = definitions.quaysideExport();
        try (Broker copy = Broker.openInMemory(
                        Runtime.getRuntime().maxMemory(),
                        MessageMapper.READER,
                        MessageMapper.ALIAS_RULES,
                        failure -> {});
                Bridges idle = new Bridges(copy, new AllowedHosts(List.of()), ANY_REGION)) {
            copy.audit().keepOutOfLog();
            loader.load(present.without("bridges"), copy, idle);
            try {
                cannot.addAll(loader.load(definitions.file(), copy, idle));
            } catch (Refusal mistakes) {
                obstacles.addAll(mistakes.text().lines().toList());
            }
            return copy.catalog();
        }
    }

    private void examineVhost(String vhost, String account) {
        List<QueueSnapshot> all = brokers.queuesOnRabbit(vhost).values().stream()
                .filter(queue -> !queue.isHelper())
                .toList();
        List<JsonNode> exchanges = brokers.exchangesOnRabbit(vhost);
        Predicate<QueueSnapshot> isTemporary =
                queue -> queue.isExclusive() || queue.json().path("auto_delete").asBoolean();
        List<QueueSnapshot> lasting = all.stream().filter(isTemporary.negate()).toList();
        boolean isVersion4 =
                !brokers.rabbitOverview.path("rabbitmq_version").asText().startsWith("3.");

        note(vhost, all, isTemporary, "temporary, so not copied: their clients declare them again");
        note(
                vhost,
                lasting,
                queue -> isVersion4
                        && queue.type().equals("quorum")
                        && !queue.has("delivery-limit")
                        && !queue.has("dead-letter-exchange"),
                "RabbitMQ drops a message after 20 deliveries, and Quayside keeps it, behind the others");
        note(
                vhost,
                lasting,
                queue -> queue.has("message-ttl") && !isShortWait(queue),
                "RabbitMQ does not say how long a message has waited, so the time to live of a backlog starts again on Quayside");
        note(
                vhost,
                lasting,
                queue -> isVersion4 && queue.has("dead-letter-exchange"),
                "RabbitMQ starts the counts in x-death again when it dead-letters a message that has crossed to it."
                        + " Quayside adds them up when the message comes back");
        note(
                vhost,
                lasting,
                queue -> queue.has("delivery-limit"),
                "RabbitMQ counts the deliveries of a message that crosses to it from zero");
        note(
                vhost,
                all,
                QueueSnapshot::isStream,
                "a stream is copied with its offsets, and with its times to two seconds or a thousandth of their age."
                        + " Until finish, what is published to it on Quayside arrives by way of RabbitMQ."
                        + " Batches that clients of the stream protocol have compressed, and the offsets that those clients"
                        + " have stored, are not copied");
        note(
                vhost,
                lasting,
                queue -> queue.has("single-active-consumer"),
                "each broker has its own active consumer, so move all of them at once");
        for (String type : List.of("x-consistent-hash", "x-modulus-hash")) {
            noteExchanges(
                    vhost,
                    exchanges,
                    type,
                    "a key may go to another queue than on RabbitMQ, so move all producers at once");
        }
        noteExchanges(
                vhost,
                exchanges,
                "x-message-deduplication",
                "each broker remembers its own ids, so move all producers at once");
        noteExchanges(
                vhost,
                exchanges,
                "x-delayed-message",
                "what RabbitMQ holds back cannot be moved, so finish has to wait for its delay");

        AwsNameProposals names = new AwsNameProposals(
                vhost, lasting.stream().map(QueueSnapshot::json).toList(), exchanges);
        proposals.addAll(names.proposals());
        Map<String, Long> consumers =
                brokers.rabbitHasStatistics() ? BrokerPair.listedConsumers(brokers.rabbit, vhost) : null;
        for (QueueSnapshot queue : lasting) {
            queues.add(new QueuePlan(
                    vhost,
                    queue.name(),
                    queue.countOrNull(QueueSnapshot.MESSAGES),
                    consumers == null || queue.whyUnavailable().isPresent()
                            ? null
                            : consumers.getOrDefault(queue.name(), 0L),
                    "/" + path(account, queue.name())));
        }
    }

    /** The step {@code finish} lets such a queue's messages expire on RabbitMQ. */
    private static boolean isShortWait(QueueSnapshot queue) {
        return queue.has("dead-letter-exchange")
                && queue.setting("message-ttl")
                        .anyMatch(ttl -> ttl.asLong() <= MigrationBridge.MAX_AWAITED_TTL.toMillis());
    }

    private void note(String vhost, List<QueueSnapshot> all, Predicate<QueueSnapshot> which, String difference) {
        note(vhost, all.stream().filter(which).map(QueueSnapshot::name).toList(), difference);
    }

    private void noteExchanges(String vhost, List<JsonNode> all, String type, String difference) {
        note(
                vhost,
                all.stream()
                        .filter(exchange -> exchange.path("type").asText().equals(type))
                        .map(exchange -> exchange.path("name").asText())
                        .toList(),
                difference);
    }

    private void note(String vhost, List<String> names, String difference) {
        if (!names.isEmpty()) {
            differs.add(Phrases.abridged(names) + " in vhost '" + vhost + "': " + difference);
        }
    }
}
