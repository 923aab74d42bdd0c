package io.quayside.cluster.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.cluster.raft.LeaderTerm;
import io.quayside.cluster.raft.LogPosition;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.JournalThreads;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.journal.ReleasedMessages;
import io.quayside.core.journal.ReplicationBatch;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.message.Message;
import io.quayside.core.report.SyncTimer;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The journal that a leader's writer sees. Each batch goes to the group's log, and reaches this node's own files once
 * the group has committed it. One thread sends all waiting batches as one round, as often as {@link RoundPacer} allows, and rounds take effect in
 * their order. A round with nothing for the followers to store only confirms that this node still leads.
 */
final class LeaderJournal implements Journal {

    private static final int TARGET_PAYLOAD_BYTES = 1 << 20;
    private static final long BYTES_PER_UNIT_OF_WORK = 1 << 10;
    private static final long CLOSE_TIMEOUT_MILLIS = 3000;

    /** Bounds the memory of the encoded payloads, which is on top of that of their messages. */
    private static final long MAX_UNCOMMITTED_BYTES = 4 << 20;

    /** However small it is, each log entry takes Ratis's memory until a checkpoint frees it. */
    private static final int MAX_PAYLOADS_BETWEEN_CHECKPOINTS = 10_000;

    /**
     * A vhost that has gone quiet takes a checkpoint after this many payloads or bytes, so that its log can be purged.
     */
    private static final int PAYLOADS_WORTH_A_CHECKPOINT = 300;

    private static final long BYTES_WORTH_A_CHECKPOINT = 2 << 20;

    /** Quiet means fewer bytes than this between two calls of {@link #runHousekeeping}, several times in a row. */
    private static final long QUIET_BYTES = 2 << 10;

    private static final int HOUSEKEEPINGS_UNTIL_QUIET = 3;

    private final LeaderTerm leadership;
    private final ReplicaJournal copy;
    private final SyncTimer syncs;
    private final Executor sender;
    private final AtomicLong bytesSinceCheckpoint = new AtomicLong();
    private final AtomicInteger payloadsSinceCheckpoint = new AtomicInteger();
    private final Deque<Step> waiting = new ArrayDeque<>();
    private final Deque<Round> unfinished = new ArrayDeque<>();
    private final RoundPacer pacer = new RoundPacer(System.nanoTime());

    private @Nullable Listener listener;
    private boolean recovering = true;
    private boolean sending;
    private long uncommittedBytes;
    private boolean halted;
    private boolean failed;
    private long bytesAtHousekeeping;
    private int quietHousekeepings;
    private volatile boolean checkpointing;
    private volatile long writerChanges;
    private final AtomicLong sentBytes = new AtomicLong();

    /**
     * One of the writer's calls.
     *
     * @param isLast whether the call must be the last in its payload
     */
    private record Step(Consumer<ReplicationBatch> send, Effect effect, boolean isLast) {}

    private interface Effect {
        /**
         * @param position null if the step's round wrote nothing to the log
         * @param bytes the size of the step in its payload
         */
        void apply(@Nullable LogPosition position, int bytes);
    }

    /** The steps that one exchange with a quorum completes. */
    private static final class Round {
        final long beganNanos = System.nanoTime();
        final List<Consumer<@Nullable LogPosition>> effects = new ArrayList<>();
        int payloadBytes;

        /** Set once the round's leadership check has succeeded. Only a round with no payload has such a check. */
        boolean isConfirmed;
    }

    LeaderJournal(String vhost, LeaderTerm leadership, ReplicaJournal copy, SyncTimer syncs) {
        this.leadership = leadership;
        this.copy = copy;
        this.syncs = syncs;
        this.sender = JournalThreads.onDemand("journal-" + vhost + "-send");
    }

    @Override
    public void recover(Recovery replay, Listener writer) throws IOException {
        listener = writer;
        copy.recover(replay);
        synchronized (this) {
            recovering = false;
            sendIfDue();
        }
    }

