package io.quayside.bridge.migration.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.management.ManagementApi;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.management.ReadMeter;
import io.quayside.bridge.migration.steps.DrainListener;
import io.quayside.bridge.migration.steps.Phrases;
import io.quayside.bridge.spec.BridgeSpec;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a step of a migration from AWS. The only stored state is the bridges, and no step depends on an earlier one
 * having ended, so each can be interrupted and run again.
 */
public final class AwsMigration implements AutoCloseable {
    /** How long {@code finish} and {@code abort} wait without progress, unless they are told otherwise. */
    public static final int DEFAULT_WAIT_SECONDS = 120;

    /** SQS's counts may take a minute to become right. */
    private static final Duration QUIET_ON_AWS = Duration.ofSeconds(60);

    private static final Duration QUIET_ELSEWHERE = Duration.ofSeconds(1);
    private static final Duration BRIDGE_START_TIMEOUT = Duration.ofSeconds(60);
    private static final long POLL_MILLIS = 200;
    private static final long POLL_MILLIS_ON_AWS = 2000;

    private final AwsSelection selection;
    private final AwsResourceReader aws;
    private final AwsResources resources;
    private final TargetVhost vhost;
    private final List<AwsResources.Queue> queues;
    private final TranslatedDefinitions.Comparison comparison;
    private final List<String> notCarriedOver;

    /**
     * Reads both sides, and changes neither.
     *
     * @param vhostName null for the vhost that has the account's id, or else a new vhost
     * @param meter is told of the account's queues and topics, which count as one answer
     */
    public static AwsMigration read(
            AwsSelection selection,
            ManagementApi quayside,
            @Nullable String vhostName,
            ScratchServer.Starter scratch,
            ReadMeter meter)
            throws IOException {
        AwsResourceReader aws = new AwsResourceReader(selection, meter);
        try {
            JsonNode overview = quayside.get("overview");
            if (!overview.has("aws_region")) {
                throw refusal("the server at " + quayside.url() + " is not Quayside, or is an earlier release");
            }
            AwsResources resources = aws.read();
            TargetVhost vhost = new TargetVhost(quayside, overview, vhostName, resources.accountId());
            return new AwsMigration(
                    selection, aws, resources, vhost, TranslatedDefinitions.of(resources, scratch, vhost.awsUrl()));
        } catch (IOException | RuntimeException e) {
            aws.close();
            throw e;
        }
    }

    private AwsMigration(
            AwsSelection selection,
            AwsResourceReader aws,
            AwsResources resources,
            TargetVhost vhost,
            TranslatedDefinitions definitions) {
        this.selection = selection;
        this.aws = aws;
        this.resources = resources;
        this.vhost = vhost;
        Set<String> translated = definitions.queues();
        this.queues = resources.queues().stream()
                .filter(queue -> translated.contains(queue.name()))
                .toList();
        this.comparison = definitions.compareWith(vhost.export());
        this.notCarriedOver = new ArrayList<>(definitions.unsupported());
        comparison
                .different()
                .forEach(item -> notCarriedOver.add(
                        "the settings of " + item + ": Quayside has it with other settings, and keeps those"));
    }

    /** Changes nothing. During a migration it also shows each queue's bridge. */
    public AwsMigrationReport plan() {
        return report(vhost.obstacles(queues), vhost.bridges());
    }

    public AwsMigrationReport start() throws InterruptedException {
        refuseIfAny(vhost.obstacles(queues));
        notCarriedOver.addAll(vhost.load(comparison.missing()));
        queues.forEach(queue -> vhost.putBridge(queue, selection.access(), BridgeSpec.Phase.START));
        long deadline = System.nanoTime() + BRIDGE_START_TIMEOUT.toNanos();
        while (ownBridges().anyMatch(bridge -> stateOf(bridge).equals("starting"))
                && System.nanoTime() - deadline < 0) {
            Thread.sleep(POLL_MILLIS);
        }
        ownBridges()
                .filter(bridge -> !stateOf(bridge).matches("running|paused"))
                .findFirst()
                .ifPresent(bridge -> {
                    throw refusal("the definitions are copied, but Quayside itself cannot use "
                            + TargetVhost.sourceUrl(bridge) + ", and keeps trying: "
                            + bridge.path("last_error").asText("no answer yet"));
                });
        return report(List.of(), vhost.bridges());
    }

