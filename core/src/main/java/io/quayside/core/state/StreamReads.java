package io.quayside.core.state;

import io.quayside.core.journal.PageSlots;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.message.Message;
import io.quayside.core.queue.BodyCache;
import io.quayside.core.queue.CachedBody;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.queue.StreamLog;
import io.quayside.core.queue.StreamPage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Fills the cursors of a vhost's streams. What they read goes into their own buffers, under their own budget, and never into
 * the caches of queues. They take turns at the disk, so that a queue's read waits behind at most one of theirs.
 */
public final class StreamReads {
    private static final long MAX_SHARE_BYTES = 1 << 20;
    private static final long MIN_SHARE_BYTES = 4 << 10;

    private final DiskReads disk;
    private final BodyCache bodies;
    private final MemoryAccount memory;
    private final Set<StreamCursor> cursors = new LinkedHashSet<>();
    private final Set<StreamCursor> waiting = new LinkedHashSet<>();
    private boolean isReading;
    private long bufferedBytes;
    private long allowance;

    /** A message that a read is to fetch, unless it is {@code cached}. */
    private record Wanted(
            long offset, long appendedAt, long id, @Nullable CachedBody cached) {}

    public StreamReads(DiskReads disk, QueueStorage storage) {
        this.disk = disk;
        this.bodies = storage.bodies();
        this.memory = storage.memory().streamReads;
    }

    /** @param onChanged see {@link StreamCursor#peek}. It must not open or close a cursor */
    public StreamCursor open(StreamLog log, StreamLog.Start start, Runnable onChanged) {
        StreamCursor cursor = new StreamCursor(log, start, this, onChanged);
        cursors.add(cursor);
        log.follow(cursor);
        allowance = memory.allowance();
        return cursor;
    }

    void forget(StreamCursor cursor) {
        cursors.remove(cursor);
        waiting.remove(cursor);
        cursor.log.unfollow(cursor);
    }

    void count(long moreBytes) {
        bufferedBytes += moreBytes;
    }

    /** How much one cursor reads at a time. A larger message is read alone. */
    long shareBytes() {
        return Math.max(MIN_SHARE_BYTES, Math.min(MAX_SHARE_BYTES, allowance / (2L * cursors.size() + 1)));
    }

    boolean hasRoom() {
        return bufferedBytes <= allowance;
    }

    /** Puts the cursor in line for a read, if it has anything to read. */
    void fill(StreamCursor cursor) {
        if (!cursor.isReading
                && cursor.readOffset < cursor.log.nextOffset()
                && !cursor.log.queue().isDamaged()) {
            cursor.isReading = true;
            waiting.add(cursor);
        }
    }

    /** Takes the cursor out of line. Returns false if its read has already begun. */
    boolean cancelRead(StreamCursor cursor) {
        if (waiting.remove(cursor)) {
            cursor.isReading = false;
        }
        return !cursor.isReading;
    }

    public boolean hasWork() {
        return !isReading && !waiting.isEmpty() && hasRoom();
    }

    /** Starts the next read. Messages that are in memory anyway reach their cursors at once. */
    public void work() {
        if (memory.bytes() != bufferedBytes || !waiting.isEmpty()) {
            memory.set(bufferedBytes);
            allowance = memory.allowance();
        }
        while (hasWork()) {
            StreamCursor cursor = waiting.iterator().next();
            waiting.remove(cursor);
            isReading = true;
            readPage(cursor);
        }
    }

    /** Call this about once a second. */
    public void dropIdleBuffers() {
        cursors.forEach(StreamCursor::dropBufferIfIdle);
    }

    private void readPage(StreamCursor cursor) {
        StreamPage page = cursor.log.pageFrom(cursor.readOffset);
        cursor.missUpTo(page == null ? cursor.log.nextOffset() : page.firstOffset());
        PageSlots inMemory = page == null ? null : page.slotsInMemory();
        if (page == null) {
            finish(cursor);
        } else if (inMemory != null) {
            readMessages(cursor, choose(cursor, page, inMemory));
        } else {
            disk.readSlots(page.storedPageId(), stored -> {
                if (stored.isPresent()) {
                    readMessages(cursor, choose(cursor, page, stored.get()));
                } else {
                    cursor.log.onUnreadablePage(page.storedPageId());
                    finish(cursor);
                }
            });
        }
    }

    /** Also moves the cursor past the messages from before its time. */
    private List<Wanted> choose(StreamCursor cursor, StreamPage page, PageSlots slots) {
        List<Wanted> wanted = new ArrayList<>();
        long bytesLeft = cursor.takeReadBytes();
        for (long offset = cursor.readOffset; offset < page.endOffset() && bytesLeft > 0; offset++) {
            int slot = (int) (offset - page.firstOffset());
            if (slots.expiry(slot) < cursor.notBefore) {
                cursor.readOffset++;
            } else {
                wanted.add(new Wanted(offset, slots.expiry(slot), slots.id(slot), bodies.get(slots.id(slot))));
                bytesLeft -= StreamCursor.heapBytes(slots.size(slot));
            }
        }
        return wanted;
    }

    private void readMessages(StreamCursor cursor, List<Wanted> wanted) {
        NavigableSet<Long> onDisk = new TreeSet<>();
        wanted.stream().filter(each -> each.cached() == null).forEach(each -> onDisk.add(each.id()));
        if (onDisk.isEmpty()) {
            handOver(cursor, wanted, Map.of());
        } else {
            disk.readUncached(onDisk, found -> handOver(cursor, wanted, found));
        }
    }

    private void handOver(StreamCursor cursor, List<Wanted> wanted, Map<Long, Message> found) {
        for (Wanted each : cursor.isClosed() ? List.<Wanted>of() : wanted) {
            CachedBody cached = each.cached();
            Message message = cached == null ? found.get(each.id()) : cached.message();
            if (message != null) {
                long position = Math.max(cached == null ? 0 : cached.position(), cursor.log.appendedPosition());
                cursor.add(new RetainedMessage(each.offset(), each.appendedAt(), each.id(), message, position));
                continue;
            }
            // Retention may have removed the message during the read, which is no damage.
            if (each.offset() >= cursor.log.firstOffset()) {
                disk.reportUnreadable(cursor.log.queue(), each.offset());
            }
            cursor.missUpTo(each.offset() + 1);
        }
        finish(cursor);
    }

    private void finish(StreamCursor cursor) {
        isReading = false;
        cursor.isReading = false;
        if (!cursor.isClosed()) {
            cursor.wake();
        }
    }
}
