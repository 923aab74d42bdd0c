package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ready entries of one queue, in one lane for each priority. Chooses the entry that is delivered next. */
public final class ReadyEntries {
    private final Queue queue;
    private final QueueStorage storage;

    /** The highest priority first. */
    private PriorityLane[] lanes = {};

    // The message that was last found to be the oldest ready one, and its arrival time.
    private long notedOldestId;
    private long notedOldestArrival;

    ReadyEntries(Queue queue, QueueStorage storage) {
        this.queue = queue;
        this.storage = storage;
    }

    /**
     * The entry to deliver next. Null if there is none for this consumer, or if {@link #pageToRead} must be read first.
     *
     * @param prefersOwnGroup whether a group that the consumer owns comes before other groups' turns
     */
    public @Nullable Entry nextFor(Object consumer, boolean prefersOwnGroup) {
        PriorityLane lane = frontLane();
        if (lane == null) {
            return null;
        }
        return lane.ignoresGroups() ? lane.front() : requireNonNull(lane.groups).next(consumer, prefersOwnGroup);
    }

    /** A page on disk that {@link #nextFor} needs. */
    public @Nullable Page pageToRead() {
        PriorityLane lane = frontLane();
        Page page = lane == null || lane.ignoresGroups()
                ? frontPage()
                : requireNonNull(lane.groups).pageToRead();
        return page != null && page.isOnDiskOnly() ? page : null;
    }

    /**
     * True if a new consumer would get no message: none is ready, or every group with ready messages has one in flight.
     */
    public boolean hasNothingForNewConsumers() {
        PriorityLane lane = frontLane();
        return lane == null || (lane.groups != null && lane.groups.hasNothingForNewConsumers());
    }

    /** The consumers that own a group in which more messages are ready. */
    public Set<Object> groupOwnersWithMessages() {
        GroupScheduler groups = frontGroups();
        return groups == null ? Set.of() : groups.ownersWithMessages();
    }

    /** Assigns entries to their groups, and returns the page on disk to assign next, if one is needed. */
    public @Nullable Page assignGroupsAhead() {
        GroupScheduler groups = frontGroups();
        return groups == null ? null : groups.assignGroupsAhead();
    }

    /**
     * The oldest ready entry of the highest priority. Null if there is none, or if {@link #frontPage} must be read
     * first.
     */
    public @Nullable Entry front() {
        PriorityLane lane = frontLane();
        return lane == null ? null : lane.front();
    }

    /** The page that holds the next ready entry, if a page does. */
    public @Nullable Page frontPage() {
        PriorityLane lane = frontLane();
        return lane == null ? null : lane.frontPage();
    }

    /** Ready entries near {@link #front} whose slots are in memory. */
    public Stream<Entry> nearFront() {
        PriorityLane lane = frontLane();
        return lane == null ? Stream.empty() : lane.nearFront();
    }

    /** The entries that are likely to be delivered soon. Entries whose pages are on disk are left out. */
    public Stream<Entry> upcoming() {
        GroupScheduler groups = frontGroups();
        return groups == null ? nearFront() : groups.upcoming();
    }

    /** The entries after the given id, in the highest lane that has any. Null if no lane has. */
    public @Nullable ReadyRange rangeAfter(IntToLongFunction idInLane) {
        return Arrays.stream(lanes)
                .map(lane -> ReadyRange.after(idInLane.applyAsLong(lane.priority), lane))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** The oldest ready entry of any priority. Null if there is none, or if {@link #oldestPage} must be read first. */
    public @Nullable Entry oldest() {
        return oldestLane().map(PriorityLane::front).orElse(null);
    }

    public @Nullable Page oldestPage() {
        return oldestLane().map(PriorityLane::frontPage).orElse(null);
    }

    public boolean knowsOldestArrival() {
        return oldestLane().filter(lane -> lane.frontId() == notedOldestId).isPresent();
    }

    public void noteOldestArrival(long messageId, long arrival) {
        notedOldestId = messageId;
        notedOldestArrival = arrival;
    }

    /** The time last given to {@link #noteOldestArrival}, or 0 if nothing is ready. */
    public long oldestArrival() {
        return count() == 0 ? 0 : notedOldestArrival;
    }

    long count() {
        long count = 0;
        for (PriorityLane lane : lanes) {
            count += lane.count();
        }
        return count;
    }

    long bodyBytes() {
        long bytes = 0;
        for (PriorityLane lane : lanes) {
            bytes += lane.bodyBytes;
        }
        return bytes;
    }

    Collection<PriorityLane> lanes() {
        return Arrays.asList(lanes);
    }

    /** The lane of the default priority, or the lowest lane below it that has entries. */
    int lowestLaneInUse() {
        return Arrays.stream(lanes)
                .filter(lane -> lane.priority < 0 && lane.count() > 0)
                .mapToInt(lane -> lane.priority)
                .min()
                .orElse(0);
    }

    /** Creates the lane if the queue has none for this priority. */
    PriorityLane lane(int priority) {
        for (PriorityLane lane : lanes) {
            if (lane.priority == priority) {
                return lane;
            }
        }
        PriorityLane added = new PriorityLane(queue, storage, priority);
        lanes = Stream.concat(Arrays.stream(lanes), Stream.of(added))
                .sorted(Comparator.comparingInt(lane -> -lane.priority))
                .toArray(PriorityLane[]::new);
        return added;
    }

    /** Waits for the disk if the entry's page is not in memory, which happens only in replay. */
    @Nullable
    Entry findInPages(long messageId) {
        for (PriorityLane lane : lanes) {
            Entry entry = lane.findInPages(messageId);
            if (entry != null) {
                return entry;
            }
        }
        return null;
    }

    private Optional<PriorityLane> oldestLane() {
        return Arrays.stream(lanes)
                .filter(lane -> lane.count() > 0)
                .min(Comparator.comparingLong(PriorityLane::frontId));
    }

    private @Nullable GroupScheduler frontGroups() {
        PriorityLane lane = frontLane();
        return lane == null ? null : lane.groups;
    }

    /** The highest lane that has an entry. */
    private @Nullable PriorityLane frontLane() {
        for (PriorityLane lane : lanes) {
            if (lane.count() > 0) {
                return lane;
            }
        }
        return null;
    }
}
