package io.quayside.bridge.pump;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Sends batches to one target, and retries until each message has a final result. Runs on the pump's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Each future's outcome is posted to the pump.
final class TargetSender {
    private static final long IDLE_CHECK_MILLIS = 10_000;
    private static final long FIRST_RETRY_MILLIS = 1000;
    private static final long LONGEST_RETRY_MILLIS = 300_000;

    /**
     * Caps the pause after giving messages back, so that a message with a long retry delay does not hold up those
     * behind it.
     */
    private static final long LONGEST_PAUSE_MILLIS = 15_000;

    private final BridgeTarget target;
    private final PumpLimits limits;
    private final Pump pump;
    private final BridgeStats.Component component;
    private final BiConsumer<PendingMessage, SendResult> onFinal;
    private final BatchQueue waiting;
    private final EarlierAttempts earlierAttempts;
    private final Backoff backoff = new Backoff();
    private final SendThrottle throttle = new SendThrottle();
    private boolean connected;
    private boolean failing;
    private boolean lastAttemptFailed;
    private long nextConnectAt;

    /**
     * Until this time an empty queue says nothing about the target, since its messages were only given back to the
     * source.
     */
    private long expectsMessagesUntil;

    private int batchesInFlight;
    private int messagesInFlight;

    /**
     * How many messages may be in flight. It falls to one after a failure, and grows with each message that is
     * accepted.
     */
    private int maxInFlight;

    TargetSender(
            BridgeTarget target,
            PumpLimits limits,
            Pump pump,
            BridgeStats.Component component,
            BiConsumer<PendingMessage, SendResult> onFinal) {
        this.target = target;
        this.limits = limits;
        this.pump = pump;
        this.component = component;
        this.onFinal = onFinal;
        this.waiting = new BatchQueue(limits);
        this.earlierAttempts = new EarlierAttempts(limits.prefetch());
        this.maxInFlight = limits.prefetch();
    }

    void add(PendingMessage pending) {
        earlierAttempts.restore(pending);
        pending.group = target.groupOf(pending.delivery.message());
        waiting.add(pending);
    }

    boolean isEmpty() {
        return waiting.isEmpty() && messagesInFlight == 0;
    }

    boolean hasLastAttemptFailed() {
        return lastAttemptFailed;
    }

    boolean isAwaitingTarget() {
        return batchesInFlight > 0;
    }

    /**
     * Drops the waiting messages, which the source will deliver again. While the target is down, one message stays to
     * find out when the target is back.
     */
    void forgetWaiting() {
        waiting.keepOnlyFirst(failing ? 1 : 0);
    }

    /**
     * Drops the waiting messages after the source has taken them back. Returns the time at which to ask for them again.
     */
    long dropWaiting(long now) {
        List<PendingMessage> dropped = waiting.removeAll();
        dropped.forEach(earlierAttempts::remember);
        long nextTry = connected
                ? dropped.stream()
                        .filter(pending -> pending.failures > 0)
                        .mapToLong(pending -> pending.dueAt)
                        .min()
                        .orElse(now)
                : nextConnectAt;
        long retakeAt = Math.min(
                Math.max(nextTry, throttle.nextSendAt(now, target.maxSendsPerSecond())), now + LONGEST_PAUSE_MILLIS);
        // The messages may have to wait for memory behind those of other pumps.
        expectsMessagesUntil = retakeAt + LONGEST_RETRY_MILLIS;
        return retakeAt;
    }

