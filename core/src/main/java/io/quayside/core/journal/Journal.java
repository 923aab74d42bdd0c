package io.quayside.core.journal;

import io.quayside.core.disk.DamageException;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Message;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A vhost's storage. Its calls take effect in the order they are made, and its callbacks may come on any thread. */
public interface Journal extends Closeable {
    interface Listener {
        /** Every batch up to the one appended with {@code position} is durable. */
        void committed(long position);

        /** Nothing will be committed again. */
        void failed(Throwable cause);

        /**
         * A page of the last checkpoint cannot be read. The journal goes on, and keeps every message that the page may
         * name.
         */
        default void pageDamaged(long pageId) {
            failed(new DamageException("page " + pageId + " is missing or damaged"));
        }

        /** A read or a sweep has skipped a damaged record, and the journal goes on. */
        default void damageSkipped(DamageException damage) {}
    }

    /** Receives the stored facts, in order. */
    interface Recovery extends Consumer<Fact> {
        /** Receives a fact of the checkpoint. These facts come first. */
        default void restore(Fact fact) {
            accept(fact);
        }

        void finish();
    }

    /** Until the recovery has finished, batches are written as they are appended. */
    void recover(Recovery replay, Listener listener) throws IOException;

    void append(long position, Batch batch);

    /** Call this about once a second, for work that must not wait for the next write. */
    void runHousekeeping();

    /** Whether bodies and pages that were appended can be read back, and so may leave memory. */
    boolean supportsPaging();

    /**
     * True if other nodes have copies and may take over. A durable queue then stores every message, and each result
     * waits for a batch to commit, which proves that this writer still leads the vhost.
     */
    default boolean isReplicated() {
        return false;
    }

    /** Is told, before each append, how many changes to entries the writer has made so far, stored or not. */
    default void observeWork(long changes) {}

    /** True if nothing will be committed again, because another node may have taken over. */
    default boolean isHalted() {
        return false;
    }

    /** Gives {@code then} the requested messages, leaving out any that are damaged or no longer stored. */
    void readMessages(NavigableSet<Long> journaled, NavigableSet<Long> spilled, Consumer<Map<Long, Message>> then);

    void readPage(long pageId, Consumer<Optional<PageSlots>> then);

    /** Waits for the disk, so it is for recovery only. */
    PageSlots readPageNow(long pageId);

    boolean wantsCheckpoint(ReleasedMessages sinceLast);

    /** {@code checkpoint} must reflect exactly the batches appended so far. */
    void checkpoint(Checkpoint checkpoint);

    /** Gives {@code result} files that hold exactly the batches appended so far. */
    void snapshot(CompletableFuture<Snapshot> result);

    /** True if free disk space is down to the amount that is kept for settling and reclaiming. */
    boolean isShortOfSpace();
}
