package io.quayside.core.state;

import io.quayside.core.disk.DamageException;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.PageSlots;
import io.quayside.core.message.Message;
import io.quayside.core.queue.CachedBody;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings pages and bodies back from disk without making the writer wait, a few reads at a time. */
public final class DiskReads {
    private static final int MAX_AT_ONCE = 2;
    private static final int MAX_BODIES = 1024;
    private static final long MAX_BYTES = 1 << 20;
    private static final Logger LOG = LoggerFactory.getLogger(DiskReads.class);

    private final Journal journal;
    private final QueueStorage storage;

    private final Executor writer;
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private final Set<Object> recentReaders = new HashSet<>();
    private int earlierReaders;
    private int running;

    public DiskReads(Journal journal, QueueStorage storage, Executor writer) {
        this.journal = journal;
        this.storage = storage;

        this.writer = writer;
    }

    /** Null if the body has to be read from disk. */
    @Nullable
    public CachedBody bodyInMemory(Entry entry) {
        return storage.bodies().get(entry.id());
    }

    public void readPage(Page page, Runnable then) {
        readPage(page, slots -> false, then);
    }

    /** Like {@link #readPage}, but the page stays on disk if delivery needs only to know its groups. */
    public void readPageForDelivery(Page page, Runnable then) {
        readPage(page, page::indexGroups, then);
    }

    /** Shows a page's content to {@code viewer}, and leaves the page on disk. If it is not there, only {@code then} runs. */
    public void viewPage(Page page, Consumer<PageSlots> viewer, Runnable then) {
        readPage(
                page,
                slots -> {
                    viewer.accept(slots);
                    return true;
                },
                then);
    }

    /** @param useWithoutInstalling returns true if it has done all that the page was read for */
    private void readPage(Page page, Predicate<PageSlots> useWithoutInstalling, Runnable then) {
        waiting.add(() -> {
            long storedAs = page.storedPageId();
            if (!page.isOnDiskOnly()) {
                finish(then);
                return;
            }
            journal.readPage(
                    storedAs,
                    slots -> finish(() -> {
                        if (slots.isEmpty() || !useWithoutInstalling.test(slots.get())) {
                            install(page, storedAs, slots);
                        }
                        then.run();
                    }));
        });
    }

    private void install(Page page, long storedAs, Optional<PageSlots> slots) {
        slots.ifPresent(found -> storage.install(page, storedAs, found));
        if (page.isOnDiskOnly() && page.storedPageId() == storedAs) {
            storage.onUnreadablePage(page);
        }
    }

    /** Reads a page that belongs to no queue. {@code then} gets an empty value if the page is gone or damaged. */
    void readSlots(long pageId, Consumer<Optional<PageSlots>> then) {
        waiting.add(() -> journal.readPage(pageId, slots -> finish(() -> then.accept(slots))));
    }

    /** Reads journaled messages past the cache. {@code then} gets them without those that are gone or damaged. */
    void readUncached(NavigableSet<Long> ids, Consumer<Map<Long, Message>> then) {
        waiting.add(() -> journal.readMessages(ids, new TreeSet<>(), found -> finish(() -> then.accept(found))));
    }

    /**
     * Reads the body of the first wanted entry and of some that follow, and gives {@code then} the ids that could not
     * be read.
     *
     * @param wanted is called when the read starts, so that a waiting read holds no memory
     * @param reader identifies the caller. Recent callers divide the cache between them, so that none evicts what
     *     another has read ahead
     */
    public void readBodies(Supplier<Stream<Entry>> wanted, Object reader, Consumer<Set<Long>> then) {
        waiting.add(() -> {
            NavigableSet<Long> journaled = new TreeSet<>();
            NavigableSet<Long> spilled = new TreeSet<>();
            recentReaders.add(reader);
            long bytesLeft = Math.min(
                    MAX_BYTES,
                    storage.memory().bodyCache.allowance() / (8L * Math.max(earlierReaders, recentReaders.size())));
            for (Entry entry : wanted.get().limit(MAX_BODIES).toList()) {
                if (bytesLeft >= 0 && storage.bodies().get(entry.id()) == null) {
                    (entry.isJournaled() ? journaled : spilled).add(entry.id());
                    bytesLeft -= entry.size();
                }
            }
            journal.readMessages(
                    journaled,
                    spilled,
                    found -> finish(() -> {
                        found.forEach(storage.bodies()::addRead);
                        then.accept(Stream.concat(journaled.stream(), spilled.stream())
                                .filter(id -> !found.containsKey(id))
                                .collect(Collectors.toSet()));
                    }));
        });
    }

    /** Gives {@code then} the messages of a few entries, without those that cannot be read. */
    public void readMessages(List<Entry> wanted, Consumer<Map<Entry, Message>> then) {
        gather(wanted, new HashMap<>(), then);
    }

    private void gather(List<Entry> wanted, Map<Entry, Message> found, Consumer<Map<Entry, Message>> then) {
        List<Entry> missing = new ArrayList<>();
        for (Entry entry : wanted) {
            CachedBody body = storage.bodies().get(entry.id());
            if (body == null) {
                missing.add(entry);
            } else {
                found.put(entry, body.message());
            }
        }
        if (missing.isEmpty()) {
            then.accept(found);
            return;
        }
        readBodies(
                missing::stream,
                this,
                unreadable -> gather(
                        missing.stream()
                                .filter(entry -> !unreadable.contains(entry.id()))
                                .toList(),
                        found,
                        then));
    }

    public void forgetIdleReaders() {
        earlierReaders = recentReaders.size();
        recentReaders.clear();
    }

    public void setAsideIfUnreadable(Queue queue, Entry pinned, Set<Long> unreadable) {
        // The entry may have been paged out and read back since, and then is another object.
        Entry entry = queue.held(pinned.id());
        if (unreadable.contains(pinned.id()) && entry != null && entry.state() == Entry.State.READY) {
            reportUnreadable(queue, entry);
            queue.setAside(entry);
        }
    }

    /** @throws UncheckedIOException on a node of a cluster, where another node should deliver its own copy of the message */
    public void reportUnreadable(Queue queue, Entry entry) {
        failIfReplicated("message " + entry.id() + " in queue '" + queue.name() + "'");
        LOG.error(
                "Message {} in queue '{}' cannot be read. It is kept, and hidden until the next start.",
                entry.id(),
                queue.name());
    }

    void reportUnreadable(Queue stream, long offset) {
        failIfReplicated("offset " + offset + " of stream '" + stream.name() + "'");
        LOG.error("Offset {} of stream '{}' cannot be read, and is passed over.", offset, stream.name());
    }

    private void failIfReplicated(String unreadable) {
        if (journal.isReplicated()) {
            throw new UncheckedIOException(new DamageException(unreadable + " cannot be read"));
        }
    }

    /** Must be called after everything that has left memory has been appended to the journal. */
    public void startPending() {
        while (running < MAX_AT_ONCE && !waiting.isEmpty()) {
            running++;
            waiting.remove().run();
        }
    }

    private void finish(Runnable then) {
        writer.execute(() -> {
            running--;
            then.run();
        });
    }
}
