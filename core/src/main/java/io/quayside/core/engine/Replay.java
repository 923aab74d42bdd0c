package io.quayside.core.engine;

import io.quayside.core.fact.Fact;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.journal.Journal;
import io.quayside.core.queue.EntryInDamagedPageException;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.VhostState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Applies stored facts after a restart. Facts about single entries are collected and applied in the order of their
 * pages, because each needs its page in memory, and the facts of busy queues are interleaved.
 */
final class Replay implements Journal.Recovery {
    private static final int MAX_HELD_BACK = 64 * 1024;

    private final VhostState state;
    private final QueueStorage storage;
    private final FactRecorder recorder;
    private final List<Fact.OfEntry> heldBack = new ArrayList<>();

    Replay(VhostState state, QueueStorage storage, FactRecorder recorder) {
        this.state = state;
        this.storage = storage;
        this.recorder = recorder;
    }

    /**
     * Nothing may be paged out during a restore, because only the checkpoint's last fact says which page ids are taken.
     */
    @Override
    public void restore(Fact fact) {
        state.apply(fact);
    }

    @Override
    public void accept(Fact fact) {
        if (fact instanceof Fact.OfEntry ofEntry) {
            heldBack.add(ofEntry);
            if (heldBack.size() == MAX_HELD_BACK) {
                catchUp();
            }
            return;
        }
        if (dependsOnEntries(fact)) {
            catchUp();
        }
        apply(fact);
    }

    @Override
    public void finish() {
        catchUp();
    }

    private static boolean dependsOnEntries(Fact fact) {
        return fact instanceof Fact.Purged
                || fact instanceof StreamFact.Appended
                || fact instanceof Fact.QueueDeleted
                || fact instanceof Fact.QueueRetired
                || fact instanceof Fact.BranchDecided
                || fact instanceof Fact.BranchEnded;
    }

    private void catchUp() {
        // The sort is stable, so the facts about one entry keep their order.
        heldBack.sort(Comparator.comparingLong(Fact.OfEntry::queueId).thenComparingLong(Fact.OfEntry::messageId));
        heldBack.forEach(this::apply);
        heldBack.clear();
    }

    private void apply(Fact fact) {
        try {
            state.apply(fact);
        } catch (EntryInDamagedPageException e) {
            // The entry is in a damaged page. A salvage recovers every message that the page may have held.
        }
        storage.releaseDiscardedBodies();
        state.shrink(recorder.batch());
        if (recorder.batch().hasOverflow()) {
            recorder.append();
        }
    }
}
