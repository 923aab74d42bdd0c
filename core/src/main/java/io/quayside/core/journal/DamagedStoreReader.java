package io.quayside.core.journal;

import static java.util.Objects.requireNonNull;

import io.quayside.core.binary.Decoder;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.IdRange;
import io.quayside.core.disk.LiveIds;
import io.quayside.core.disk.SegmentScanner;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.FactCodec;
import io.quayside.core.fact.MessageCodec;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.message.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Reads everything that is sound from a vhost's directory that may be damaged. It changes no file. */
public final class DamagedStoreReader {
    /** No segment can be replayed. */
    private static final long NO_SEGMENT = Long.MAX_VALUE;

    private final Path directory;
    private final Encryption encryption;
    private final Consumer<String> damage;
    private final Map<Long, byte[]> pages = new HashMap<>();
    private final LiveIds bodies = new LiveIds();
    private final LiveIds orphanedIds = new LiveIds();

    /** The ids of the messages whose places in queues may have been lost in the damage. */
    private final List<IdRange> uncertainRanges = new ArrayList<>();

    /** @param damage is given a description of each damaged place */
    public DamagedStoreReader(Path directory, Encryption encryption, Consumer<String> damage) {
        this.directory = directory;
        this.encryption = encryption;
        this.damage = damage;
    }

    public interface BodyVisitor {
        void accept(long id, Message message) throws IOException;
    }

    /** Replays the checkpoint and then the journal. Each page is replayed as one fact for each of its entries. */
    public void replay(Consumer<Fact> facts) throws IOException {
        NavigableMap<Long, Path> journal = SegmentScanner.segments(directory.resolve("journal"));
        long firstReplayed = replayCheckpoint(facts, journal.isEmpty() || journal.firstKey() == 1);
        for (long number = firstReplayed;
                firstReplayed != NO_SEGMENT
                        && number <= Math.max(firstReplayed, journal.isEmpty() ? 0 : journal.lastKey());
                number++) {
            if (!journal.containsKey(number) && (number > 1 || !journal.isEmpty())) {
                damage.accept("segment " + number + " of " + directory.resolve("journal")
                        + " is missing, and with it some changes");
            }
        }
        for (Map.Entry<Long, Path> segment : journal.entrySet()) {
            SegmentScanner.run(
                    segment.getValue(),
                    encryption,
                    segment.getKey().equals(journal.lastKey()),
                    new ReplayVisitor(segment.getValue(), segment.getKey() >= firstReplayed ? facts : null));
        }
    }

    /** Returns the number of the first segment after the checkpoint. */
    private long replayCheckpoint(Consumer<Fact> facts, boolean hasWholeJournal) throws IOException {
        Path file = directory.resolve("checkpoint");
        if (Files.notExists(file) && hasWholeJournal) {
            return 1;
        }
        Decoder checkpoint;
        try {
            checkpoint = new Decoder(AtomicFile.read(file, encryption));
        } catch (DamageException | NoSuchFileException e) {
            damage.accept((e instanceof DamageException ? e.getMessage() : file + " is missing")
                    + ", and with it the queues, exchanges and bindings");
            uncertainRanges.add(new IdRange(0, Long.MAX_VALUE));
            return NO_SEGMENT;
        }
        long firstReplayed = checkpoint.number();
        for (Path segment : SegmentScanner.segments(directory.resolve("pages"))
                .headMap(checkpoint.number())
                .values()) {
            SegmentScanner.run(segment, encryption, false, new ReplayVisitor(segment, null) {
                @Override
                public void blob(long id, byte[] content) {
                    pages.put(id, content);
                }
            });
        }
        FactCodec.read(checkpoint, fact -> {
            Fact summary = fact instanceof Fact.HeldPageKept held ? held.summary() : fact;
            if (summary instanceof Fact.PageKept page && !pages.containsKey(page.pageId())) {
                damage.accept("page " + page.pageId() + " in " + directory + " is lost, and with it the places of "
                        + page.count() + " messages");
                uncertainRanges.add(new IdRange(page.firstId(), page.lastId()));
            } else if (fact instanceof StreamFact.PageKept page && !pages.containsKey(page.pageId())) {
                damage.accept("page " + page.pageId() + " in " + directory + " is lost, and with it the offsets "
                        + page.firstOffset() + " to " + (page.firstOffset() + page.count() - 1) + " of a stream");
                uncertainRanges.add(new IdRange(page.lowestId(), page.highestId()));
            } else {
                expandPage(fact, pages, facts);
            }
        });
        pages.clear();
        return firstReplayed;
    }

    /** Gives {@code facts} the facts that rebuild a checkpoint's state, with each page expanded into its entries. */
    public static void flatten(Checkpoint checkpoint, Batch checkpointPages, Consumer<Fact> facts) {
        checkpoint.facts().forEach(fact -> expandPage(fact, checkpointPages.pages, facts));
    }

