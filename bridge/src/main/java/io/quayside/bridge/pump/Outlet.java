package io.quayside.bridge.pump;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Keeps one target fed, and tries again until each parcel has a final verdict. For the pump's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Each future's outcome is posted to the pump.
final class Outlet {
    private static final long IDLE_CHECK_MILLIS = 10_000;
    private static final long FIRST_RETRY_MILLIS = 1000;
    private static final long LONGEST_RETRY_MILLIS = 300_000;

    /** A message that waits longer for its retry must not keep back those behind it for as long. */
    private static final long LONGEST_REST_MILLIS = 15_000;

    private final Target target;
    private final Pace pace;
    private final Pump pump;
    private final Meter.Part part;
    private final BiConsumer<Parcel, Verdict> onFinal;
    private final Dock dock;
    private final EarlierAttempts earlierAttempts;
    private final Backoff backoff = new Backoff();
    private boolean connected;
    private boolean failing;
    private boolean lastAttemptFailed;
    private long nextConnectAt;

    /** Until then an empty dock says nothing about the target, since its parcels have only been given back. */
    private long expectsParcelsUntil;

    private int batchesInFlight;
    private int parcelsInFlight;

    /** How many parcels may be in flight. After a failure it is one, and it grows with each that is taken. */
    private int allowance;

    Outlet(Target target, Pace pace, Pump pump, Meter.Part part, BiConsumer<Parcel, Verdict> onFinal) {
        this.target = target;
        this.pace = pace;
        this.pump = pump;
        this.part = part;
        this.onFinal = onFinal;
        this.dock = new Dock(pace);
        this.earlierAttempts = new EarlierAttempts(pace.prefetch());
        this.allowance = pace.prefetch();
    }

    void add(Parcel parcel) {
        earlierAttempts.restore(parcel);
        parcel.group = target.groupOf(parcel.delivery.message());
        dock.add(parcel);
    }

    boolean isEmpty() {
        return dock.isEmpty() && parcelsInFlight == 0;
    }

    boolean hasLastAttemptFailed() {
        return lastAttemptFailed;
    }

    boolean isAwaitingTarget() {
        return batchesInFlight > 0;
    }

    /** The source will deliver them again. One stays while the target is down, to find out when it is back. */
    void forgetWaiting() {
        dock.keepOnlyFirst(failing ? 1 : 0);
    }

    /** For when the source has taken them back. Returns when it is worth taking them again. */
    long dropWaiting(long now) {
        List<Parcel> dropped = dock.removeAll();
        dropped.forEach(earlierAttempts::remember);
        long nextTry = connected
                ? dropped.stream()
                        .filter(parcel -> parcel.failures > 0)
                        .mapToLong(parcel -> parcel.dueAt)
                        .min()
                        .orElse(now)
                : nextConnectAt;
        long retakeAt = Math.min(nextTry, now + LONGEST_REST_MILLIS);
        // They may have to wait for memory behind those of other pumps.
        expectsParcelsUntil = retakeAt + LONGEST_RETRY_MILLIS;
        return retakeAt;
    }

    void dispatch(long now, boolean hurry) {
        if (batchesInFlight == 0
                && now >= nextConnectAt
                && (dock.isEmpty() ? now >= expectsParcelsUntil : !connected)) {
            connect();
        }
        while (connected && batchesInFlight < pace.concurrency() && parcelsInFlight < allowance) {
            List<Parcel> batch = dock.nextBatch(allowance - parcelsInFlight, now, hurry);
            if (batch.isEmpty()) {
                break;
            }
            send(batch);
        }
    }

    void close() {
        target.close();
    }

    private void connect() {
        connected = false;
        batchesInFlight++;
        attempt(target::connect)
                .whenCompleteAsync(
                        (done, thrown) -> {
                            batchesInFlight--;
                            if (thrown != null) {
                                fail(Verdict.describe(thrown));
                                return;
                            }
                            connected = true;
                            nextConnectAt = Pump.now() + IDLE_CHECK_MILLIS;
                            if (dock.isEmpty()) {
                                recover();
                            }
                        },
                        pump::post);
    }

    private void send(List<Parcel> batch) {
        batchesInFlight++;
        parcelsInFlight += batch.size();
        attempt(() -> target.send(batch.stream().map(parcel -> parcel.delivery).toList()))
                .exceptionally(thrown -> Collections.nCopies(batch.size(), Verdict.again(Verdict.describe(thrown))))
                .thenAccept(verdicts -> pump.post(() -> land(batch, verdicts)));
    }

    private static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> call) {
        return CompletableFuture.completedFuture(call).thenCompose(Supplier::get);
    }

    private void land(List<Parcel> batch, List<Verdict> verdicts) {
        batchesInFlight--;
        parcelsInFlight -= batch.size();
        dock.landed(batch);
        lastAttemptFailed = verdicts.stream()
                .allMatch(verdict -> verdict.kind() == Verdict.Kind.AGAIN || verdict.kind() == Verdict.Kind.FAILED);
        Optional<Verdict> outage = verdicts.stream()
                .filter(verdict -> verdict.kind() == Verdict.Kind.AGAIN)
                .findFirst();
        if (connected && outage.isPresent()) {
            fail(outage.get().reason());
        } else if (connected) {
            recover();
            allowance = Math.min(pace.prefetch(), allowance + batch.size());
        }
        for (int i = 0; i < batch.size(); i++) {
            switch (verdicts.get(i).kind()) {
                case AGAIN -> tryAgain(batch.get(i));
                case FAILED -> retryOrGiveUp(batch.get(i), verdicts.get(i).reason());
                default -> onFinal.accept(batch.get(i), verdicts.get(i));
            }
        }
    }

    /** The target may have taken it, and only its answer been lost. */
    private void tryAgain(Parcel parcel) {
        parcel.wasSent = true;
        dock.add(parcel);
    }

    private void retryOrGiveUp(Parcel parcel, String reason) {
        pump.meter().note(reason);
        parcel.dueAt = Pump.now() + Backoff.millis(parcel.failures++, FIRST_RETRY_MILLIS, LONGEST_RETRY_MILLIS);
        parcel.delivery = parcel.delivery.afterFailure();
        if (parcel.failures >= pace.attempts()) {
            onFinal.accept(parcel, Verdict.never("after " + parcel.failures + " attempts: " + reason));
        } else if (!parcel.intake.isClosed()) {
            dock.add(parcel);
        }
    }

    private void fail(String reason) {
        connected = false;
        failing = true;
        allowance = 1;
        nextConnectAt = Pump.now() + backoff.next();
        pump.meter().trouble(part, reason);
    }

    private void recover() {
        if (failing) {
            failing = false;
            backoff.reset();
        }
        pump.meter().fine(part);
    }
}
