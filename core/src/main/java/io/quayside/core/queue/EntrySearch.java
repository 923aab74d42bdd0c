package io.quayside.core.queue;

import io.quayside.core.api.MessageHandle;
import io.quayside.core.disk.IdRange;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells, without reading from disk, what is known about whether a queue still has a message. */
public record EntrySearch(Queue queue) {
    /** False for a message that is about to leave, or whose transaction has yet to decide whether it stays. */
    public boolean findsInMemory(long messageId) {
        Entry held = queue.held(messageId);
        if (held != null) {
            return held.state != Entry.State.PREPARED_SEND
                    && held.state != Entry.State.PREPARED_RECEIVE
                    && held.state != Entry.State.REJECTED
                    && held.state != Entry.State.SET_ASIDE;
        }
        return queue.pageOfReceived(messageId) != null
                || queue.ready().lanes().stream()
                        .anyMatch(lane -> lane.findInMemory(messageId).isPresent());
    }

    /** The stored ids of the pages of ready entries that are not in memory, and may hold the message. */
    public List<Long> pagesToRead(long messageId) {
        return queue.ready().lanes().stream()
                .flatMap(lane -> Stream.ofNullable(lane.pageThatMayHold(messageId)))
                .filter(Page::isOnDiskOnly)
                .map(Page::storedPageId)
                .toList();
    }

    /** If this is false, the queue has none of these messages. */
    public boolean mayFindAny(IdRange ids) {
        for (PriorityLane lane : queue.ready().lanes()) {
            if (!lane.endsBefore(ids.first()) && lane.pageAfter(ids.first() - 1).firstId <= ids.last()) {
                return true;
            }
        }
        return isAnyAnObject(ids)
                || queue.held.pages().stream().anyMatch(page -> page.ids().overlaps(ids));
    }

    private boolean isAnyAnObject(IdRange ids) {
        Collection<Entry> objects = queue.heldEntries();
        return ids.last() - ids.first() < objects.size()
                ? LongStream.rangeClosed(ids.first(), ids.last()).anyMatch(queue.held::isObject)
                : objects.stream().anyMatch(entry -> ids.contains(entry.id));
    }

    /** The entry in any state. Null if it is gone, or is in a page on disk. */
    public @Nullable Entry inMemory(MessageHandle handle) {
        Entry held = queue.held(handle.messageId());
        return Optional.ofNullable(held)
                .or(() -> queue.ready().lanes().stream()
                        .flatMap(lane -> lane.findInMemory(handle.messageId()).stream())
                        .findFirst())
                .filter(entry -> queue.id() == handle.queueId() && entry.fingerprint == handle.fingerprint())
                .orElse(null);
    }

    /** The pages on disk in which the entry may be. Pages of delays overlap in their ids, but much less in their times. */
    public Stream<Page> pagesThatMayHold(MessageHandle handle) {
        long id = handle.messageId();
        return Stream.<Page>concat(
                        queue.ready().lanes().stream().flatMap(lane -> Stream.ofNullable(lane.pageThatMayHold(id))),
                        queue.held.pages().stream()
                                .filter(page -> page.mayHold(id)
                                        && (page.state == Entry.State.READY
                                                || page.knowsItsIds()
                                                || (page.earliestDeadline <= handle.hiddenUntil()
                                                        && handle.hiddenUntil() <= page.latestHiddenUntil))))
                .filter(Page::isOnDiskOnly);
    }
}
