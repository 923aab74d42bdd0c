package io.quayside.core.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.fact.StreamFact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.message.Message;
import io.quayside.core.report.StreamReport;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.StreamOffset;
import io.quayside.core.topology.StreamRetention;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The retained messages of a stream, by offset. It holds only their ids. The bodies are in the vhost's journal, where the
 * stream shares them with any queue that took the same message.
 */
public final class StreamLog {
    private static final long MAX_PAGE_BYTES = 4 << 20;

    /** Retention removes whole pages, so a page spans at most this fraction of either limit. */
    private static final int PAGES_PER_LIMIT = 16;

    /** Each page has a summary in the heap, so a stated step counts as at least this fraction of the stream's bytes. */
    private static final int MAX_STEPS = 1024;

    private final Queue queue;
    private final QueueStorage storage;
    private final NavigableMap<Long, StreamPage> pages = new TreeMap<>();
    private final Set<Follower> followers = new LinkedHashSet<>();
    private @Nullable StreamPage tail;
    private @Nullable StreamPage damaged;
    private Timers.@Nullable Timer expiryTimer;
    private long nextOffset;
    private long lastAt;
    private long count;
    private long bytes;
    private long appendedPosition;

    /** A reader, which would rather be handed a new message than read it from disk. */
    public interface Follower {
        /** @param appended null if the log has changed in another way, or the new message is not at hand */
        void changed(@Nullable RetainedMessage appended);
    }

    /** @param notBefore a reader that starts at {@code offset} passes over the messages from before this time */
    public record Start(long offset, long notBefore) {}

    StreamLog(Queue queue, QueueStorage storage) {
        this.queue = queue;
        this.storage = storage;
    }

    public Queue queue() {
        return queue;
    }

    public long firstOffset() {
        return pages.isEmpty() ? nextOffset : pages.firstKey();
    }

    public long nextOffset() {
        return nextOffset;
    }

    public long count() {
        return count;
    }

    private StreamRetention retention() {
        return requireNonNull(queue.rules().streamRetention());
    }

    public StreamReport report() {
        long firstAt = pages.isEmpty() ? 0 : pages.firstEntry().getValue().firstAt;
        return new StreamReport(firstOffset(), nextOffset, count, bytes, firstAt, count == 0 ? 0 : lastAt, retention());
    }

    // Reading

    /** An offset past the end stays as it is, so its reader waits for that message. */
    public Start resolve(StreamOffset wanted) {
        return switch (wanted.kind()) {
            case NEXT -> new Start(nextOffset, 0);
            case LAST -> new Start(Math.max(firstOffset(), nextOffset - 1), 0);
            case OFFSET -> new Start(Math.max(firstOffset(), wanted.value()), 0);
            case TIME -> since(wanted.value());
            case AGE -> since(storage.now() - wanted.value());
        };
    }

    /** Finds the first page that reaches the time, by halving the range of offsets. */
    private Start since(long time) {
        long low = firstOffset();
        long high = nextOffset;
        while (low < high) {
            StreamPage page = pages.floorEntry(low + (high - low) / 2).getValue();
            if (page.lastAt < time) {
                low = requireNonNullElse(pages.higherKey(page.firstOffset), nextOffset);
            } else {
                high = page.firstOffset;
            }
        }
        return new Start(low, low == nextOffset ? 0 : Math.max(0, time));
    }

    /** The page with the first message at or after the offset. Null if there is no such message. */
    public @Nullable StreamPage pageFrom(long offset) {
        Map.Entry<Long, StreamPage> page = pages.floorEntry(offset);
        page = page != null && offset < page.getValue().endOffset() ? page : pages.higherEntry(offset);
        return page == null ? null : page.getValue();
    }

    public void follow(Follower follower) {
        followers.add(follower);
    }

    public void unfollow(Follower follower) {
        followers.remove(follower);
    }

    /** Hands the message that was appended last to the readers that have caught up. */
    public void announce(long id, Message message, long position) {
        if (!followers.isEmpty()) {
            tellFollowers(new RetainedMessage(nextOffset - 1, lastAt, id, message, position));
        }
    }

    private void tellFollowers(@Nullable RetainedMessage appended) {
        followers.forEach(follower -> follower.changed(appended));
    }

    /** The journal position of the last message that was appended later than it was stored. */
    public long appendedPosition() {
        return appendedPosition;
    }

    public void setAppendedPosition(long position) {
        appendedPosition = position;
    }

    /** A delivery from a stream has no entry, and its lease takes memory all the same. */
    public void countLeases(int change) {
        storage.streamLeases += change;
    }

    // Retention