    @Override
    public void append(long position, Batch batch) {
        if (recovering) {
            // Replay needs these pages at once. The followers get them before the checkpoint that names them.
            copy.journal().append(position, batch);
            for (long pageId : batch.pageIds()) {
                add(new Step(
                        payload -> payload.addReplayedPage(pageId, readPageNow(pageId)),
                        (committedAt, bytes) -> {},
                        false));
            }
            return;
        }
        boolean isReplicated = ReplicationBatch.isNeededFor(batch);
        add(new Step(
                isReplicated ? payload -> payload.add(batch) : payload -> {},
                (committedAt, bytes) -> {
                    bytesSinceCheckpoint.addAndGet(bytes);
                    if (isReplicated || batch.hasContent()) {
                        copy.append(batch, bytes + batch.spilledBytes());
                    }
                    requireNonNull(listener).committed(position);
                },
                false));
    }

    /** A checkpoint ends its payload, so that a snapshot is the state at the end of a log entry. */
    @Override
    public void checkpoint(Checkpoint checkpoint) {
        checkpointing = true;
        payloadsSinceCheckpoint.set(0);
        bytesSinceCheckpoint.set(0);
        add(new Step(
                payload -> payload.add(checkpoint),
                (position, bytes) -> {
                    copy.checkpoint(checkpoint, requireNonNull(position));
                    checkpointing = false;
                },
                true));
    }

    @Override
    public void readMessages(
            NavigableSet<Long> journaled, NavigableSet<Long> spilled, Consumer<Map<Long, Message>> then) {
        runInOrder(() -> copy.journal().readMessages(journaled, spilled, then));
    }

    @Override
    public void readPage(long pageId, Consumer<Optional<PageSlots>> then) {
        runInOrder(() -> copy.journal().readPage(pageId, then));
    }

    @Override
    public void snapshot(CompletableFuture<Snapshot> result) {
        runInOrder(() -> copy.journal().snapshot(result));
    }

    /** Runs a local task once everything that was appended before it has been committed. */
    private synchronized void runInOrder(Runnable local) {
        if (halted) {
            return;
        }
        if (sending || !waiting.isEmpty()) {
            add(new Step(payload -> {}, (position, bytes) -> local.run(), false));
        } else if (!unfinished.isEmpty()) {
            unfinished.getLast().effects.add(position -> local.run());
        } else {
            local.run();
        }
    }

    private synchronized void add(Step step) {
        if (!halted) {
            waiting.add(step);
            sendIfDue();
        }
    }

    private synchronized void sendIfDue() {
        if (!sending && nanosUntilNextRound() != RoundPacer.NEVER) {
            sending = true;
            sender.execute(this::sendRounds);
        }
    }

    private synchronized long nanosUntilNextRound() {
        return halted || recovering || waiting.isEmpty() || uncommittedBytes >= MAX_UNCOMMITTED_BYTES
                ? RoundPacer.NEVER
                : pacer.nanosUntilNext(unfinished.size(), System.nanoTime());
    }

    private void sendRounds() {
        try {
            while (awaitTurn()) {
                sendRound();
            }
        } catch (IOException | InterruptedException | RuntimeException | Error e) {
            synchronized (this) {
                failed = true;
                notifyAll();
            }
            if (!leadership.hasEnded()) {
                requireNonNull(listener).failed(e);
            }
        }
    }

    /** Returns false if there is nothing to send until a step is added or a round finishes. */
    private synchronized boolean awaitTurn() throws InterruptedException {
        long nanos = nanosUntilNextRound();
        while (nanos > 0 && nanos != RoundPacer.NEVER) {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
            nanos = nanosUntilNextRound();
        }
        sending = nanos == 0;
        notifyAll();
        return sending;
    }

    private void sendRound() throws IOException {
        ReplicationBatch payload = new ReplicationBatch();
        Round round = new Round();
        for (Step step = next();
                step != null;
                step = step.isLast() || payload.length() >= TARGET_PAYLOAD_BYTES ? null : next()) {
            round.effects.add(encode(step, payload));
        }
        round.payloadBytes = payload.length();
        begin(round);
        if (round.payloadBytes == 0) {
            // The round may spill messages, and the thread that will confirm it must not wait for the disk.
            copy.awaitRoom();
            leadership.confirm(() -> confirmed(round));
            return;
        }
        payloadsSinceCheckpoint.incrementAndGet();
        Runnable synced = syncs.start();
        leadership.submit(payload.bytes(), position -> {
            synced.run();
            copy.awaitRoom();
            committed(round, position);
        });
    }

    private static Consumer<@Nullable LogPosition> encode(Step step, ReplicationBatch payload) {
        int before = payload.length();
        step.send().accept(payload);
        int bytes = payload.length() - before;
        return position -> step.effect().apply(position, bytes);
    }

