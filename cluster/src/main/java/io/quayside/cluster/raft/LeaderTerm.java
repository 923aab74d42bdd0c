package io.quayside.cluster.raft;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** One term in which this node leads a group. It is the only way to add to the group's log. Thread-safe. */
public final class LeaderTerm {
    private final long term;
    private final Function<ByteString, CompletableFuture<?>> log;
    private final BiConsumer<Long, Runnable> checks;
    private final Runnable onFailure;
    private final Map<Long, CommitCallback> waiting = new ConcurrentHashMap<>();
    private final AtomicLong lastAppended = new AtomicLong();

    private long lastSubmitted;
    private volatile boolean ended;
    private volatile boolean quorumShortOfSpace;
    private volatile boolean fullyReplicated;

    /** Replaces {@link ReplicatedState#apply} on the leader, which still has the payload in decoded form. */
    public interface CommitCallback {
        void apply(LogPosition position) throws IOException;
    }

    /** @param onFailure runs when an append fails. The log's content is then unknown, so the node must step down */
    LeaderTerm(
            long term,
            Function<ByteString, CompletableFuture<?>> log,
            BiConsumer<Long, Runnable> checks,
            Runnable onFailure) {
        this.checks = checks;
        this.term = term;
        this.log = log;
        this.onFailure = onFailure;
    }

    public long term() {
        return term;
    }

    public boolean hasEnded() {
        return ended;
    }

    /** True if entries can be committed only with the help of a follower that is short of disk space. */
    public boolean isQuorumShortOfSpace() {
        return quorumShortOfSpace;
    }

    /** True if, a moment ago, every follower had every committed entry. */
    public boolean isFullyReplicated() {
        return fullyReplicated;
    }

    void observeFollowers(boolean isQuorumShortOfSpace, boolean isFullyReplicated) {
        quorumShortOfSpace = isQuorumShortOfSpace;
        fullyReplicated = isFullyReplicated;
    }

    /**
     * Payloads are committed in the order of submission, with none missing. If the leadership ends first,
     * {@code onCommit} is never called.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Success shows when the payload is applied.
    public synchronized void submit(ByteBuffer payload, CommitCallback onCommit) {
        ByteString rest = UnsafeByteOperations.unsafeWrap(payload);
        for (boolean isLast = false; !isLast && !ended; ) {
            int length = Math.min(rest.size(), LogChunk.MAX_BYTES);
            isLast = length == rest.size();
            LogChunk chunk = new LogChunk(term, ++lastSubmitted, isLast, false, rest.substring(0, length));
            rest = rest.substring(length);
            if (isLast) {
                waiting.put(chunk.sequence(), onCommit);
            }
            log.apply(chunk.toEntry()).exceptionally(failure -> {
                onFailure.run();
                return null;
            });
        }
    }

    /**
     * Runs {@code onConfirmed} once a quorum has shown that this node still led when this was called. Nothing is written
     * to the log. If the term ends first, {@code onConfirmed} is never called. It must not block.
     */
    public void confirm(Runnable onConfirmed) {
        if (!ended) {
            checks.accept(term, onConfirmed);
        }
    }

    /** True if the chunk is the next of this term. It then counts as appended to the log. */
    boolean acceptIfNext(LogChunk chunk) {
        return chunk.term() == term && lastAppended.compareAndSet(chunk.sequence() - 1, chunk.sequence());
    }

    Optional<CommitCallback> takeCommitCallback(LogChunk last) {
        return last.term() == term ? Optional.ofNullable(waiting.remove(last.sequence())) : Optional.empty();
    }

    void end() {
        ended = true;
    }
}
