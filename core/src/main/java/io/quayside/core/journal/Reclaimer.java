package io.quayside.core.journal;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.IdRange;
import io.quayside.core.disk.LiveSet;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.disk.Sweeper;
import io.quayside.core.disk.Writes;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/** Works out from a checkpoint what is still live, and sweeps the rest from a vhost's three logs. */
final class Reclaimer {
    private final SegmentLog pages;
    private final LongConsumer onDamagedPage;
    private final Sweeper journalSweeper;
    private final Sweeper pageSweeper;
    private final Sweeper spillSweeper;

    Reclaimer(Logs logs, Writes writes, BooleanSupplier stopping, LongConsumer onDamagedPage) {
        this.onDamagedPage = onDamagedPage;
        this.pages = logs.overflow().pages();
        this.journalSweeper = new Sweeper(logs.journal(), writes, stopping);
        this.pageSweeper = new Sweeper(pages, writes, stopping);
        this.spillSweeper = new Sweeper(logs.overflow().spill(), writes, stopping);
    }

    /** The checkpoint must be durable: no later fact can refer to a message that it has lost sight of. */
    void reclaim(Checkpoint checkpoint, Logs.Cut cut, long slackBytes) throws IOException {
        journalSweeper.sweep(cut.journal(), new MessageReferences(checkpoint, true), slackBytes);
        spillSweeper.sweep(cut.spill(), new MessageReferences(checkpoint, false), slackBytes);
        pageSweeper.sweep(cut.pages(), new PageReferences(checkpoint), slackBytes / 4);
    }

    private final class MessageReferences implements Sweeper.References {
        private final Checkpoint checkpoint;
        private final boolean journaled;

        MessageReferences(Checkpoint checkpoint, boolean journaled) {
            this.checkpoint = checkpoint;
            this.journaled = journaled;
        }

        @Override
        public long releasedBytes(IdRange ids) {
            return checkpoint.released().bytesAmong(ids);
        }

        @Override
        public LiveSet mark(IdRange ids) throws IOException {
            LiveSet live = new LiveSet();
            mark(checkpoint.held(), ids, live);
            NavigableMap<Long, IdRange> unread = new TreeMap<>();
            for (Checkpoint.StoredPage page : checkpoint.pages()) {
                if (page.messageIds().overlaps(ids)) {
                    unread.put(page.pageId(), page.messageIds().within(ids));
                }
            }
            pages.read(
                    new TreeSet<>(unread.keySet()),
                    (pageId, slots) -> mark(Slots.decode(slots), requireNonNull(unread.remove(pageId)), live));
            if (!unread.isEmpty()) {
                unread.keySet().forEach(onDamagedPage::accept);
                throw new DamageException("pages " + unread.keySet() + " are missing or damaged");
            }
            return live;
        }

        private void mark(Slots slots, IdRange ids, LiveSet live) {
            for (int slot = 0; slot < slots.length(); slot++) {
                if (slots.isJournaled(slot) == journaled && ids.contains(slots.id(slot))) {
                    live.add(slots.id(slot), slots.size(slot));
                }
            }
        }
    }

    private record PageReferences(Checkpoint checkpoint) implements Sweeper.References {
        /** Marking pages takes no reads, so it is always worth doing. */
        @Override
        public long releasedBytes(IdRange ids) {
            return Released.UNKNOWN_BYTES;
        }

        @Override
        public LiveSet mark(IdRange ids) {
            LiveSet live = new LiveSet();
            for (Checkpoint.StoredPage page : checkpoint.pages()) {
                if (ids.contains(page.pageId())) {
                    live.add(page.pageId(), page.bytes() + (long) Slots.SLOT_BYTES);
                }
            }
            return live;
        }
    }
}
