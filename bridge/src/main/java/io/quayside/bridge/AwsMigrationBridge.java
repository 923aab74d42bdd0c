package io.quayside.bridge;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.bridge.aws.BridgeAwsClients;
import io.quayside.bridge.local.LocalQueues;
import io.quayside.bridge.pump.BridgeStats;
import io.quayside.bridge.pump.BridgeThreads;
import io.quayside.bridge.pump.Pump;
import io.quayside.bridge.pump.RunningBridge;
import io.quayside.bridge.spec.BridgeEnd;
import io.quayside.bridge.spec.BridgeJson;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.Broker;
import io.quayside.core.report.QueueReport;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/**
 * A migration's bridge between an SQS queue and its copy on this server. It runs an ordinary pump in one direction at a
 * time. AWS does not say whether a queue has consumers, so between {@code start} and the last step the direction follows
 * the consumers here.
 */
final class AwsMigrationBridge implements RunningBridge {
    private static final long ROUND_MILLIS = 250;
    private static final long CHECK_AGAIN_MILLIS = 5000;

    /** Gives a consumer the time to reconnect before the queue's messages leave for AWS. */
    private static final long RECONNECT_MILLIS = 3000;

    private enum Direction {
        NONE,
        TO_QUAYSIDE,
        TO_AWS
    }

    private final Broker broker;
    private final BridgeSpec spec;
    private final BridgeSpec.Forward inwards;
    private final BridgeStats stats;
    private final Function<BridgeSpec.Forward, Pump.Plan> planner;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(BridgeThreads.named("bridge-migration"));

    private Direction direction = Direction.NONE;
    private @Nullable Pump pump;
    private boolean isPumpStopping;
    private boolean reachesAws;
    private long checkAt;
    private long consumedAt;

    /** @param planner plans a pump that adds no loop marks, since a message may have to cross back */
    AwsMigrationBridge(
            Broker broker, BridgeSpec spec, BridgeStats stats, Function<BridgeSpec.Forward, Pump.Plan> planner) {
        this.broker = broker;
        this.spec = spec;
        this.inwards = (BridgeSpec.Forward) spec.job();
        this.stats = stats;
        this.planner = planner;
        this.consumedAt = broker.clock().millis();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A round reports its own failures.
    RunningBridge start() {
        switch (spec.awsMigrationPhase().orElseThrow()) {
            case START -> thread.scheduleWithFixedDelay(this::followConsumers, 0, ROUND_MILLIS, TimeUnit.MILLISECONDS);
            case FINISH -> turn(Direction.TO_QUAYSIDE);
            case ABORT -> turn(Direction.TO_AWS);
        }
        return this;
    }

    private void followConsumers() {
        long now = broker.clock().millis();
        if (now < checkAt || stats.snapshot().state() == BridgeStats.State.HALTED) {
            return;
        }
        try {
            if (!reachesAws) {
                checkAccessToAws();
            }
            BridgeEnd.Local local = (BridgeEnd.Local) inwards.to();
            String name = local.node().resource().name();
            QueueReport queue = LocalQueues.report(broker.requireVhost(local.vhost()), name)
                    .orElseThrow(() -> new IOException("there is no " + local));
            if (checkAt != 0 || stats.snapshot().state() == BridgeStats.State.STARTING) {
                stats.markHealthy(BridgeStats.Component.SOURCE);
                checkAt = 0;
            }
            turn(choose(queue, now));
        } catch (IOException | RuntimeException e) {
            if (!thread.isShutdown()) {
                stats.markFailing(BridgeStats.Component.SOURCE, BridgeAwsClients.describe(e));
                checkAt = now + CHECK_AGAIN_MILLIS;
            }
        }
    }

    /** No pump may run for a long time, and {@code start} must learn now if the server's own credentials are wrong. */
    private void checkAccessToAws() {
        BridgeEnd.Aws queue = (BridgeEnd.Aws) inwards.from();
        try (SqsClient sqs = BridgeAwsClients.build(SqsClient.builder(), queue.access())) {
            sqs.getQueueAttributes(
                    request -> request.queueUrl(queue.name()).attributeNames(QueueAttributeName.QUEUE_ARN));
        }
        reachesAws = true;
    }

    private Direction choose(QueueReport queue, long now) {
        boolean consumesItself = direction == Direction.TO_AWS;
        if (queue.consumers() > (consumesItself ? 1 : 0)
                || queue.isPolled(now)
                || (!consumesItself && queue.leased() > 0)) {
            consumedAt = now;
            return Direction.TO_QUAYSIDE;
        } else if (now - consumedAt < RECONNECT_MILLIS) {
            return direction;
        }
        // A FIFO queue's messages never go to AWS here. They would come back behind later messages of their groups.
        return !queue.definition().isFifo() && (consumesItself || queue.ready() > 0)
                ? Direction.TO_AWS
                : Direction.NONE;
    }

    /** A change of direction takes several calls, because the new pump starts only when the old one has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // A later call sees that the pump has ended.
    private synchronized void turn(Direction wanted) {
        if (pump != null && isPumpStopping && pump.hasEnded()) {
            pump = null;
            isPumpStopping = false;
            direction = Direction.NONE;
            stats.backlog(BridgeStats.UNKNOWN_BACKLOG);
            Stream.of(BridgeStats.Component.values()).forEach(stats::markHealthy);
        } else if (wanted == direction || thread.isShutdown()) {
            return;
        } else if (pump != null) {
            isPumpStopping = true;
            pump.stop();
        } else {
            direction = wanted;
            pump = Pump.start(planner.apply(wanted == Direction.TO_AWS ? outwards() : inwards), stats, broker.memory());
        }
    }

    private BridgeSpec.Forward outwards() {
        ObjectNode json = spec.json().deepCopy();
        json.remove(BridgeSpec.AWS_MIGRATION);
        json.set("from", spec.json().get("to"));
        json.set("to", spec.json().get("from"));
        return (BridgeSpec.Forward)
                BridgeJson.read(spec.id(), JsonFields.of(json)).job();
    }

    @Override
    public synchronized CompletableFuture<?> stop() {
        thread.shutdownNow();
        return pump == null ? CompletableFuture.completedFuture(true) : pump.stop();
    }

    @Override
    public BridgeStats stats() {
        return stats;
    }
}
