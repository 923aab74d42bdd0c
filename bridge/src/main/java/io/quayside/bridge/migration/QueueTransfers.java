package io.quayside.bridge.migration;

import static java.util.Objects.requireNonNull;

import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.pump.BridgeStats;
import io.quayside.bridge.pump.Pump;
import io.quayside.core.memory.MemoryTree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The transfers of a migration's queues, which share a limited number of pumps. Used only by the migration's thread. */
final class QueueTransfers {
    /** Each pump has a connection and threads. Beyond this many pumps, queues take turns. */
    private static final int MAX_PUMPS = 64;

    private static final long TURN_MILLIS = 3000;

    private final BridgeStats stats;
    private final MemoryTree memory;
    private final Map<String, QueueTransfer> byQueue = new TreeMap<>();
    private final Map<String, StreamTransfer> byStream = new TreeMap<>();
    private final List<PumpRequest> requests = new ArrayList<>();

    private record PumpRequest(QueueTransfer transfer, QueueBalancer.Move move, Supplier<Pump.Plan> plan) {}

    QueueTransfers(BridgeStats stats, MemoryTree memory) {
        this.stats = stats;
        this.memory = memory;
    }

    QueueTransfer of(String queue) {
        return byQueue.computeIfAbsent(queue, first -> new QueueTransfer(queue, stats, memory));
    }

    /** A stream does not take turns, since its consumers here get even this broker's messages by way of RabbitMQ. */
    StreamTransfer ofStream(String stream, MigrationPumps plans) {
        return byStream.computeIfAbsent(stream, first -> new StreamTransfer(plans, stream, stats));
    }

    /** Waits for the other streams' transfers to end, so that no stream ever has two copiers. */
    void retainOnlyStreams(Set<String> streams) {
        for (String stream : List.copyOf(byStream.keySet())) {
            if (!streams.contains(stream)) {
                requireNonNull(byStream.remove(stream)).stop().join();
            }
        }
    }

    void requestPump(QueueTransfer transfer, QueueBalancer.Move move, Supplier<Pump.Plan> plan) {
        requests.add(new PumpRequest(transfer, move, plan));
    }

    void beginRound() {
        requests.clear();
    }

    void retainOnly(Set<String> queues) {
        byQueue.entrySet()
                .removeIf(entry -> !queues.contains(entry.getKey())
                        && entry.getValue().stop().isDone());
    }

    /** Starts the pumps that have waited longest. If there is no room, stops the pumps that have run longest. */
    @SuppressWarnings("FutureReturnValueIgnored") // The next round checks whether the pumps have ended.
    void startPumps(long now) {
        QueueTransfer ofTap = byQueue.get(HelperNames.TAP);
        List<QueueTransfer> moving = byQueue.values().stream()
                .filter(QueueTransfer::isMoving)
                .sorted(Comparator.comparingLong(QueueTransfer::startedAt))
                .toList();
        int room = MAX_PUMPS - moving.size();
        requests.stream()
                .sorted(Comparator.comparingLong(request -> request.transfer().startedAt()))
                .limit(room)
                .forEach(request ->
                        request.transfer().start(request.move(), request.plan().get(), now));
        moving.stream()
                .filter(transfer -> !transfer.equals(ofTap) && now - transfer.startedAt() > TURN_MILLIS)
                .limit(Math.max(0, requests.size() - room))
                .forEach(QueueTransfer::stop);
    }

    Optional<String> problem() {
        return byQueue.values().stream()
                .flatMap(transfer -> transfer.problem().stream())
                .findFirst()
                .or(() -> byStream.values().stream()
                        .flatMap(transfer -> transfer.problem().stream())
                        .findFirst());
    }

    Stream<CompletableFuture<?>> stop() {
        return Stream.concat(
                byQueue.values().stream().map(QueueTransfer::stop),
                byStream.values().stream().map(StreamTransfer::stop));
    }
}
