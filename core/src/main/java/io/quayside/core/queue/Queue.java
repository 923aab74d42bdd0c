package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.message.Death;
import io.quayside.core.message.ReturnHistory;
import io.quayside.core.queue.Entry.State;
import io.quayside.core.report.EventCounter;
import io.quayside.core.report.SeriesTracker;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.time.Expiry;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.DeadLetterBacklog;
import io.quayside.core.topology.OverflowMode;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue's state, and the changes that facts make to it. Each entry is found by its message's id, and is either a slot
 * in a page or a held {@link Entry} object. {@link #ready} chooses the entry to deliver next.
 */
public final class Queue {
    private static final int SHORT_BACKLOG = 8192;
    private static final long SOON_MILLIS = 60_000;

    final Set<QueueCursor> cursors = new HashSet<>();
    final HeldEntries held;
    private final ReadyEntries ready;
    private final QueueStorage storage;

    /** Null unless the queue is a stream. */
    private final @Nullable StreamLog log;

    private final long id;
    private Fact.QueueDeclared declaration;

    // These two follow from the declaration. Each message needs them, and among many queues each look-up is a cache
    // miss.
    private boolean survivesRestart;
    private boolean isDelayQueue;

    private long lastDeliveredAt;
    private Fact.UntrackedDelivery untrackedDelivery;
    private QueueRules rules;
    private boolean retired;
    private boolean paused;
    private @Nullable EventCounter counter;
    private SeriesTracker.@Nullable Series series;

    /** The timers of jobs that wait for room in this queue. */
    private final List<Timers.Timer> awaitingRoom = new ArrayList<>(0);

    /** Null while every page can be read. */
    private @Nullable DamagedPages damagedPages;

    public Queue(Fact.QueueDeclared declaration, QueueRules rules, QueueStorage storage) {
        this.rules = rules;
        this.id = declaration.queueId();
        this.declaration = declaration;
        this.storage = storage;
        this.held = new HeldEntries(this, storage);
        this.ready = new ReadyEntries(this, storage);
        this.log = declaration.definition().isStream() ? new StreamLog(this, storage) : null;
        this.untrackedDelivery = new Fact.UntrackedDelivery(declaration.queueId(), false, 0);
        redeclare(declaration);
    }

    public long id() {
        return id;
    }

    public boolean survivesRestart() {
        return survivesRestart;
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

    public QueueRules rules() {
        return rules;
    }

    /** True if the queue has been deleted. Dead letters may still be leaving it. */
    public boolean isRetired() {
        return retired;
    }

    /**
     * True if the queue holds the messages that an exchange delays. An entry leaves it like a dead letter, when its
     * delay ends.
     */
    public boolean isDelayQueue() {
        return isDelayQueue;
    }

    /** A stream keeps its messages in its {@link #log}. It has entries only for messages that have yet to be appended. */
    public boolean isStream() {
        return log != null;
    }

    /** True for the hidden stream that keeps an exchange's messages, under the exchange's name. */
    public boolean isArchive() {
        return log != null && definition().isHidden();
    }

    /** The queue must be a stream. */
    public StreamLog log() {
        return requireNonNull(log);
    }

    /** True if a message that dies for this reason is sent on, and not dropped. */
    public boolean keepsDeadLetters(Death.Reason reason) {
        return isDelayQueue() || rules.deadLetterExchange() != null || rules.redrives(reason);
    }

    /** True if the queue delivers nothing, to any consumer. */
    public boolean isPaused() {
        return paused;
    }

    public boolean isDamaged() {
        return damagedPages != null || (log != null && log.isDamaged());
    }

    /** The ids of the stored messages whose leases are in pages that cannot be read. */
    public List<Long> leasesInDamagedPages() {
        return damagedPages == null ? List.of() : damagedPages.leasedIds();
    }

    public Fact.UntrackedDelivery untrackedDelivery() {
        return untrackedDelivery;
    }

    /** True if the entry survives a restart, so that facts about it go to the journal. */
    public boolean stores(Entry entry) {
        return entry.journaled && survivesRestart;
    }

    public ReadyEntries ready() {
        return ready;
    }

    /**
     * True if a new message is likely to be delivered soon, or may be dropped or expire unless it can be delivered at once.
     *
     * @param expiry see {@link Expiry}
     */
    public boolean needsBodySoon(long expiry) {
        long now = storage.now();
        return (now - lastDeliveredAt < SOON_MILLIS && readyCount() <= SHORT_BACKLOG)
                || rules.isBounded()
                || deadline(expiry) - now < SOON_MILLIS;
    }

    public long readyCount() {
        return ready.count();
    }

    /**
     * True if the ready entries and these additions would exceed the limit on length or bytes. A queue that refuses its
     * overflow also counts delayed and prepared messages, since it could not refuse them when they become ready.
     */
    public boolean exceedsLimit(long moreMessages, long moreBodyBytes) {
        if (!rules.isBounded()) {
            return false;
        }
        boolean refuses = rules.overflow() != OverflowMode.DROP_HEAD;
        long messages = readyCount() + moreMessages + (refuses ? held.upcoming() : 0);
        long bodyBytes = readyBytes() + moreBodyBytes + (refuses ? held.upcomingBodyBytes() : 0);
        return messages > rules.maxLength() || bodyBytes > rules.maxBodyBytes();
    }

    /** True if one more message fits, and would push none out even if all delayed and leased entries became ready. */
    public boolean hasRoomFor(long bodyBytes) {
        return rules.overflow() == OverflowMode.DROP_HEAD
                ? !exceedsLimit(
                        1L + held.upcoming() + leasedCount(),
                        bodyBytes + held.upcomingBodyBytes() + held.leasedBodyBytes())
                : !exceedsLimit(1, bodyBytes);
    }

    /** Makes the timer due as soon as the queue may have more room. */
    public void whenRoomIsMade(Timers.Timer timer) {
        awaitingRoom.removeIf(earlier -> !earlier.isWaiting());
        awaitingRoom.add(timer);
    }

    private void roomWasMade() {
        if (!awaitingRoom.isEmpty()) {
            awaitingRoom.forEach(Timers.Timer::bringForward);
            awaitingRoom.clear();
        }
    }

    /** The entries that are ready, delayed or sent by a prepared branch. */
    public long upcomingAndReadyCount() {
        return readyCount() + held.upcoming();
    }

    public int leasedCount() {
        return count(State.TAKEN) + count(State.LEASED) + count(State.PREPARED_RECEIVE);
    }

    /** How many entries wait for a prepared branch to end. */
    public int preparedCount() {
        return count(State.PREPARED_SEND) + count(State.PREPARED_RECEIVE);
    }

    public long readyBytes() {
        return ready.bodyBytes();
    }

    public long leasedBytes() {
        return held.leasedBodyBytes();
    }

    /** For counting an event. Use {@link #counterIfAny} to read. */
    public EventCounter counter() {
        noteChange();
        counter = counter == null ? new EventCounter() : counter;
        return counter;
    }

    public Optional<EventCounter> counterIfAny() {
        return Optional.ofNullable(counter);
    }

    /** Null while the queue has nothing to sample, and for a queue that users do not see. */
    public SeriesTracker.@Nullable Series series() {
        if (series == null && (counter != null || !sample().equals(TrafficSample.ZERO))) {
            createSeries();
        }
        return series;
    }

    private void createSeries() {
        series = definition().isInternal()
                ? null
                : new SeriesTracker.Series(definition().resource(), this::sample);
    }

    private void noteChange() {
        if (series == null && storage.changes().isOn()) {
            createSeries();
        }
        if (series != null) {
            storage.changes().noteChange(series);
        }
    }

    private TrafficSample sample() {
        TrafficSample traffic = counter == null ? TrafficSample.ZERO : counter.clientTraffic();
        return retired
                ? traffic
                : traffic.plus(TrafficSample.ofDepth(readyCount(), leasedCount(), count(State.DELAYED)));
    }

    /** How many held entries are in this state. */
    public int count(State state) {
        return held.count(state);
    }

    public @Nullable Entry held(long messageId) {
        return held.object(messageId);
    }

    /** The page that must be read before {@link #held} can find an entry that a receive has leased, if there is one. */
    public @Nullable Page pageOfReceived(long messageId) {
        return held.pageOfReceived(messageId);
    }

    /**
     * Keeps delays ending in order. Returns true if this due entry must wait for earlier delays that are still on disk,
     * after which it falls due again.
     */
    public boolean deferDelayed(Entry entry) {
        return held.deferDelayed(entry);
    }

    /** True if delivering the entry would overtake a message of its sticky group that has a redelivery delay. */
    public boolean isHeldBack(UUID group, Entry entry) {
        return held.isHeldBack(group, entry);
    }

    /** The held entries that are objects, and not those in held pages. */
    public Collection<Entry> heldEntries() {
        return held.objects();
    }

    /** Null if the entry is held. */
    public @Nullable Page pageOf(Entry entry) {
        return held.isObject(entry.id) ? null : entry.lane.pageThatMayHold(entry.id);
    }

    public List<Page> pages() {
        return Stream.<Page>concat(ready.lanes().stream().flatMap(lane -> lane.pages().stream()), held.pages().stream())
                .toList();
    }

    public List<Entry> heldWithFingerprint(int fingerprint) {
        return held.objects().stream()
                .filter(entry -> entry.fingerprint == fingerprint && entry.state != State.PREPARED_SEND)
                .toList();
    }

    // Changes that a restart undoes, and that therefore need no fact

    /** Makes a ready entry a held object, so that it no longer depends on its page. */
    public void pin(Entry entry) {
        if (!held.isObject(entry.id)) {
            move(entry, State.READY);
        }
    }

    /** Leases an entry to a session, until the session settles it or closes. */
    public void take(Entry entry, long token, Object consumer) {
        lastDeliveredAt = storage.now();
        detach(entry);
        if (entry.lane.groups != null) {
            entry.lane.groups.onDelivered(entry, consumer);
        }
        entry.token = token;
        entry.delivered = true;
        held.add(entry, State.TAKEN);
        roomWasMade();
    }

    public void setAside(Entry entry) {
        move(entry, State.SET_ASIDE);
    }

    public void putBack(Entry entry) {
        move(entry, State.READY);
    }

    // Changes that facts make

    public void redeclare(Fact.QueueDeclared newDeclaration) {
        declaration = newDeclaration;
        survivesRestart = definition().survivesRestart();
        isDelayQueue = log == null && definition().isHidden() && !DeadLetterBacklog.isDefinedBy(definition());
    }

    public void setRules(QueueRules newRules) {
        boolean newRetention = newRules.retentionMillis() != rules.retentionMillis();
        rules = newRules;
        if (newRetention) {
            pages().forEach(Page::scheduleDeadline);
            held.objects().stream()
                    .filter(entry -> entry.state == State.READY)
                    .sorted(Entry.BY_ID)
                    .toList()
                    .forEach(entry -> move(entry, State.READY));
        }
        storage.listener.readyChanged(this);
        roomWasMade();
    }

    public void setPaused(boolean isPaused) {
        paused = isPaused;
    }

    public void setUntrackedDelivery(Fact.UntrackedDelivery newValue) {
        untrackedDelivery = newValue;
    }

    public void add(Fact.Enqueued message, Fact.Target target) {
        noteChange();
        if (log != null && target.visibleAt() == 0) {
            // A salvage may turn an entry that was ready, and so has no such time, into this fact.
            long at = target.expiry() == Timers.NEVER ? 0 : target.expiry();
            log.append(message.messageId(), at, message.fingerprint(), message.size(), message.bodyBytes());
            return;
        }
        Entry entry = new Entry(
                message.messageId(),
                ready.lane(target.lane()),
                message.size(),
                message.bodyBytes(),
                message.journaled(),
                message.fingerprint(),
                target.group(),
                target.expiry());
        if (target.visibleAt() == 0) {
            entry.lane.append(entry);
            storage.listener.readyChanged(this);
        } else {
            entry.hiddenUntil = target.visibleAt();
            held.add(entry, State.DELAYED);
        }
    }

    public void appendToLog(long messageId, long at) {
        Entry entry = require(messageId);
        detach(entry);
        log().append(entry, at);
    }

    public void lease(Fact.Leased lease) {
        Entry entry = require(lease.messageId());
        detach(entry);
        entry.token = lease.token();
        entry.hiddenUntil = lease.until();
        entry.firstLeasedAt = lease.firstLeasedAt();
        entry.delivered = true;
        held.add(entry, State.LEASED);
    }

    public void requeue(long messageId, int failures) {
        Entry entry = require(messageId);
        held.releaseGroup(entry);
        detach(entry);
        // Every requeue follows a delivery, except the requeue at the end of a delay.
        entry.delivered |= entry.state != State.DELAYED;
        entry.failures = failures;
        makeReady(entry);
    }

    private void makeReady(Entry entry) {
        if (!entry.delivered && entry.lane.mayAppend(entry.id)) {
            entry.lane.append(entry);
            entry.lane.afterChange(entry);
            storage.listener.readyChanged(this);
        } else {
            held.add(entry, State.READY);
        }
    }

    public void setReturns(long messageId, ReturnHistory history) {
        Entry entry = require(messageId);
        detach(entry);
        entry.returns = history;
        held.add(entry, entry.state);
    }

    public void postpone(long messageId, long until) {
        Entry entry = require(messageId);
        detach(entry);
        entry.delivered = true;
        entry.hiddenUntil = until;
        held.add(entry, State.DELAYED);
    }

    public void prepare(Fact.OfBranch prepared) {
        Entry entry = require(prepared.messageId());
        boolean isReceive = prepared instanceof Fact.ReceivePrepared;
        detach(entry);
        entry.delivered = isReceive;
        held.add(entry, isReceive ? State.PREPARED_RECEIVE : State.PREPARED_SEND);
        if (prepared instanceof Fact.ReceivePrepared receive && receive.stickyGroup() != null) {
            held.holdGroupBack(entry, receive.stickyGroup());
        }
    }

    public void commitSend(long messageId) {
        Entry entry = require(messageId);
        detach(entry);
        if (entry.hiddenUntil == 0) {
            makeReady(entry);
        } else {
            held.add(entry, State.DELAYED);
        }
    }

    public void holdGroupBack(long messageId, UUID group) {
        held.holdGroupBack(require(messageId), group);
    }

    public void reject(long messageId, Death.Reason cause) {
        Entry entry = require(messageId);
        held.releaseGroup(entry);
        entry.cause = cause;
        move(entry, State.REJECTED);
    }

    public void settle(long messageId) {
        if (damagedPages != null && damagedPages.settleLease(messageId)) {
            return;
        }
        Entry entry = require(messageId);
        held.releaseGroup(entry);
        detach(entry);
        entry.lane.afterChange(entry);
        storage.release(entry.id, entry.size);
        roomWasMade();
    }

    public void purge(List<Long> spared, boolean sparesLeased) {
        noteChange();
        spared.stream().map(this::find).filter(Objects::nonNull).forEach(this::pin);
        Set<Long> purged = new HashSet<>(heldIds());
        spared.forEach(purged::remove);
        purged.removeIf(id -> sparesLeased && require(id).state == State.LEASED);
        purged.forEach(this::settle);
        List<HeldPage> purgedPages = held.pages().stream()
                .filter(page -> !sparesLeased || page.state != State.LEASED)
                .toList();
        purgedPages.forEach(storage::releaseUnread);
        held.dropPages(purgedPages);
        if (damagedPages != null) {
            damagedPages.releaseMessages(storage.released());
            damagedPages = null;
        }
        ready.lanes().forEach(PriorityLane::dropPages);
        roomWasMade();
        storage.listener.readyChanged(this);
    }

    public void retire(List<Long> dying) {
        retired = true;
        purge(dying, false);
        if (log != null) {
            log.trim(log.nextOffset());
        }
        storage.changes().noteDeletion();
    }

    public void restore(Fact.PageKept kept) {
        PriorityLane lane = ready.lane(kept.lane());
        lane.add(ReadyPage.restored(lane, kept));
    }

    public void restore(Fact.EntryKept kept) {
        Entry entry = Entry.restored(ready.lane(kept.lane()), kept, true);
        held.add(entry, entry.state);
    }

    public void restore(Fact.HeldPageKept kept) {
        held.addPage(HeldPage.restored(ready.lane(kept.summary().lane()), kept));
    }

    // Changes to where entries are kept, which need no fact either

    /** The queue goes on without the page, but its checkpoints still list the page. */
    void isolateDamaged(Page damaged) {
        noteChange();
        damagedPages = damagedPages == null ? new DamagedPages() : damagedPages;
        damagedPages.add(damaged);
        if (damaged instanceof ReadyPage page) {
            page.lane.remove(page);
        } else {
            held.dropPages(List.of((HeldPage) damaged));
        }
    }

    /** Adds this queue to a checkpoint, and its changed pages to {@code overflow}. */
    public void addToCheckpoint(Checkpoint checkpoint, Batch overflow) {
        if (survivesRestart) {
            checkpoint.facts().addAll(List.of(declaration, untrackedDelivery));
            if (paused) {
                checkpoint.facts().add(new Fact.QueuePaused(id(), true));
            }
        }
        if (log != null) {
            log.addToCheckpoint(checkpoint, overflow);
        }
        ready.lanes().forEach(lane -> lane.addToCheckpoint(checkpoint, overflow));
        if (damagedPages != null) {
            damagedPages.addToCheckpoint(checkpoint);
        }
        held.addToCheckpoint(checkpoint);
        if (retired && survivesRestart) {
            checkpoint.facts().add(new Fact.QueueRetired(id(), heldIds()));
        }
    }

    long deadline(long expiry) {
        return Expiry.deadline(expiry, rules.retentionMillis());
    }

    private List<Long> heldIds() {
        return held.objects().stream().map(Entry::id).toList();
    }

    private Entry require(long messageId) {
        Entry entry = find(messageId);
        if (entry == null) {
            String what = "queue '" + name() + "' has no message " + messageId;
            throw isDamaged() ? new EntryInDamagedPageException(what) : new IllegalStateException(what);
        }
        return entry;
    }

    private @Nullable Entry find(long messageId) {
        Entry entry = held.object(messageId);
        entry = entry == null ? ready.findInPages(messageId) : entry;
        return entry == null ? held.findInPages(messageId) : entry;
    }

    private void move(Entry entry, State state) {
        detach(entry);
        held.add(entry, state);
    }

    /** Removes an entry from the held objects or from its page. */
    private void detach(Entry entry) {
        noteChange();
        if (!held.remove(entry)) {
            entry.lane.removeFromPage(entry);
        }
    }
}
