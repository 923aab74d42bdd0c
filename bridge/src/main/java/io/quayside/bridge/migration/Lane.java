package io.quayside.bridge.migration;

import io.quayside.bridge.pump.Meter;
import io.quayside.bridge.pump.Pump;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.topology.Resource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One queue's traffic between the two sides: its pump, if one runs, and its counts. For the migration's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Each round looks whether a pump has ended.
final class Lane {
    /** As a time to stay idle, it also has a pump start before there is any message. */
    static final long FOR_GOOD = Long.MAX_VALUE;

    private final String queue;
    private final Meter inwards;
    private final Meter outwards;
    private final MemoryTree memory;
    private @Nullable Pump pump;
    private Balance.Move move = Balance.Move.ALL_IN;
    private long startedAt;
    private long busyAt;
    private long handled;
    private long foundHere = OldBroker.UNKNOWN;
    private long foundThere = OldBroker.UNKNOWN;
    private long readyHere;
    private long readyThere;
    private @Nullable String uncountableBecause;

    Lane(String queue, Meter whole, MemoryTree memory) {
        this.memory = memory;
        this.queue = queue;
        this.inwards = whole.share();
        this.outwards = whole.share();
    }

    boolean isMoving() {
        return pump != null && !pump.hasEnded();
    }

    /** 1 if one of that side's consumers is this lane's own pump. */
    int ownConsumers(boolean there) {
        return isMoving() && move.inwards() == there ? 1 : 0;
    }

    private Optional<Meter.Reading> trouble() {
        Meter.Reading reading = (move.inwards() ? inwards : outwards).read();
        return Optional.of(reading)
                .filter(now ->
                        now.state() == Meter.State.HALTED || (isMoving() && now.state() == Meter.State.RETRYING));
    }

    long startedAt() {
        return startedAt;
    }

    void observe(long here, long there) {
        foundHere = foundHere < 0 ? here : foundHere;
        foundThere = foundThere < 0 ? there : foundThere;
        readyHere = here;
        readyThere = there;
        uncountableBecause = null;
    }

    /** Stops its pump, since without RabbitMQ's counts nothing says which way the messages should go. */
    void observeUnavailable(long here, String why) {
        observe(here, OldBroker.UNKNOWN);
        uncountableBecause = why;
        stop();
    }

    /** Why it is not working as it should, for the migration's status. */
    Optional<String> problem() {
        return Optional.ofNullable(uncountableBecause)
                .map(why -> Resource.queue(queue) + " on RabbitMQ cannot be counted: " + why)
                .or(() -> trouble().map(reading -> reading.lastError().replaceFirst("^target: ", "")));
    }

    /** Stops its pump if that has become idle or goes the wrong way. Returns whether one should be started. */
    boolean steer(Optional<Balance.Move> wanted, boolean bothConsume, long now, long idleMillis) {
        if (!isMoving()) {
            return trouble().isEmpty()
                    && wanted.filter(each -> idleMillis == FOR_GOOD || (each.inwards() ? readyThere : readyHere) > 0)
                            .isPresent();
        }
        long handledNow = Stream.of(inwards.read(), outwards.read())
                .mapToLong(reading -> reading.moved() + reading.skipped() + reading.parked())
                .sum();
        if (handledNow != handled
                || (move.inwards() ? readyThere : readyHere) > 0
                || trouble().isPresent()) {
            busyAt = now;
        }
        handled = handledNow;
        boolean goesOn = move.isLimited()
                ? bothConsume && busyAt == now
                : wanted.equals(Optional.of(move)) && now - busyAt <= idleMillis;
        if (!goesOn) {
            stop();
        }
        return false;
    }

    void start(Balance.Move next, Pump.Plan plan, long now) {
        move = next;
        startedAt = now;
        busyAt = now;
        pump = Pump.start(plan, next.inwards() ? inwards : outwards, memory);
    }

    CompletableFuture<?> stop() {
        return pump == null ? CompletableFuture.completedFuture(true) : pump.stop();
    }

    Migration.Count count() {
        Meter.Reading in = inwards.read();
        Meter.Reading out = outwards.read();
        return new Migration.Count(
                queue,
                foundHere,
                foundThere,
                in.moved() + in.skipped(),
                out.moved() + out.skipped(),
                in.repeated() + out.repeated(),
                in.parked() + out.parked(),
                readyHere,
                readyThere,
                isMoving(),
                ownConsumers(true) > 0);
    }
}
