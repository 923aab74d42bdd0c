package io.quayside.core.state;

import io.quayside.core.api.MessageHandle;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.EntrySearch;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds one listed message again, and reads what it must from disk. */
public final class MessageLocator {
    private final DiskReads reads;
    private final EntrySearch search;
    private final MessageHandle handle;
    private final Listener listener;
    private final Set<Page> searched = new HashSet<>();

    /** Is called once, on the writer's thread, and at once if nothing has to be read. */
    public interface Listener {
        /**
         * @param entry as it is at this moment, or null if the message is no longer where it was listed
         * @param message null if the entry is, or if the body cannot be read
         */
        void located(@Nullable Entry entry, @Nullable Message message);
    }

    private MessageLocator(DiskReads reads, Queue queue, MessageHandle handle, Listener listener) {
        this.reads = reads;
        this.search = new EntrySearch(queue);
        this.handle = handle;
        this.listener = listener;
    }

    public static void locate(DiskReads reads, Queue queue, MessageHandle handle, Listener listener) {
        MessageLocator locator = new MessageLocator(reads, queue, handle, listener);
        locator.findEntry(locator::readBody);
    }

    private void findEntry(Consumer<Entry> then) {
        Entry entry = search.inMemory(handle);
        if (entry != null) {
            then.accept(entry);
            return;
        }
        search.pagesThatMayHold(handle)
                .filter(page -> !searched.contains(page))
                .findFirst()
                .ifPresentOrElse(
                        page -> {
                            searched.add(page);
                            reads.readPage(page, () -> findEntry(then));
                        },
                        () -> listener.located(null, null));
    }

    /** The entry may be delivered or paged out during the read, and so is looked for again. */
    private void readBody(Entry entry) {
        reads.readMessages(List.of(entry), bodies -> {
            searched.clear();
            findEntry(current -> listener.located(current, bodies.get(entry)));
        });
    }
}
