package io.quayside.bridge.migration;

import io.quayside.bridge.migration.MigrationProgress.Half;
import io.quayside.bridge.migration.remote.RabbitApi;
import io.quayside.bridge.migration.topology.MigrationContext;
import io.quayside.bridge.migration.topology.StreamMirror;
import io.quayside.bridge.pump.BridgeStats;
import io.quayside.bridge.pump.Pump;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.Delivery;
import io.quayside.core.message.Value;
import io.quayside.core.report.QueueReport;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.StreamOffset;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Both directions of one stream that both brokers have. Used only by the migration's thread. */
final class StreamTransfer {
    private final MigrationContext migration;
    private final MigrationPumps plans;
    private final String stream;
    private final BridgeStats outwards;

    /** Null during an abort, which would copy back the messages that it sends. */
    private final @Nullable StreamCopier copier;

    private final AtomicLong offered = new AtomicLong();
    private @Nullable Pump ofUnsent;
    private @Nullable Pump ofOutbox;
    private long movedIn;
    private Half here = Half.of(RabbitApi.UNKNOWN, 0);
    private Half there = here;

    StreamTransfer(MigrationPumps plans, String stream, BridgeStats whole) {
        this.migration = plans.migration();
        this.plans = plans;
        this.stream = stream;
        this.outwards = whole.child();
        this.copier = migration.phase() == BridgeSpec.Phase.ABORT ? null : StreamCopier.start(migration, stream);
    }

    MigrationProgress.QueueProgress adjust(
            QueueReport report, RabbitApi.QueueStatistics statistics, BlockingSession session) throws IOException {
        StreamMirror mirror = StreamMirror.of(migration, stream, session);
        long unsent = copier == null && ofOutbox == null ? sendUnsent(mirror) : 0;
        if (unsent == 0 && ofOutbox == null) {
            ofOutbox = startPump(PeerQueues.outboxOf(stream), delivery -> {
                offered.incrementAndGet();
                return true;
            });
        }
        if (copier != null) {
            // The messages that come back must not look like those of a producer on RabbitMQ, which finish waits for.
            movedIn = Math.max(movedIn, copier.copied() - offered.get());
        }
        long ownConsumers = copier == null ? 0 : 1;
        here = Half.of(unsent + mirror.outboxDepth().orElse(0L), report.consumers())
                .after(here);
        there = Half.of(
                        copier == null ? 0 : copier.backlog(),
                        statistics.consumers() < 0
                                ? RabbitApi.UNKNOWN
                                : Math.max(0, statistics.consumers() - ownConsumers))
                .after(there);
        BridgeStats.Snapshot out = outwards.snapshot();
        return new MigrationProgress.QueueProgress(
                stream,
                MigrationProgress.Home.BOTH,
                here,
                there,
                new MigrationProgress.Crossed(movedIn, out.moved(), out.repeated(), out.parked()),
                true,
                false,
                false);
    }

    /** Sends what the stream took by itself, as after a finish, ahead of its outbox. Returns how many messages are left. */
    private long sendUnsent(StreamMirror mirror) throws IOException {
        StreamMirror.Anchor anchor = mirror.anchor();
        if (!anchor.hasUnsent()) {
            return 0;
        }
        long left = mirror.openUnsent(anchor);
        if (left == 0) {
            Optional.ofNullable(ofUnsent).ifPresent(pump -> pump.stop().join());
            mirror.markAllSent(anchor);
        } else if (ofUnsent == null) {
            ofUnsent = startPump(PeerQueues.unsentOf(stream), delivery -> !isFrom(anchor.here(), delivery));
        }
        return left;
    }

    private static boolean isFrom(long offset, Delivery delivery) {
        return delivery.message().annotations().get(StreamOffset.KEY) instanceof Value.Int stated
                && stated.value() >= offset;
    }

    private Pump startPump(String source, Predicate<Delivery> isWanted) {
        return Pump.start(
                plans.toStream(source, stream, isWanted),
                outwards,
                migration.broker().memory());
    }

    Optional<String> problem() {
        return Optional.ofNullable(copier)
                .flatMap(StreamCopier::problem)
                .or(() -> Optional.of(outwards.snapshot())
                        .filter(out ->
                                out.state() == BridgeStats.State.RETRYING || out.state() == BridgeStats.State.HALTED)
                        .map(out -> out.lastError().replaceFirst("^(source|target): ", "")));
    }

    CompletableFuture<?> stop() {
        return CompletableFuture.allOf(Stream.concat(
                        Stream.concat(Stream.ofNullable(ofUnsent), Stream.ofNullable(ofOutbox))
                                .map(Pump::stop),
                        Stream.ofNullable(copier).map(StreamCopier::stop))
                .toArray(CompletableFuture[]::new));
    }
}
