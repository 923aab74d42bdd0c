package io.quayside.core.journal;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.IdRange;
import io.quayside.core.disk.LiveIds;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.disk.SegmentSweeper;
import io.quayside.core.disk.WriteRetrier;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/** Works out from a checkpoint what is still live, and sweeps the rest from a vhost's three logs. */
final class SpaceReclaimer {
    /** A consumer's read of a page waits for the whole of one of these reads. */
    private static final int BYTES_PER_READ = 384 << 10;

    private final SegmentLog pages;
    private final LongConsumer onDamagedPage;
    private final SegmentSweeper journalSweeper;
    private final SegmentSweeper pageSweeper;
    private final SegmentSweeper spillSweeper;

    SpaceReclaimer(JournalLogs logs, WriteRetrier retrier, BooleanSupplier stopping, LongConsumer onDamagedPage) {
        this.onDamagedPage = onDamagedPage;
        this.pages = logs.overflow().pages();
        this.journalSweeper = new SegmentSweeper(logs.journal(), retrier, stopping);
        this.pageSweeper = new SegmentSweeper(pages, retrier, stopping);
        this.spillSweeper = new SegmentSweeper(logs.overflow().spill(), retrier, stopping);
    }

    /** The checkpoint must be durable. No later fact can refer to a message that the checkpoint does not list. */
    void reclaim(Checkpoint checkpoint, JournalLogs.Boundary boundary, long slackBytes) throws IOException {
        journalSweeper.sweep(boundary.journal(), new MessageReferences(checkpoint, true), slackBytes);
        spillSweeper.sweep(boundary.spill(), new MessageReferences(checkpoint, false), slackBytes);
        pageSweeper.sweep(boundary.pages(), new PageReferences(checkpoint), slackBytes / 4);
    }

    private final class MessageReferences implements SegmentSweeper.References {
        private final Checkpoint checkpoint;
        private final boolean journaled;

        MessageReferences(Checkpoint checkpoint, boolean journaled) {
            this.checkpoint = checkpoint;
            this.journaled = journaled;
        }

        /** The body of a purged transient message may stay in the cache, and be spilled later. */
        @Override
        public boolean areLiveWhenAppended() {
            return journaled;
        }

        @Override
        public long releasedBytes(IdRange ids) {
            return checkpoint.released().bytesIn(ids);
        }

        @Override
        public LiveIds mark(IdRange ids) throws IOException {
            LiveIds live = new LiveIds();
            mark(checkpoint.held(), ids, live);
            NavigableMap<Long, IdRange> unread = new TreeMap<>();
            List<Checkpoint.StoredPage> overlapping = checkpoint.pages().stream()
                    .filter(page -> page.messageIds().overlaps(ids))
                    .sorted(Comparator.comparingLong(Checkpoint.StoredPage::pageId))
                    .toList();
            for (Iterator<Checkpoint.StoredPage> rest = overlapping.iterator(); rest.hasNext(); ) {
                NavigableSet<Long> together = new TreeSet<>();
                for (long bytes = 0; bytes < BYTES_PER_READ && rest.hasNext(); ) {
                    Checkpoint.StoredPage page = rest.next();
                    unread.put(page.pageId(), page.messageIds().intersection(ids));
                    together.add(page.pageId());
                    bytes += page.bytes();
                }
                Map<Long, byte[]> found = new HashMap<>();
                pages.read(together, found::put);
                found.forEach(
                        (pageId, slots) -> mark(PageSlots.decode(slots), requireNonNull(unread.remove(pageId)), live));
            }
            if (!unread.isEmpty()) {
                unread.keySet().forEach(onDamagedPage::accept);
                throw new DamageException("pages " + unread.keySet() + " are missing or damaged");
            }
            return live;
        }

        private void mark(PageSlots slots, IdRange ids, LiveIds live) {
            for (int slot = 0; slot < slots.length(); slot++) {
                if (slots.isJournaled(slot) == journaled && ids.contains(slots.id(slot))) {
                    live.add(slots.id(slot), slots.size(slot));
                }
            }
        }
    }

    private record PageReferences(Checkpoint checkpoint) implements SegmentSweeper.References {
        /** Marking pages takes no reads, so it is always worth doing. */
        @Override
        public long releasedBytes(IdRange ids) {
            return ReleasedMessages.UNKNOWN_BYTES;
        }

        @Override
        public LiveIds mark(IdRange ids) {
            LiveIds live = new LiveIds();
            for (Checkpoint.StoredPage page : checkpoint.pages()) {
                if (ids.contains(page.pageId())) {
                    live.add(page.pageId(), page.bytes() + (long) PageSlots.SLOT_BYTES);
                }
            }
            return live;
        }
    }
}
