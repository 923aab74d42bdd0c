package io.quayside.core.queue;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.Fact.HeldPageKept.Kind;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.HeldPageCodec;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.queue.Entry.State;
import java.util.ArrayList;
import java.util.List;

/**
 * Entries that were written to disk because there were too many objects. They are all leased, all delayed or all
 * returned. The page never changes. Reading it turns its entries back into objects and ends it, unless it is read only
 * to {@link #indexGroups}.
 */
final class HeldPage extends Page {

    private static final byte[] NO_IDS = {};

    final State state;
    private final boolean journaled;

    /** When the last of the page's leases or delays ends. */
    long latestHiddenUntil;

    /**
     * The gaps between the page's ids, as varints, if a receipt or a deduplication id could name one of its entries.
     * Neither then causes a read of a page whose range merely spans its id.
     */
    private byte[] idDeltas = NO_IDS;

    /** Empty until the page has been read. */
    private List<Entry> entries = List.of();

    private HeldPage(PriorityLane lane, State state, boolean journaled) {
        super(lane);
        this.state = state;
        this.journaled = journaled;
    }

    static PageSlots slotsOf(List<Entry> entries) {
        return HeldPageCodec.of(entries.stream().map(Entry::toFact).toList(), entries.get(0).journaled);
    }

    /** @param storedPageId the id under which the result of {@link #slotsOf} was stored */
    static HeldPage of(List<Entry> entries, long storedPageId) {
        Entry first = entries.get(0);
        HeldPage page = new HeldPage(first.lane, first.state, first.journaled);
        page.firstId = first.id;
        page.lastId = entries.get(entries.size() - 1).id;
        page.count = entries.size();
        for (Entry entry : entries) {
            page.bodyBytes += entry.bodyBytes;
            page.storedBytes += entry.size;
            page.noteDeadline(entry.state == State.READY ? entry.expiry : entry.hiddenUntil);
            page.latestHiddenUntil = Math.max(page.latestHiddenUntil, entry.hiddenUntil);
        }
        if (page.queue().rules().deduplicatesByHeader()
                || entries.stream().anyMatch(entry -> entry.firstLeasedAt != 0)) {
            page.idDeltas = encodeIdDeltas(entries);
        }
        page.storedPageId = storedPageId;
        return page;
    }

    private static byte[] encodeIdDeltas(List<Entry> entries) {
        Encoder steps = new Encoder();
        long previous = entries.get(0).id;
        for (Entry entry : entries) {
            steps.number(entry.id - previous);
            previous = entry.id;
        }
        return steps.toArray();
    }

    static HeldPage restored(PriorityLane lane, Fact.HeldPageKept kept) {
        State state = switch (kept.kind()) {
            case READY -> State.READY;
            case LEASED -> State.LEASED;
            case DELAYED -> State.DELAYED;
        };
        HeldPage page = new HeldPage(lane, state, true);
        page.restore(kept.summary());
        page.latestHiddenUntil = kept.latestHiddenUntil();
        page.idDeltas = kept.idSteps();
        return page;
    }

    @Override
    void addToCheckpoint(Checkpoint checkpoint) {
        checkpoint.pages().add(new Checkpoint.StoredPage(storedPageId, ids(), count * HeldPageCodec.BYTES_PER_ENTRY));
        if (outlivesRestart()) {
            Fact.PageKept summary = new Fact.PageKept(
                    queue().id(),
                    lane.priority,
                    storedPageId,
                    firstId,
                    lastId,
                    count,
                    bodyBytes,
                    storedBytes,
                    earliestDeadline,
                    earliestRetained,
                    false);
            Kind kind = state == State.READY ? Kind.READY : state == State.LEASED ? Kind.LEASED : Kind.DELAYED;
            checkpoint.facts().add(new Fact.HeldPageKept(summary, kind, latestHiddenUntil, idDeltas));
        }
    }

    boolean outlivesRestart() {
        return journaled && queue().survivesRestart();
    }

    /** All the page's ids, or none unless it {@link #knowsItsIds}. A page of leases always does. */
    List<Long> receivedIds() {
        List<Long> ids = new ArrayList<>();
        long current = firstId;
        for (Decoder steps = new Decoder(idDeltas); steps.hasMore(); ) {
            current += steps.number();
            ids.add(current);
        }
        return ids;
    }

    /** Whether a receipt with this id would find its entry here. */
    boolean holdsReceived(long id) {
        long current = firstId;
        for (Decoder steps = new Decoder(idDeltas); id <= lastId && current <= id && steps.hasMore(); ) {
            current += steps.number();
            if (current == id) {
                return true;
            }
        }
        return false;
    }

    boolean mayHold(long id) {
        return firstId <= id && id <= lastId && (!knowsItsIds() || holdsReceived(id));
    }

    boolean knowsItsIds() {
        return idDeltas.length > 0;
    }

    int extraSummaryBytes() {
        return SUMMARY_BYTES / 2 + idDeltas.length;
    }

    @Override
    public boolean isOnDiskOnly() {
        return count > 0;
    }

    @Override
    void install(PageSlots stored) {
        entries = decode(stored);
        queue().held.pageIn(this, stored, entries);
    }

    /** New objects, which are no part of the queue unless the page is installed. */
    List<Entry> decode(PageSlots stored) {
        List<Entry> decoded = HeldPageCodec.entries(queue().id(), lane.priority, stored).stream()
                .map(kept -> Entry.restored(lane, kept, journaled))
                .toList();
        decoded.forEach(entry -> entry.state = state);
        return decoded;
    }

    /** Empty until the page has been read. */
    List<Entry> installedEntries() {
        return entries;
    }

    @Override
    public boolean indexGroups(PageSlots stored) {
        return isOnDiskOnly()
                && lane.fifoGroups().map(groups -> groups.index(this, stored)).orElse(false);
    }

    /** Returns nothing, because each entry gets its own timer when the page is read. */
    @Override
    public List<Entry> expired() {
        return List.of();
    }

    @Override
    public List<Entry> withFingerprint(int fingerprint) {
        return entries.stream()
                .filter(entry -> entry.fingerprint == fingerprint)
                .toList();
    }
}