    void dispatch(long now, boolean flush) {
        if (batchesInFlight == 0
                && now >= nextConnectAt
                && (waiting.isEmpty() ? now >= expectsMessagesUntil : !connected)) {
            connect();
        }
        int maxPerSecond = target.maxSendsPerSecond();
        while (connected
                && batchesInFlight < limits.concurrency()
                && messagesInFlight < maxInFlight
                && throttle.nextSendAt(now, maxPerSecond) <= now) {
            List<PendingMessage> batch = waiting.nextBatch(maxInFlight - messagesInFlight, now, flush);
            if (batch.isEmpty()) {
                break;
            }
            send(batch);
            // Sending can take a while, as when the first signature needs a new key.
            throttle.recordSend(Pump.now(), maxPerSecond);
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
                                fail(ErrorText.of(thrown));
                                return;
                            }
                            connected = true;
                            nextConnectAt = Pump.now() + IDLE_CHECK_MILLIS;
                            if (waiting.isEmpty()) {
                                recover();
                            }
                        },
                        pump::post);
    }

    private void send(List<PendingMessage> batch) {
        batchesInFlight++;
        messagesInFlight += batch.size();
        attempt(() -> target.send(
                        batch.stream().map(pending -> pending.delivery).toList()))
                .exceptionally(
                        thrown -> Collections.nCopies(batch.size(), SendResult.unavailable(ErrorText.of(thrown))))
                .thenAccept(results -> pump.post(() -> onResults(batch, results)));
    }

    private static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> call) {
        return CompletableFuture.completedFuture(call).thenCompose(Supplier::get);
    }

    private void onResults(List<PendingMessage> batch, List<SendResult> results) {
        batchesInFlight--;
        messagesInFlight -= batch.size();
        waiting.completed(batch);
        lastAttemptFailed = results.stream()
                .allMatch(result ->
                        result.kind() == SendResult.Kind.UNAVAILABLE || result.kind() == SendResult.Kind.FAILED);
        Optional<SendResult> outage = results.stream()
                .filter(result -> result.kind() == SendResult.Kind.UNAVAILABLE)
                .findFirst();
        if (connected && outage.isPresent()) {
            fail(outage.get().reason());
        } else if (connected) {
            recover();
            maxInFlight = Math.min(limits.prefetch(), maxInFlight + batch.size());
        }
        for (int i = 0; i < batch.size(); i++) {
            switch (results.get(i).kind()) {
                case UNAVAILABLE -> tryAgain(batch.get(i));
                case FAILED -> retryOrGiveUp(batch.get(i), results.get(i).reason());
                default -> onFinal.accept(batch.get(i), results.get(i));
            }
        }
    }

    /** Marks the message as sent, since the target may have accepted it and only the answer been lost. */
    private void tryAgain(PendingMessage pending) {
        pending.wasSent = true;
        waiting.add(pending);
    }

    private void retryOrGiveUp(PendingMessage pending, String reason) {
        pump.stats().recordError(reason);
        OptionalLong delay = retryDelayMillis(pending.failures++);
        pending.dueAt = Pump.now() + delay.orElse(0);
        pending.delivery = pending.delivery.afterFailure();
        if (delay.isEmpty()) {
            onFinal.accept(pending, SendResult.rejected("after " + pending.failures + " attempts: " + reason));
        } else if (!pending.inbox.isClosed()) {
            waiting.add(pending);
        }
    }

    /** Empty if the message has had its last attempt. */
    private OptionalLong retryDelayMillis(int earlierFailures) {
        Optional<List<Duration>> delays = target.retryDelays();
        if (delays.isPresent()) {
            return delays.get().stream()
                    .skip(earlierFailures)
                    .mapToLong(Duration::toMillis)
                    .findFirst();
        }
        return earlierFailures + 1 < limits.attempts()
                ? OptionalLong.of(Backoff.millis(earlierFailures, FIRST_RETRY_MILLIS, LONGEST_RETRY_MILLIS))
                : OptionalLong.empty();
    }

    private void fail(String reason) {
        connected = false;
        failing = true;
        maxInFlight = 1;
        nextConnectAt = Pump.now() + backoff.next();
        pump.stats().markFailing(component, reason);
    }

    private void recover() {
        if (failing) {
            failing = false;
            backoff.reset();
        }
        pump.stats().markHealthy(component);
    }
}
