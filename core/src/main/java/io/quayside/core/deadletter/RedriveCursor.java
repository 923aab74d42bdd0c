package io.quayside.core.deadletter;

import io.quayside.core.api.RedriveTask.Status;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueCursor;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The next message of one redrive task. A message that has no queue to go back to is passed over, so that it does not
 * block those behind it. Nothing of this is stored: after a restart, the task passes over the same messages again.
 */
final class RedriveCursor {
    final Queue source;
    final UUID taskId;

    /** Null until a message is passed over. Until then, the next message is at the front. */
    private @Nullable QueueCursor pastSkipped;

    private long skipped;
    private Status ending = Status.COMPLETED;

    RedriveCursor(Queue source, UUID taskId) {
        this.source = source;
        this.taskId = taskId;
    }

    /** From a FIFO queue, takes only what a consumer could take, so that no message overtakes one that is in flight. */
    @Nullable
    Entry next() {
        if (pastSkipped != null) {
            return pastSkipped.next(this);
        }
        return source.rules().fifo()
                ? source.ready().nextFor(this, false)
                : source.ready().front();
    }

    /** Passes over the entry that {@link #next} has returned and, in a FIFO queue, the rest of its group. */
    void skip(Entry entry, Status why) {
        if (pastSkipped == null) {
            // A cursor has an order of its own, so it offers the entry again and the task skips it then.
            pastSkipped = new QueueCursor(source);
            return;
        }
        pastSkipped.pass(entry);
        skipped++;
        ending = why;
    }

    long skipped() {
        return skipped;
    }

    /** The status of a task that has come to its end. */
    Status ending() {
        return ending;
    }

    boolean isAtEnd() {
        return source.readyCount() == 0 || (pastSkipped != null && next() == null && pageToRead() == null);
    }

    /** The page that must be read if {@link #next} has returned null. */
    @Nullable
    Page pageToRead() {
        Page page = pastSkipped != null
                ? pastSkipped.pageToRead()
                : source.rules().fifo()
                        ? source.ready().pageToRead()
                        : source.ready().frontPage();
        return page == null && source.rules().fifo() ? source.ready().assignGroupsAhead() : page;
    }

    /** The entries whose bodies are worth reading together with that of {@code next}. */
    Stream<Entry> following(Entry next) {
        if (pastSkipped != null) {
            return pastSkipped.following(next);
        }
        return source.rules().fifo()
                ? source.ready().upcoming()
                : source.ready().nearFront();
    }

    void close() {
        if (pastSkipped != null) {
            pastSkipped.close();
        }
    }
}
