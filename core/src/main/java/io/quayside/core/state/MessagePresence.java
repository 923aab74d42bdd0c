package io.quayside.core.state;

import io.quayside.core.journal.PageSlots;
import io.quayside.core.queue.EntrySearch;
import io.quayside.core.queue.Queue;
import java.util.HashMap;
import java.util.Map;

/** Tells whether a queue still has a message, even if the message's page is on disk. */
final class MessagePresence {
    /**
     * What recent reads have shown. A stored page never changes, so an answer stays true. The page itself would not do,
     * because it may leave memory again while a request reads the pages of its other queues.
     */
    private Map<Probe, Boolean> answers = new HashMap<>();

    private Map<Probe, Boolean> earlierAnswers = Map.of();

    private record Probe(long pageId, long messageId) {}

    /**
     * Asks for every read even if the message is in memory, so that a second call in the same turn cannot throw.
     *
     * @throws NotInMemoryException if a page has to be read first
     */
    boolean isIn(Queue queue, long messageId) {
        EntrySearch search = new EntrySearch(queue);
        boolean isOnDisk = false;
        for (long pageId : search.pagesToRead(messageId)) {
            isOnDisk |= answer(new Probe(pageId, messageId));
        }
        return isOnDisk || search.findsInMemory(messageId);
    }

    private boolean answer(Probe probe) {
        Boolean known = answers.computeIfAbsent(probe, earlierAnswers::get);
        if (known == null) {
            throw new NotInMemoryException((reads, then) -> reads.readSlots(probe.pageId(), slots -> {
                answers.put(
                        probe,
                        slots.filter(page -> holds(page, probe.messageId())).isPresent());
                then.run();
            }));
        }
        return known;
    }

    private static boolean holds(PageSlots page, long messageId) {
        int slot = page.firstFrom(messageId);
        return slot < page.length() && page.id(slot) == messageId && !page.isRemoved(slot);
    }

    /** Drops the answers that nothing has used since the last call. */
    void forgetUnused() {
        earlierAnswers = answers;
        answers = new HashMap<>();
    }
}
