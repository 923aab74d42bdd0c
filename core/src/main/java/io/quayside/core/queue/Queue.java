package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.IdRange;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.Slots;
import io.quayside.core.queue.Entry.State;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue's entries. Each is either a slot in a page or a held {@link Entry}, and is found by its message's id. */
public final class Queue {
    private final long id;
    private final Depot depot;
    private Fact.QueueDeclared declaration;

    /** The highest priority first. */
    private final NavigableMap<Integer, Lane> lanes = new TreeMap<>(Comparator.reverseOrder());

    private final Map<Long, Entry> held = new HashMap<>();
    private final int[] heldByState = new int[State.values().length];
    private long pagedCount;
    private Fact.Exposed exposure;

    public Queue(Fact.QueueDeclared declaration, Depot depot) {
        this.id = declaration.queueId();
        this.declaration = declaration;
        this.depot = depot;
        this.exposure = new Fact.Exposed(id, false, 0);
    }

    public long id() {
        return id;
    }

    public String name() {
        return definition().name();
    }

    public QueueDefinition definition() {
        return declaration.definition();
    }

    public Fact.QueueDeclared declaration() {
        return declaration;
    }

    public void redeclare(Fact.QueueDeclared newDeclaration) {
        declaration = newDeclaration;
    }

    public Fact.Exposed exposure() {
        return exposure;
    }

    public void expose(Fact.Exposed newExposure) {
        exposure = newExposure;
    }

    /** Whether the entry outlives a restart, so that facts about it go to the journal. */
    public boolean stores(Entry entry) {
        return entry.journaled && definition().survivesRestart();
    }

    public long readyCount() {
        return pagedCount + count(State.READY);
    }

    @SuppressWarnings("EnumOrdinal") // An index in memory only.
    public int count(State state) {
        return heldByState[state.ordinal()];
    }

    public @Nullable Entry held(long messageId) {
        return held.get(messageId);
    }

    public Collection<Entry> heldEntries() {
        return Collections.unmodifiableCollection(held.values());
    }

    // Looking ahead

    /** The next ready entry. Null if there is none, or if {@link #frontPage} must be read first. */
    public @Nullable Entry front() {
        Lane lane = frontLane();
        if (lane == null) {
            return null;
        }
        Page page = lane.frontPage();
        if (page == null) {
            return lane.returned.first();
        }
        return page.isOnDiskOnly() ? null : page.entry(page.head);
    }

    /** The page that holds the next ready entry, if a page does. */
    public @Nullable Page frontPage() {
        Lane lane = frontLane();
        return lane == null ? null : lane.frontPage();
    }

    /** Ready entries near the front whose slots are in memory, the front one first. */
    public Stream<Entry> upcoming() {
        Lane lane = frontLane();
        if (lane == null) {
            return Stream.empty();
        }
        Page page = lane.head;
        if (page == null || page.isOnDiskOnly()) {
            return lane.returned.stream();
        }
        Stream<Entry> paged = IntStream.range(page.head, page.slots().length())
                .filter(slot -> !page.slots().isRemoved(slot))
                .mapToObj(page::entry);
        return lane.frontPage() == null
                ? Stream.concat(lane.returned.stream(), paged)
                : Stream.concat(paged, lane.returned.stream());
    }

    private @Nullable Lane frontLane() {
        for (Lane lane : lanes.values()) {
            if (!lane.isEmpty()) {
                return lane;
            }
        }
        return null;
    }

    /** The entries of a page in memory that have expired. The caller must take them out. */
    public List<Entry> expiredIn(Page page) {
        List<Entry> expired = new ArrayList<>();
        long next = Timers.NEVER;
        for (int slot = page.head; page.count > 0 && slot < page.slots().length(); slot++) {
            if (!page.slots().isRemoved(slot)) {
                long expiresAt = page.slots().expiresAt(slot);
                if (expiresAt <= depot.timers.now()) {
                    expired.add(page.entry(slot));
                } else {
                    next = Math.min(next, expiresAt);
                }
            }
        }
        watchExpiry(page, next);
        return expired;
    }

