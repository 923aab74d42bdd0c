package io.quayside.bridge.migration;

import io.quayside.bridge.migration.MigrationProgress.Crossed;
import io.quayside.bridge.migration.MigrationProgress.Half;
import io.quayside.bridge.migration.MigrationProgress.Home;
import io.quayside.bridge.migration.MigrationProgress.QueueProgress;
import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.migration.remote.RabbitApi;
import io.quayside.bridge.migration.remote.RabbitQueue;
import io.quayside.bridge.migration.remote.RabbitRefusalException;
import io.quayside.bridge.migration.remote.RabbitVhost;
import io.quayside.bridge.migration.topology.MigrationContext;
import io.quayside.bridge.migration.topology.QueuePairing;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.report.QueueReport;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Looks at each queue on both brokers, and has its messages moved to the broker where they are wanted. */
final class QueueMover {
    /** The step {@code finish} lets messages run out a time to live of at most this long on RabbitMQ. */
    static final Duration MAX_AWAITED_TTL = Duration.ofMinutes(5);

    /** An idle pump keeps running for this long, so that the next message need not wait for the next round. */
    private static final long IDLE_MILLIS = 30_000;

    private static final long SHORT_TTL_MILLIS = 10_000;

    /** Covers the messages that RabbitMQ was dead-lettering into a wait queue just as the phase began. */
    private static final long EXPIRY_SLACK_MILLIS = 5000;

    private final MigrationContext migration;
    private final RabbitVhost rabbit;
    private final MigrationPumps pumps;
    private final QueueTransfers transfers;
    private final long startedAt;

    /** The drained queues whose only consumers are on RabbitMQ, by their names there. */
    private Set<String> consumedOnlyThere = Set.of();

    /** One pass over the queues, with what is known at its start and what it has found so far. */
    private record Round(
            BlockingSession session,
            QueuePairing pairing,
            Map<String, RabbitApi.QueueStatistics> statistics,
            Set<String> consumedOnlyThere) {

        RabbitApi.QueueStatistics statisticsOf(RabbitQueue queue) {
            return statistics.getOrDefault(queue.name(), RabbitApi.QueueStatistics.NONE);
        }
    }

    QueueMover(MigrationContext migration, RabbitVhost rabbit, MigrationPumps pumps, QueueTransfers transfers) {
        this.migration = migration;
        this.rabbit = rabbit;
        this.pumps = pumps;
        this.transfers = transfers;
        this.startedAt = migration.now();
    }

    /** Returns a row for each queue of either broker. */
    List<QueueProgress> run(
            BlockingSession session, List<QueueReport> here, Map<String, RabbitApi.QueueStatistics> statistics)
            throws IOException {
        transfers.beginRound();
        List<QueueProgress> rows = new ArrayList<>();
        Set<String> outward = new HashSet<>();
        Set<String> mirrored = new HashSet<>();
        for (QueueReport queue : here) {
            // After a slow answer, a fresh pairing spares a dead node's other queues the same wait.
            Round round = new Round(session, pumps.pairing(), statistics, outward);
            RabbitQueue half = round.pairing().paired().contains(queue.name())
                    ? round.pairing().there().get(queue.name())
                    : null;
            if (half != null && half.isStream()) {
                mirrored.add(queue.name());
                rows.add(transfers.ofStream(queue.name(), pumps).adjust(queue, round.statisticsOf(half), session));
            } else if (half != null) {
                rows.add(adjustPaired(queue, half, round));
            } else if (!HelperNames.includes(queue.name())) {
                rows.add(oneSided(queue.name(), Home.QUAYSIDE, halfOf(queue, 0), Half.NONE));
            }
        }
        Round round = new Round(session, pumps.pairing(), statistics, outward);
        round.pairing().there().forEach((name, queue) -> {
            if (round.pairing().isOnlyThere(name) && !queue.isProxyOfExclusive()) {
                rows.add(oneSided(name, Home.RABBITMQ, Half.NONE, surveyed(round.statisticsOf(queue), 0)));
            }
        });
        if (round.pairing().tap().isPresent()) {
            rows.add(adjustTap(round.pairing().tap().get()));
        }
        if (!pumps.counts().of(QueueDefinition.REPLY_TO).equals(Crossed.NONE)) {
            rows.add(oneSided(QueueDefinition.REPLY_TO, Home.HELPER, Half.NONE, Half.NONE));
        }
        consumedOnlyThere = outward;
        migration.drained().suspend(outward);
        transfers.retainOnly(rows.stream()
                .map(QueueProgress::queue)
                .filter(name -> round.pairing().paired().contains(name) || name.equals(HelperNames.TAP))
                .collect(Collectors.toSet()));
        transfers.retainOnlyStreams(mirrored);
        transfers.startPumps(migration.now());
        return rows;
    }

