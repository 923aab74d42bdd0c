package io.quayside.core.state;

import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A decision needs something from disk. It is thrown before the decision has had any effect, so the catcher can do the
 * read and then try again.
 */
public final class NotInMemoryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient BiConsumer<DiskReads, Runnable> read;

    NotInMemoryException(BiConsumer<DiskReads, Runnable> read) {
        super(null, null, false, false);
        this.read = read;
    }

    /**
     * The entry of a message that a receive has leased, or null if the queue no longer holds it.
     *
     * @throws NotInMemoryException if the entry is in a page on disk
     */
    public static @Nullable Entry requireReceived(Queue queue, long messageId) {
        Page page = queue.pageOfReceived(messageId);
        if (page != null) {
            throw new NotInMemoryException((reads, then) -> reads.readPage(page, then));
        }
        return queue.held(messageId);
    }

    /**
     * Runs every check, and asks for all their reads together. Otherwise each read would start all checks again.
     *
     * @throws NotInMemoryException if any check does
     */
    public static <T> void checkEach(List<T> items, Consumer<T> check) {
        Deque<NotInMemoryException> missing = new ArrayDeque<>(0);
        for (T item : items) {
            try {
                check.accept(item);
            } catch (NotInMemoryException e) {
                missing.add(e);
            }
        }
        if (!missing.isEmpty()) {
            throw new NotInMemoryException((reads, then) -> readAll(missing, reads, then));
        }
    }

    private static void readAll(Deque<NotInMemoryException> missing, DiskReads reads, Runnable then) {
        missing.remove().read(reads, missing.isEmpty() ? then : () -> readAll(missing, reads, then));
    }

    public void read(DiskReads reads, Runnable then) {
        read.accept(reads, then);
    }
}