    /** @param patience how long to wait while AWS gets no emptier */
    public AwsMigrationReport finish(boolean force, Duration patience, DrainListener listener)
            throws InterruptedException {
        refuseIfAny(vhost.obstacles(queues));
        if (!force) {
            refuseIfAny(fifoConflicts(BridgeSpec.Phase.FINISH).toList());
        }
        notCarriedOver.addAll(vhost.load(comparison.missing()));
        return drain(BridgeSpec.Phase.FINISH, queues, force, patience, listener);
    }

    /** @param patience how long to wait while Quayside gets no emptier */
    public AwsMigrationReport abort(boolean force, Duration patience, DrainListener listener)
            throws InterruptedException {
        refuseIfAny(vhost.obstacles(queues));
        Map<String, Long> here = vhost.count();
        List<AwsResources.Queue> shared =
                queues.stream().filter(queue -> here.containsKey(queue.name())).toList();
        if (!force) {
            Set<String> consumed = vhost.consumedQueues();
            refuseIfAny(Stream.concat(
                            shared.stream()
                                    .filter(queue -> consumed.contains(queue.name()))
                                    .map(
                                            queue -> queue
                                                    + " still has a consumer on Quayside, or was polled in the last 30 s. Move it back, or use --force"),
                            fifoConflicts(BridgeSpec.Phase.ABORT))
                    .toList());
        }
        AwsMigrationReport report = drain(BridgeSpec.Phase.ABORT, shared, force, patience, listener);
        Set<String> onAws = queues.stream().map(AwsResources.Queue::name).collect(Collectors.toSet());
        List<String> staying = vhost.count().entrySet().stream()
                .filter(queue -> queue.getValue() > 0
                        && selection.matches(queue.getKey())
                        && !onAws.contains(queue.getKey())
                        && !report.parked().containsKey(queue.getKey()))
                .map(queue -> "queue '" + queue.getKey() + "' is not on AWS, so Quayside keeps its "
                        + Phrases.count(queue.getValue(), "message"))
                .toList();
        return new AwsMigrationReport(
                report.account(), report.vhost(), "", List.of(), staying, List.of(), report.queues(), report.parked());
    }

    /** A FIFO queue with messages on both sides cannot be joined in order, unless its messages are already crossing that way. */
    private Stream<String> fifoConflicts(BridgeSpec.Phase phase) {
        Map<String, Long> here = vhost.count();
        Map<String, JsonNode> bridges = vhost.bridges();
        return queues.stream()
                .filter(queue -> queue.isFifo() && queue.messages() > 0 && here.getOrDefault(queue.name(), 0L) > 0)
                .filter(queue -> !isCrossing(bridges.getOrDefault(queue.name(), MissingNode.getInstance()), phase))
                .map(queue -> "FIFO " + queue + " has " + Phrases.count(queue.messages(), "message") + " on AWS and "
                        + here.get(queue.name())
                        + " on Quayside. Let consumers empty the side with the older ones, or use --force to put "
                        + (phase == BridgeSpec.Phase.FINISH ? "AWS's behind Quayside's" : "Quayside's behind AWS's"));
    }

    private static boolean isCrossing(JsonNode bridge, BridgeSpec.Phase phase) {
        String current = bridge.path("phase").asText();
        // After start, a FIFO queue's messages cross only towards Quayside.
        return phase.name().equalsIgnoreCase(current)
                || (phase == BridgeSpec.Phase.FINISH
                        && current.equals("start")
                        && bridge.path("moved").asLong() > 0);
    }

    private AwsMigrationReport drain(
            BridgeSpec.Phase phase,
            List<AwsResources.Queue> joined,
            boolean force,
            Duration patience,
            DrainListener listener)
            throws InterruptedException {
        joined.forEach(queue -> vhost.putBridge(queue, selection.access(), phase));
        boolean leavesAws = phase == BridgeSpec.Phase.FINISH;
        boolean countsLag = leavesAws && joined.stream().anyMatch(AwsResources.Queue::isOnAwsItself);
        Supplier<Map<String, Long>> left = () -> {
            Map<String, Long> counts = leavesAws ? aws.count(joined) : vhost.count();
            return joined.stream()
                    .collect(
                            Collectors.toMap(AwsResources.Queue::name, queue -> counts.getOrDefault(queue.name(), 0L)));
        };
        AwsQueueDrain drain = new AwsQueueDrain(
                () -> left.get().values().stream().mapToLong(Long::longValue).sum(),
                () -> ownBridges()
                        .mapToLong(bridge -> bridge.path("moved").asLong()
                                + bridge.path("parked").asLong())
                        .sum(),
                countsLag ? QUIET_ON_AWS : QUIET_ELSEWHERE,
                patience,
                InstantSource.system());
        if (!drain.run(() -> Thread.sleep(countsLag ? POLL_MILLIS_ON_AWS : POLL_MILLIS), listener) && !force) {
            throw notEmptied(leavesAws ? "AWS" : "Quayside", left.get());
        }
        Map<String, JsonNode> bridges = vhost.bridges();
        bridges.forEach((queue, bridge) -> {
            if (isOwn(queue, bridge)) {
                vhost.deleteBridge(queue);
                ((ObjectNode) bridge).remove("state");
            }
        });
        return report(List.of(), bridges);
    }