    private static void expandPage(Fact fact, Map<Long, byte[]> pages, Consumer<Fact> facts) {
        if (fact instanceof Fact.PageKept page) {
            expandReadyPage(page, pages, facts);
        } else if (fact instanceof Fact.HeldPageKept page) {
            expandHeldPage(page, pages, facts);
        } else if (fact instanceof StreamFact.PageKept page) {
            expandStreamPage(page, pages, facts);
        } else if (!(fact instanceof Fact.DeduplicationPageKept || fact instanceof Fact.HeaderIdPageKept)) {
            // Deduplication pages are dropped. That may let a duplicate in, and loses nothing.
            facts.accept(fact);
        }
    }

    private static void expandHeldPage(Fact.HeldPageKept page, Map<Long, byte[]> pages, Consumer<Fact> facts) {
        Fact.PageKept summary = page.summary();
        PageSlots slots = PageSlots.decode(requireNonNull(pages.get(summary.pageId())));
        for (Fact.EntryKept entry : HeldPageCodec.entries(summary.queueId(), summary.lane(), slots)) {
            facts.accept(entry);
            if (page.kind() == Fact.HeldPageKept.Kind.DELAYED && entry.delivered()) {
                facts.accept(new Fact.Postponed(entry.queueId(), entry.messageId(), entry.hiddenUntil()));
            }
        }
    }

    private static void expandReadyPage(Fact.PageKept page, Map<Long, byte[]> pages, Consumer<Fact> facts) {
        PageSlots slots = PageSlots.decode(requireNonNull(pages.get(page.pageId())));
        for (int slot = slots.firstFrom(page.firstId()); slot < slots.length(); slot++) {
            if (slots.isJournaled(slot)) {
                facts.accept(enqueued(page.queueId(), page.lane(), slots, slot));
            }
        }
    }

    private static void expandStreamPage(StreamFact.PageKept page, Map<Long, byte[]> pages, Consumer<Fact> facts) {
        PageSlots slots = PageSlots.decode(requireNonNull(pages.get(page.pageId())));
        facts.accept(new StreamFact.Continued(page.queueId(), page.firstOffset()));
        for (int slot = 0; slot < page.count(); slot++) {
            facts.accept(enqueued(page.queueId(), 0, slots, slot));
        }
    }

    private static Fact.Enqueued enqueued(long queueId, int lane, PageSlots slots, int slot) {
        Fact.Target target = new Fact.Target(queueId, lane, slots.expiry(slot), 0, slots.group(slot));
        return new Fact.Enqueued(
                slots.id(slot),
                slots.fingerprint(slot),
                slots.size(slot),
                slots.bodyBytes(slot),
                true,
                List.of(target));
    }

    /** Valid after {@link #replay}. */
    public boolean hasBody(long id) {
        return bodies.contains(id);
    }

    /** Records that the message's queue was declared in a damaged place. */
    public void markOrphaned(long id) {
        orphanedIds.add(id, 0);
    }

    public boolean isPlacementUncertain(long id) {
        return orphanedIds.contains(id) || uncertainRanges.stream().anyMatch(range -> range.contains(id));
    }

    /** Visits each sound message once, in id order. */
    public void forEachBody(LongPredicate wanted, BodyVisitor visitor) throws IOException {
        AtomicLong last = new AtomicLong();
        NavigableMap<Long, Path> journal = SegmentScanner.segments(directory.resolve("journal"));
        for (Map.Entry<Long, Path> segment : journal.entrySet()) {
            SegmentScanner.run(
                    segment.getValue(),
                    encryption,
                    segment.getKey().equals(journal.lastKey()),
                    new SegmentScanner.Visitor() {
                        @Override
                        public void blob(long id, byte[] content) throws IOException {
                            if (id > last.get() && wanted.test(id)) {
                                last.set(id);
                                visitor.accept(id, MessageCodec.read(content));
                            }
                        }

                        @Override
                        public void commit(byte[] content) {}

                        @Override
                        public void damage(long from, long to) {}
                    });
        }
    }

    private class ReplayVisitor implements SegmentScanner.Visitor {
        private final Path file;

        /** Null for a segment from before the checkpoint, whose facts are not replayed. */
        private final @Nullable Consumer<Fact> facts;

        private IdRange uncommitted = IdRange.EMPTY;

        ReplayVisitor(Path file, @Nullable Consumer<Fact> facts) {
            this.file = file;
            this.facts = facts;
        }

        @Override
        public void blob(long id, byte[] content) {
            bodies.add(id, content.length);
            uncommitted = uncommitted.span(new IdRange(id, id));
        }

        @Override
        public void commit(byte[] content) {
            uncommitted = IdRange.EMPTY;
            if (facts != null) {
                FactCodec.read(new Decoder(content), facts);
            }
        }

        @Override
        public void damage(long from, long to) {
            damage.accept(file + " is damaged from offset " + from + " to " + to);
            if (facts != null) {
                uncertainRanges.add(uncommitted);
            }
        }
    }
}
