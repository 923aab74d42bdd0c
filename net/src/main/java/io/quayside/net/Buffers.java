package io.quayside.net;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds what all connections hold of input that is unfinished and output that is unread. Past the limit, those that have
 * been stuck the longest are closed, so clients that keep moving are not held up. Thread-safe.
 */
final class Buffers {
    static final String REASON =
            "the server is short of memory for connections, and this one was stuck in mid-message or was not reading";

    private final long limit;
    private final AtomicLong total = new AtomicLong();
    private final Set<Seat> seats = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean clearing = new AtomicBoolean();

    /** What a seat has held without getting on, and since which {@link System#nanoTime}. */
    record Holding(long bytes, long since) {
        static final Holding NONE = new Holding(0, 0);
    }

    Buffers(long limit) {
        this.limit = limit;
    }

    void watch(Seat seat) {
        seats.add(seat);
    }

    void forget(Seat seat) {
        seats.remove(seat);
    }

    void add(long bytes) {
        if (total.addAndGet(bytes) > limit && bytes > 0 && clearing.compareAndSet(false, true)) {
            clear();
        }
    }

    /** Whether input comes faster than closing makes room for it. */
    boolean isOverrun() {
        return total.get() > limit + limit / 2;
    }

    /** Frees more than it must, so that the seats are seldom sorted. */
    @SuppressWarnings("FutureReturnValueIgnored") // None of these fails.
    private void clear() {
        List<Map.Entry<Seat, Holding>> stuck = seats.stream()
                .map(seat -> Map.entry(seat, seat.holding()))
                .filter(each -> each.getValue().bytes() > 0)
                .sorted(Comparator.comparingLong(each -> each.getValue().since()))
                .toList();
        List<CompletableFuture<Void>> leaving = new ArrayList<>();
        long excess = total.get() - limit / 8 * 7;
        for (int i = 0; i < stuck.size() && excess > 0; i++) {
            leaving.add(stuck.get(i).getKey().dismissIfStill(stuck.get(i).getValue()));
            excess -= stuck.get(i).getValue().bytes();
        }
        CompletableFuture.allOf(leaving.toArray(CompletableFuture<?>[]::new)).thenRun(() -> clearing.set(false));
    }
}