    private ManagementException notEmptied(String side, Map<String, Long> left) {
        List<String> lines = new ArrayList<>(List.of(side
                + " is not getting emptier. Its producers are still sending, or its messages are delayed or held by a consumer."
                + " The bridges go on. Run this step again, with a longer --wait or with --force"));
        new TreeMap<>(vhost.bridges()).forEach((queue, bridge) -> {
            long messages = left.getOrDefault(queue, 0L);
            if (messages > 0 || (left.containsKey(queue) && bridge.path("moved").asLong() > 0)) {
                lines.add("  " + queue + ": " + messages + " left, "
                        + bridge.path("moved").asLong() + " moved"
                        + (bridge.has("last_error")
                                ? ", " + bridge.path("last_error").asText()
                                : ""));
            }
        });
        return refusal(String.join("\n", lines));
    }

    private Stream<JsonNode> ownBridges() {
        Map<String, JsonNode> bridges = vhost.bridges();
        return queues.stream().flatMap(queue -> Stream.ofNullable(bridges.get(queue.name())));
    }

    /** Includes the bridge of a selected queue that has been deleted on AWS, but no bridge from another region. */
    private boolean isOwn(String queue, JsonNode bridge) {
        String url = TargetVhost.sourceUrl(bridge);
        return queues.stream()
                .anyMatch(each -> url.equals(each.url())
                        || (selection.matches(queue) && url.equals(each.url().replaceFirst("[^/]*$", "") + queue)));
    }

    private AwsMigrationReport report(List<String> obstacles, Map<String, JsonNode> bridges) {
        Map<String, Long> onAws = aws.count(queues);
        Map<String, Long> here = vhost.count();
        List<AwsMigrationReport.QueueCounts> rows = queues.stream()
                .map(AwsResources.Queue::name)
                .map(name -> {
                    JsonNode bridge = bridges.getOrDefault(name, MissingNode.getInstance());
                    return new AwsMigrationReport.QueueCounts(
                            name,
                            onAws.getOrDefault(name, 0L),
                            here.getOrDefault(name, 0L),
                            stateOf(bridge),
                            bridge.path("last_error").asText(),
                            bridge.path("moved").asLong(),
                            bridge.path("repeated").asLong(),
                            bridge.path("parked").asLong());
                })
                .toList();
        Map<String, Long> parked = new TreeMap<>(here);
        parked.entrySet().removeIf(queue -> !queue.getKey().startsWith(TargetVhost.PARKED) || queue.getValue() == 0);
        return new AwsMigrationReport(
                resources.accountId(),
                vhost.name,
                comparison.summary(),
                differences(),
                notCarriedOver,
                obstacles,
                rows,
                parked);
    }

    private List<String> differences() {
        List<String> lines = new ArrayList<>(AwsDifferences.of(resources));
        String region = selection.access().region();
        if (!vhost.region().equals(region)) {
            lines.add("Quayside's own ARNs have the region " + vhost.region() + ". Those of " + region
                    + " work too, and 'serve --region " + region + "' makes them equal");
        }

        return lines;
    }

    private static String stateOf(JsonNode bridge) {
        return bridge.path("state").asText();
    }

    private static void refuseIfAny(List<String> reasons) {
        if (!reasons.isEmpty()) {
            throw refusal(String.join("\n", reasons));
        }
    }

    private static ManagementException refusal(String reason) {
        return new ManagementException(ManagementException.Reason.REFUSED, reason);
    }

    @Override
    public void close() {
        aws.close();
    }
}