    // Changes that end with the server, and so need no fact

    /** Makes an entry from {@link #front} an object that stays, so that it no longer depends on its page. */
    public void pin(Entry entry) {
        if (!held.containsKey(entry.id)) {
            move(entry, State.READY);
        }
    }

    /** Leases an entry for as long as a session lasts. */
    public void take(Entry entry, long token) {
        move(entry, State.TAKEN);
        entry.token = token;
        entry.delivered = true;
    }

    public void setAside(Entry entry) {
        move(entry, State.SET_ASIDE);
    }

    // Changes that facts make

    public void add(long messageId, int size, boolean journaled, Fact.Target target) {
        Lane lane = lane(target.lane());
        if (target.visibleAt() != 0) {
            Entry entry = new Entry(messageId, lane, size, journaled, target.expiresAt());
            entry.hiddenUntil = target.visibleAt();
            hold(entry, State.DELAYED);
            return;
        }
        Page page = lane.tail;
        if (page == null || page.slots().length() == Page.CAPACITY) {
            page = new Page(lane, messageId);
            page.slots = new Slots(4);
            lane.add(page);
            lane.tail = page;
            depot.pages.created(page);
        }
        long bytesBefore = page.slots().heapBytes();
        page.add(messageId, target.expiresAt(), size, journaled);
        depot.pages.grew(page.slots().heapBytes() - bytesBefore);
        if (target.expiresAt() < page.earliestExpiry) {
            watchExpiry(page, target.expiresAt());
        }
        pagedCount++;
        depot.events.stirred(this);
    }

    public void lease(Fact.Leased lease) {
        Entry entry = require(lease.messageId());
        entry.token = lease.token();
        entry.hiddenUntil = lease.until();
        entry.firstLeasedAt = lease.firstLeasedAt();
        entry.delivered = true;
        move(entry, State.LEASED);
    }

    public void giveBack(long messageId, int failures) {
        Entry entry = require(messageId);
        // The end of a delay is the one return that no delivery came before.
        entry.delivered |= entry.state != State.DELAYED;
        entry.failures = failures;
        move(entry, State.READY);
    }

    public void settle(long messageId) {
        Entry entry = require(messageId);
        detach(entry);
        depot.release(entry.id, entry.size);
    }

    public void purge(List<Long> spared) {
        for (long messageId : spared) {
            Entry entry = find(messageId);
            if (entry != null) {
                pin(entry);
            }
        }
        Set<Long> kept = new HashSet<>(spared);
        for (Entry entry : List.copyOf(held.values())) {
            if (!kept.contains(entry.id)) {
                settle(entry.id);
            }
        }
        for (Lane lane : lanes.values()) {
            for (Page page : List.copyOf(lane.pages.values())) {
                lane.remove(page);
                depot.drop(page);
            }
        }
        pagedCount = 0;
        depot.events.stirred(this);
    }

    public void restore(Fact.PageKept kept) {
        Page page = new Page(lane(kept.lane()), kept.firstId());
        page.lastId = kept.lastId();
        page.count = kept.count();
        page.storedAs = kept.pageId();
        page.lane.add(page);
        depot.pages.created(page);
        watchExpiry(page, kept.earliestExpiry());
        pagedCount += kept.count();
    }

    public void restore(Fact.EntryKept kept) {
        Entry entry = new Entry(kept.messageId(), lane(kept.lane()), kept.size(), true, kept.expiresAt());
        entry.hiddenUntil = kept.hiddenUntil();
        entry.delivered = kept.delivered();
        entry.failures = kept.failures();
        entry.token = kept.token();
        entry.firstLeasedAt = kept.firstLeasedAt();
        State hidden = kept.delivered() ? State.LEASED : State.DELAYED;
        hold(entry, kept.hiddenUntil() == 0 ? State.READY : hidden);
    }