    private QueueProgress oneSided(String queue, Home home, Half here, Half there) {
        return new QueueProgress(queue, home, here, there, pumps.counts().of(queue), false, false, false);
    }

    private QueueProgress adjustPaired(QueueReport queue, RabbitQueue half, Round round) throws IOException {
        QueueTransfer transfer = transfers.of(queue.name());
        Half here = halfOf(queue, transfer.ownConsumers(false));
        int ownThere = transfer.ownConsumers(true) + migration.drained().ownConsumers(half.name());
        RabbitApi.QueueStatistics statistics = round.statisticsOf(half);
        boolean awaitsExpiry = false;
        if (half.whyUnavailable().isEmpty() && !needsCounts(queue, half, here, transfer)) {
            transfer.observe(here, surveyed(statistics, ownThere));
        } else {
            try {
                RabbitVhost.LiveCounts counts = rabbit.count(half);
                Half there = Half.of(counts.ready(), consumers(counts.consumers() - ownThere, statistics));
                transfer.observe(here, there);
                awaitsExpiry = there.ready() > 0 && awaitsExpiry(queue, here);
                if (half.isDrained()) {
                    adjustDrained(queue, half, here, there, round);
                } else {
                    adjustShared(queue, here, there, statistics, round);
                }
            } catch (RabbitRefusalException e) {
                transfer.observeUnavailable(here, String.valueOf(e.getMessage()));
            }
        }
        return transfer.progress(
                half.isProxy() ? Home.QUAYSIDE : Home.BOTH,
                pumps.counts().of(queue.name()),
                migration.drained().ownConsumers(half.name()) > 0,
                awaitsExpiry);
    }

    /** False if no message would move whatever RabbitMQ's counts are, so that RabbitMQ need not be asked. */
    private boolean needsCounts(QueueReport queue, RabbitQueue half, Half here, QueueTransfer transfer) {
        if (queue.definition().exclusive()) {
            return false;
        } else if (migration.phase() != BridgeSpec.Phase.START || transfer.isMoving()) {
            return true;
        } else if (half.isDrained()) {
            return here.consumers() == 0 && (here.ready() > 0 || consumedOnlyThere.contains(half.name()));
        }
        return keepsPump(queue) || expires(queue) || here.consumers() > 0 || here.ready() > 0;
    }

    /** The standing pump moves such a queue's messages here, unless they are wanted only on RabbitMQ. */
    private void adjustDrained(QueueReport queue, RabbitQueue half, Half here, Half there, Round round) {
        boolean goesOut = migration.phase() != BridgeSpec.Phase.FINISH
                && !queue.definition().isStream()
                && ((here.consumers() == 0 && there.consumers() > 0)
                        || (migration.phase() == BridgeSpec.Phase.ABORT && !half.isProxy()));
        if (goesOut) {
            round.consumedOnlyThere().add(half.name());
        }
        adjustPump(queue, goesOut ? Optional.of(QueueBalancer.Move.ALL_OUT) : Optional.empty(), false);
    }

    private void adjustShared(
            QueueReport queue, Half here, Half there, RabbitApi.QueueStatistics statistics, Round round)
            throws IOException {
        boolean consumedHere = here.consumers() > 0;
        // Without statistics, clients that poll RabbitMQ cannot be seen. They must not starve while nobody here wants
        // the messages.
        boolean consumedThere = there.consumers() > 0
                || (statistics.polling() == RabbitApi.Polling.UNKNOWN && !consumedHere && here.ready() > 0);
        if (expires(queue) && consumedThere) {
            keepFromExpiring(queue, round.session());
        }
        Optional<QueueBalancer.Move> wanted = awaitsExpiry(queue, here)
                ? Optional.empty()
                : QueueBalancer.decide(
                        migration.phase(),
                        new QueueBalancer.Side(consumedHere, here.ready()),
                        new QueueBalancer.Side(consumedThere, there.ready()));
        adjustPump(queue, wanted, consumedHere && consumedThere);
    }