    /** The offset up to which messages should be removed now. The newest page stays, whatever its size. */
    public long retainedFrom() {
        StreamRetention retention = retention();
        long left = bytes;
        for (StreamPage page : pages.values()) {
            boolean isTooOld = storage.now() - page.lastAt >= retention.maxAgeMillis();
            if (!isTooOld && (left <= retention.maxBytes() || left == page.bytes)) {
                return page.firstOffset;
            }
            left -= page.bytes;
        }
        return nextOffset;
    }

    /** Tells the storage's listener when the oldest page may have become too old. */
    public void scheduleExpiry() {
        if (expiryTimer != null) {
            expiryTimer.cancel();
        }
        long maxAge = retention().maxAgeMillis();
        expiryTimer = pages.isEmpty() || maxAge == QueueRules.NO_LIMIT
                ? null
                : storage.timers.at(
                        pages.firstEntry().getValue().lastAt + maxAge, () -> storage.listener.streamDue(queue));
    }

    // Changes that facts make

    /** Times never go back within a stream, so that it can be searched by time. */
    void append(long id, long at, int fingerprint, int size, int bodyBytes) {
        lastAt = Math.max(lastAt, at);
        StreamPage page = tail != null && hasRoom(tail) ? tail : startPage();
        PageSlots slots = requireNonNull(page.slots);
        long slotBytes = slots.heapBytes();
        page.add(id, lastAt, fingerprint, size, bodyBytes);
        storage.streamPages.addSlotBytes(slots.heapBytes() - slotBytes);
        nextOffset++;
        count(1, size);
        if (count == 1) {
            scheduleExpiry();
        }
        if (bytes > retention().maxBytes()) {
            storage.listener.streamDue(queue);
        }
    }

    /** For an entry that has waited in the stream's queue, and whose body the caller does not have. */
    void append(Entry entry, long at) {
        append(entry.id, at, entry.fingerprint, entry.size, entry.bodyBytes);
        storage.forgetStoredBody(entry.id);
        tellFollowers(null);
    }

    private boolean hasRoom(StreamPage page) {
        StreamRetention retention = retention();
        long stepBytes = Math.max(retention.stepBytes(), bytes / MAX_STEPS);
        return page.slots != null
                && page.count < StreamPage.CAPACITY
                && page.endOffset() == nextOffset
                && page.bytes < Math.min(MAX_PAGE_BYTES, Math.min(stepBytes, retention.maxBytes() / PAGES_PER_LIMIT))
                && lastAt - page.firstAt < retention.maxAgeMillis() / PAGES_PER_LIMIT;
    }

    private StreamPage startPage() {
        if (tail != null) {
            storage.streamPages.close(tail);
        }
        StreamPage page = new StreamPage(nextOffset, lastAt);
        add(page);
        storage.streamPages.open(page);
        tail = page;
        return page;
    }

    private void add(StreamPage page) {
        pages.put(page.firstOffset, page);
        storage.streamPages.register(page);
    }

    private void count(long moreMessages, long moreBytes) {
        count += moreMessages;
        bytes += moreBytes;
        storage.storedBytes += moreBytes;
    }

    public void trim(long firstOffset) {
        while (!pages.isEmpty() && pages.firstEntry().getValue().endOffset() <= firstOffset) {
            StreamPage page = pages.pollFirstEntry().getValue();
            count(-page.count, -page.bytes);
            storage.drop(page);
            damaged = damaged == page ? null : damaged;
        }
        scheduleExpiry();
        tellFollowers(null);
    }

    public void continueAt(long offset) {
        nextOffset = Math.max(nextOffset, offset);
    }

    public void restore(StreamFact.PageKept kept) {
        StreamPage page = StreamPage.restored(kept);
        add(page);
        count(page.count, page.bytes);
        lastAt = page.lastAt;
    }

    void addToCheckpoint(Checkpoint checkpoint, Batch overflow) {
        for (StreamPage page : pages.values()) {
            storage.streamPages.store(page, overflow);
            checkpoint
                    .pages()
                    .add(new Checkpoint.StoredPage(page.storedPageId, page.ids(), page.count * PageSlots.SLOT_BYTES));
            checkpoint.facts().add(page.summary(queue.id()));
        }
        checkpoint.facts().add(new StreamFact.Continued(queue.id(), nextOffset));
    }

    // Damage

    /** True until retention has removed the page that cannot be read. */
    boolean isDamaged() {
        return damaged != null;
    }

    /** Does nothing unless the stream still has a page that is stored under this id. */
    public void onUnreadablePage(long storedPageId) {
        for (StreamPage page : pages.values()) {
            if (page.storedPageId == storedPageId && page.slots != null) {
                page.storedPageId = 0;
            } else if (page.storedPageId == storedPageId) {
                damaged = page;
                storage.reportDamage(queue, storedPageId, page.count);
                tellFollowers(null);
            }
        }
    }
}