    private synchronized @Nullable Step next() {
        return waiting.poll();
    }

    private synchronized void begin(Round round) {
        unfinished.add(round);
        uncommittedBytes += round.payloadBytes;
        sentBytes.addAndGet(round.payloadBytes);
        pacer.began(round.beganNanos, round.payloadBytes, round.payloadBytes >= TARGET_PAYLOAD_BYTES);
    }

    /** Runs even if the leadership has just ended: the payload is committed, and this is how this node applies it. */
    private synchronized void committed(Round round, LogPosition position) {
        // Any round still ahead is a leadership check, and the commit of a later entry proves as much.
        while (!round.equals(unfinished.element())) {
            finishOldest(null);
        }
        finishOldest(position);
        finishConfirmed(round);
    }

    private synchronized void confirmed(Round round) {
        if (!halted) {
            round.isConfirmed = true;
            finishConfirmed(round);
        }
    }

    private synchronized void finishConfirmed(Round answered) {
        pacer.finished(answered.beganNanos, System.nanoTime());
        while (!unfinished.isEmpty() && unfinished.element().isConfirmed) {
            finishOldest(null);
        }
        sendIfDue();
        notifyAll();
    }

    private synchronized void finishOldest(@Nullable LogPosition position) {
        Round oldest = unfinished.remove();
        uncommittedBytes -= oldest.payloadBytes;
        oldest.effects.forEach(effect -> effect.accept(position));
    }

    private synchronized boolean hasUnfinishedSteps() {
        return sending || !waiting.isEmpty() || !unfinished.isEmpty();
    }

    @Override
    public void observeWork(long changes) {
        writerChanges = changes;
    }

    /** See {@link ReplicatedVhost#workDone}. */
    long workDone() {
        return writerChanges + sentBytes.get() / BYTES_PER_UNIT_OF_WORK;
    }

    /** From now on, the writer's calls are discarded. */
    synchronized void halt() {
        halted = true;
        waiting.clear();
        notifyAll();
    }

    @Override
    public synchronized boolean isHalted() {
        return halted;
    }

    /** Waits a moment for the last payloads to commit. The files stay open, for this node to use as a follower. */
    @Override
    public synchronized void close() throws IOException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(CLOSE_TIMEOUT_MILLIS);
        try {
            while (!halted && !recovering && !failed && hasUnfinishedSteps() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        halt();
    }

    @Override
    public synchronized void runHousekeeping() {
        if (!halted) {
            copy.journal().runHousekeeping();
            long bytes = bytesSinceCheckpoint.get();
            quietHousekeepings = Math.abs(bytes - bytesAtHousekeeping) < QUIET_BYTES
                    ? Math.min(quietHousekeepings + 1, HOUSEKEEPINGS_UNTIL_QUIET)
                    : 0;
            bytesAtHousekeeping = bytes;
        }
    }

    @Override
    public PageSlots readPageNow(long pageId) {
        return copy.journal().readPageNow(pageId);
    }

    @Override
    public boolean wantsCheckpoint(ReleasedMessages sinceLast) {
        return !checkpointing
                && (payloadsSinceCheckpoint.get() >= MAX_PAYLOADS_BETWEEN_CHECKPOINTS
                        || copy.journal().wantsCheckpoint(sinceLast)
                        || isQuietWithLongLog());
    }

    /** False while a follower is behind, because after a checkpoint it would have to be sent the whole vhost. */
    private boolean isQuietWithLongLog() {
        return quietHousekeepings == HOUSEKEEPINGS_UNTIL_QUIET
                && (payloadsSinceCheckpoint.get() >= PAYLOADS_WORTH_A_CHECKPOINT
                        || bytesSinceCheckpoint.get() >= BYTES_WORTH_A_CHECKPOINT)
                && bytesSinceCheckpoint.get() - bytesAtHousekeeping < QUIET_BYTES
                && leadership.isFullyReplicated()
                && copy.hasFewFiles();
    }

    @Override
    public boolean isShortOfSpace() {
        return copy.journal().isShortOfSpace() || leadership.isQuorumShortOfSpace();
    }

    @Override
    public boolean supportsPaging() {
        return true;
    }

    @Override
    public boolean isReplicated() {
        return true;
    }
}