    private static void keepFromExpiring(QueueReport queue, BlockingSession session) throws IOException {
        try {
            session.ask(new Request.InspectQueue(queue.name()));
        } catch (Refusal deletedMeanwhile) {
            // The next round no longer lists the queue.
        }
    }

    private void adjustPump(QueueReport queue, Optional<QueueBalancer.Move> wanted, boolean bothConsume) {
        QueueTransfer transfer = transfers.of(queue.name());
        long idleMillis = keepsPump(queue) ? QueueTransfer.NEVER_IDLE : idleMillis();
        if (transfer.adjustPump(wanted, bothConsume, migration.now(), idleMillis)) {
            QueueBalancer.Move move = wanted.orElseThrow();
            transfers.requestPump(
                    transfer,
                    move,
                    () -> move.inwards()
                            ? pumps.inwards(queue.name(), move.quota())
                            : pumps.outwards(queue.definition(), move.quota()));
        }
    }

    private QueueProgress adjustTap(RabbitQueue tap) throws IOException {
        QueueTransfer transfer = transfers.of(tap.name());
        try {
            transfer.observe(Half.NONE, Half.of(rabbit.count(tap).ready(), 0));
            // Replies through an exchange come this way too, and must not wait for a pump to start.
            long idleMillis = migration.phase() == BridgeSpec.Phase.START ? QueueTransfer.NEVER_IDLE : 0;
            if (transfer.adjustPump(Optional.of(QueueBalancer.Move.ALL_IN), false, migration.now(), idleMillis)) {
                transfers.requestPump(transfer, QueueBalancer.Move.ALL_IN, pumps::fromTap);
            }
        } catch (RabbitRefusalException e) {
            transfer.observeUnavailable(Half.NONE, String.valueOf(e.getMessage()));
        }
        return transfer.progress(Home.HELPER, Crossed.NONE, false, false);
    }

    /**
     * RabbitMQ does not say how long a message has waited. So the messages of a retry loop's wait queue stay until they
     * expire, and cross from the queue that they go to next.
     */
    private boolean awaitsExpiry(QueueReport queue, Half here) {
        long ttlMillis = queue.rules().ttlMillis();
        return migration.phase() == BridgeSpec.Phase.FINISH
                && here.consumers() == 0
                && queue.rules().deadLetterExchange() != null
                && ttlMillis != Message.NO_TTL
                && ttlMillis <= MAX_AWAITED_TTL.toMillis()
                && migration.now() - startedAt <= ttlMillis + EXPIRY_SLACK_MILLIS;
    }

    /** Such a queue's messages would expire before a round saw them, or the pump's leaving would delete it. */
    private boolean keepsPump(QueueReport queue) {
        long ttlMillis = queue.rules().ttlMillis();
        return migration.phase() == BridgeSpec.Phase.START
                && (queue.definition().autoDelete() || (ttlMillis != Message.NO_TTL && ttlMillis < SHORT_TTL_MILLIS));
    }

    private static boolean expires(QueueReport queue) {
        return queue.rules().idleMillis() != QueueRules.NO_LIMIT;
    }

    private Half halfOf(QueueReport queue, int ownConsumers) {
        boolean isPolled = queue.isPolled(migration.now());
        return Half.of(queue.ready(), Math.max(queue.consumers() - ownConsumers, isPolled ? 1 : 0));
    }

    private static Half surveyed(RabbitApi.QueueStatistics statistics, int ownConsumers) {
        return Half.of(
                statistics.ready(),
                statistics.consumers() < 0
                        ? RabbitApi.UNKNOWN
                        : consumers(statistics.consumers() - ownConsumers, statistics));
    }

    private static long consumers(long subscribed, RabbitApi.QueueStatistics statistics) {
        return Math.max(subscribed, statistics.polling() == RabbitApi.Polling.SEEN ? 1 : 0);
    }

    private long idleMillis() {
        return migration.phase() == BridgeSpec.Phase.START ? IDLE_MILLIS : 0;
    }
}