    /** Adds this queue to a checkpoint, and its changed pages to {@code overflow}. */
    public void keep(Checkpoint checkpoint, Batch overflow) {
        boolean stored = definition().survivesRestart();
        if (stored) {
            checkpoint.facts().add(declaration);
            checkpoint.facts().add(exposure);
        }
        for (Lane lane : lanes.values()) {
            for (Page page : lane.pages.values()) {
                depot.pages.store(page, overflow);
                checkpoint
                        .pages()
                        .add(new Checkpoint.StoredPage(
                                page.storedAs, new IdRange(page.firstId, page.lastId), page.count));
                int lasting = page.count - page.transientCount;
                if (stored && lasting > 0) {
                    checkpoint
                            .facts()
                            .add(new Fact.PageKept(
                                    id,
                                    lane.priority,
                                    page.storedAs,
                                    page.firstId,
                                    page.lastId,
                                    lasting,
                                    page.earliestExpiry));
                }
            }
        }
        for (Entry entry : held.values()) {
            checkpoint.held().add(entry.id, entry.expiresAt, entry.size, entry.journaled);
            if (stores(entry)) {
                long hiddenUntil = entry.state == State.LEASED || entry.state == State.DELAYED ? entry.hiddenUntil : 0;
                checkpoint
                        .facts()
                        .add(new Fact.EntryKept(
                                id,
                                entry.id,
                                entry.lane.priority,
                                entry.size,
                                entry.expiresAt,
                                hiddenUntil,
                                entry.delivered,
                                entry.failures,
                                entry.token,
                                entry.firstLeasedAt));
            }
        }
    }

    private Lane lane(int priority) {
        Lane lane = lanes.get(priority);
        if (lane == null) {
            lane = new Lane(this, priority);
            lanes.put(priority, lane);
        }
        return lane;
    }

    private Entry require(long messageId) {
        Entry entry = find(messageId);
        if (entry == null) {
            throw new IllegalStateException("queue '" + name() + "' has no message " + messageId);
        }
        return entry;
    }

    private @Nullable Entry find(long messageId) {
        Entry entry = held.get(messageId);
        if (entry != null) {
            return entry;
        }
        for (Lane lane : lanes.values()) {
            Page page = lane.pageThatMayHold(messageId);
            if (page != null) {
                depot.fetchNow(page);
                int slot = page.slots().find(messageId);
                if (slot >= 0) {
                    return page.entry(slot);
                }
            }
        }
        return null;
    }

    private void move(Entry entry, State state) {
        detach(entry);
        hold(entry, state);
    }

    @SuppressWarnings("EnumOrdinal")
    private void hold(Entry entry, State state) {
        entry.state = state;
        held.put(entry.id, entry);
        heldByState[state.ordinal()]++;
        depot.heldEntries++;
        long due = switch (state) {
            case READY -> entry.expiresAt;
            case LEASED, DELAYED -> entry.hiddenUntil;
            case TAKEN, SET_ASIDE -> Timers.NEVER;
        };
        entry.timer = due == Timers.NEVER ? null : depot.timers.at(due, () -> depot.events.entryDue(this, entry));
        if (state == State.READY) {
            entry.lane.returned.add(entry);
            depot.events.stirred(this);
        }
    }

    /** Takes an entry out of wherever it is. */
    @SuppressWarnings("EnumOrdinal")
    private void detach(Entry entry) {
        if (held.remove(entry.id) == null) {
            detachFromPage(entry);
            return;
        }
        heldByState[entry.state.ordinal()]--;
        depot.heldEntries--;
        if (entry.timer != null) {
            entry.timer.cancel();
        }
        if (entry.state == State.READY) {
            entry.lane.returned.remove(entry);
        }
    }

    private void detachFromPage(Entry entry) {
        Page page = requireNonNull(entry.lane.pageThatMayHold(entry.id));
        page.remove(entry.id == page.firstId ? page.head : page.slots().find(entry.id));
        pagedCount--;
        if (page.count == 0) {
            entry.lane.remove(page);
            depot.drop(page);
        }
    }

    private void watchExpiry(Page page, long earliest) {
        if (page.timer != null) {
            page.timer.cancel();
        }
        page.earliestExpiry = earliest;
        page.timer = earliest == Timers.NEVER ? null : depot.timers.at(earliest, () -> depot.events.pageDue(page));
    }
}
