package io.quayside.cluster.raft;

import io.quayside.cluster.link.Dialer;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.leader.LogAppender;

/**
 * Sends the heartbeats of all idle groups to a node in one call. Each heartbeat is still Ratis's own request, and gets
 * its own reply: this class only makes them fall due together. A group with a recent entry is left alone. Thread-safe.
 */
final class HeartbeatBatcher {
    static final long TICK_MILLIS = 100;

    private static final int INTERVALS_UNTIL_IDLE = 2;
    private static final long BATCH_DELAY_MILLIS = 5;

    private final Dialer dialer;
    private final ElectionTimeouts timeouts;
    private final Executor delayedSender;
    private final Map<Route, Follower> followers = new ConcurrentHashMap<>();
    private final Map<String, List<Waiting>> openBatches = new HashMap<>();
    private long triggeredAt = System.nanoTime();

    /** Answered with a reply for each request, or with nothing for a request that failed. */
    record Heartbeats(List<byte[]> requests) implements RpcRequest<List<Optional<byte[]>>> {}

    private record Route(UUID group, String node) {}

    @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
    private record Waiting(byte[] request, CompletableFuture<Optional<byte[]>> reply) {}

    private static final class Follower {
        final LogAppender appender;
        long nextIndex;
        int unchangedIntervals;
        volatile boolean idle;

        Follower(LogAppender appender) {
            this.appender = appender;
        }
    }

    /** @param senders runs tasks that wait for another node */
    HeartbeatBatcher(Dialer dialer, ElectionTimeouts timeouts, Executor senders) {
        this.dialer = dialer;
        this.timeouts = timeouts;
        this.delayedSender = CompletableFuture.delayedExecutor(BATCH_DELAY_MILLIS, TimeUnit.MILLISECONDS, senders);
    }

    void register(UUID group, LogAppender appender) {
        followers.put(new Route(group, appender.getFollowerId().toString()), new Follower(appender));
    }

    /**
     * Called at each tick, never concurrently. Triggers heartbeats just before Ratis would, at half of the election
     * timeout.
     */
    void triggerIdleIfDue() {
        long now = System.nanoTime();
        if (TimeUnit.NANOSECONDS.toMillis(now - triggeredAt) < timeouts.shortestMillis() * 9 / 20 - TICK_MILLIS) {
            return;
        }
        triggeredAt = now;
        followers.forEach((route, follower) -> {
            long nextIndex = follower.appender.getFollower().getNextIndex();
            follower.unchangedIntervals = nextIndex == follower.nextIndex
                    ? Math.min(follower.unchangedIntervals + 1, INTERVALS_UNTIL_IDLE)
                    : 0;
            follower.nextIndex = nextIndex;
            follower.idle = follower.unchangedIntervals == INTERVALS_UNTIL_IDLE;
            if (follower.idle && follower.appender.isRunning()) {
                follower.appender.triggerHeartbeat();
            } else if (follower.idle) {
                followers.remove(route, follower);
            }
        });
    }

    boolean isIdle(UUID group, String node) {
        Follower follower = followers.get(new Route(group, node));
        return follower != null && follower.idle && !follower.appender.hasAppendEntries();
    }

    CompletableFuture<byte[]> send(String node, byte[] request) {
        Waiting waiting = new Waiting(request, new CompletableFuture<>());
        synchronized (this) {
            List<Waiting> batch = openBatches.computeIfAbsent(node, first -> new ArrayList<>());
            batch.add(waiting);
            if (batch.size() == 1) {
                delayedSender.execute(() -> sendBatch(node));
            }
        }
        return waiting.reply()
                .thenApply(reply -> reply.orElseThrow(() ->
                        new CompletionException(new UnavailableException("node " + node + " refused a heartbeat"))));
    }

    private synchronized List<Waiting> takeBatch(String node) {
        return Optional.ofNullable(openBatches.remove(node)).orElse(List.of());
    }

    private void sendBatch(String node) {
        List<Waiting> batch = takeBatch(node);
        try {
            List<Optional<byte[]>> replies = dialer.shared(node, Dialer.Purpose.RAFT)
                    .call(new Heartbeats(batch.stream().map(Waiting::request).toList()), timeouts.callTimeout());
            for (int i = 0; i < batch.size(); i++) {
                batch.get(i).reply().complete(replies.get(i));
            }
        } catch (IOException | RuntimeException e) {
            batch.forEach(waiting -> waiting.reply().completeExceptionally(e));
        }
    }
}
