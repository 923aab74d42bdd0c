package io.quayside.cluster.raft;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Proves, without an entry in the log, that this node still led a group at some moment. It is Raft's ReadIndex rule: a
 * quorum must accept a request of the leader's term that was made after that moment. No clock is involved. Ratis's own
 * linearizable read will not do, because it asks no follower if the commit index is one that it has checked before.
 * Thread-safe.
 */
final class LeadershipChecks {
    private final LongSupplier currentTerm;
    private final Predicate<Set<String>> isQuorumWithSelf;
    private final Deque<Check> pending = new ArrayDeque<>();

    /** For each follower, the latest check that it has acknowledged. */
    private final Map<String, Long> acknowledged = new HashMap<>();

    private final AtomicLong latest = new AtomicLong();

    private record Check(long number, long term, Runnable onConfirmed) {}

    /** @param isQuorumWithSelf whether the given followers and this node are a quorum */
    LeadershipChecks(LongSupplier currentTerm, Predicate<Set<String>> isQuorumWithSelf) {
        this.currentTerm = currentTerm;
        this.isQuorumWithSelf = isQuorumWithSelf;
    }

    /** The caller must then have a request sent to each follower. {@code onConfirmed} never runs if the term ends first. */
    void begin(long term, Runnable onConfirmed) {
        synchronized (this) {
            pending.add(new Check(latest.incrementAndGet(), term, onConfirmed));
        }
        review();
    }

    /** A request that is made after this call speaks for the returned check, and for all earlier checks. */
    long latest() {
        return latest.get();
    }

    /** The follower has accepted this node as the leader of {@code term}, in a request that speaks for {@code check}. */
    void acknowledge(String follower, long term, long check) {
        synchronized (this) {
            if (pending.isEmpty() || term != currentTerm.getAsLong()) {
                return;
            }
            acknowledged.merge(follower, check, Math::max);
        }
        review();
    }

    /** Confirms the checks that have a quorum, which a change of voters can also bring about. */
    void review() {
        for (Check check = takeConfirmed(); check != null; check = takeConfirmed()) {
            check.onConfirmed().run();
        }
    }

    private synchronized @Nullable Check takeConfirmed() {
        while (!pending.isEmpty() && pending.element().term() != currentTerm.getAsLong()) {
            pending.remove();
        }
        Check oldest = pending.peek();
        if (oldest == null) {
            return null;
        }
        Set<String> followers = new HashSet<>(acknowledged.keySet());
        followers.removeIf(follower -> acknowledged.getOrDefault(follower, 0L) < oldest.number());
        return isQuorumWithSelf.test(followers) ? pending.remove() : null;
    }
}
