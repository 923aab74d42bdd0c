package io.quayside.core.vhost;

import io.quayside.core.queue.Body;
import io.quayside.core.queue.Cursor;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.time.Timers;
import io.quayside.core.vhost.AtLeastOnceForwarding.Retry;
import java.util.stream.Stream;

/**
 * Retries the dead letters of one backlog in order, a slice at a time, and deletes the backlog once it is empty. It stops
 * at a letter whose target is full. It passes over a letter that has no route, and comes back when the topology changes.
 */
final class DeadLetterRetryTask {
    private static final int LETTERS_A_SLICE = 1024;
    private static final int BYTES_A_SLICE = 1 << 20;
    private static final long POLL_MILLIS = 1000;

    /** Topology can change all the time, so a long backlog rests between two searches: 100 s for a million letters. */
    private static final int LETTERS_A_MILLISECOND_OF_REST = 10;

    private final Queue backlog;
    private final AtLeastOnceForwarding forwarding;
    private final Reads reads;
    private final Courier courier;
    private final Timers timers;

    private Cursor cursor;
    private long topologyVersion;
    private long searchStartedAt;
    private long passedOver;
    private long lastReadId;

    DeadLetterRetryTask(Queue backlog, AtLeastOnceForwarding forwarding, Reads reads, Courier courier, Timers timers) {
        this.backlog = backlog;
        this.forwarding = forwarding;
        this.reads = reads;
        this.courier = courier;
        this.timers = timers;
        this.cursor = new Cursor(backlog);
        this.topologyVersion = forwarding.names().version();
    }

    /** The next slice waits until all so far is on disk, so that the task cannot outrun the journal. */
    void schedule() {
        courier.whenCommitted(forwarding.ledger().awaitAll(), () -> timers.at(timers.now() + 1, this::slice));
    }

    private void slice() {
        long bytes = 0;
        for (int i = 0; i < LETTERS_A_SLICE && bytes < BYTES_A_SLICE; i++) {
            Entry entry = cursor.next(this);
            if (entry == null) {
                readPageOrRest();
                return;
            }
            Body body = reads.inMemory(entry);
            if (body == null) {
                readBodiesFrom(entry);
                return;
            }
            Retry retry = forwarding.retry(backlog, entry, body.message());
            if (retry instanceof Retry.Full full) {
                full.target().whenRoomIsMade(timers.at(timers.now() + POLL_MILLIS, this::resume));
                return;
            } else if (retry instanceof Retry.NoRoute) {
                cursor.pass(entry);
                passedOver++;
            }
            bytes += entry.size();
        }
        schedule();
    }

    private void readPageOrRest() {
        Page page = cursor.pageToRead();
        if (page != null) {
            reads.page(page, this::slice);
        } else if (backlog.readyCount() == 0 && backlog.heldEntries().isEmpty() && !backlog.isDamaged()) {
            forwarding.ledger().delete(backlog);
        } else {
            timers.at(timers.now() + POLL_MILLIS, this::resume);
        }
    }

    private void resume() {
        boolean hasRested = timers.now() - searchStartedAt >= passedOver / LETTERS_A_MILLISECOND_OF_REST;
        if (passedOver > 0 && hasRested && topologyVersion != forwarding.names().version()) {
            cursor.close();
            cursor = new Cursor(backlog);
            topologyVersion = forwarding.names().version();
            searchStartedAt = timers.now();
            passedOver = 0;
        }
        schedule();
    }

    private void readBodiesFrom(Entry first) {
        // With memory very short, the page and the body could each leave while the other is read.
        if (lastReadId == first.id()) {
            backlog.pin(first);
        }
        lastReadId = first.id();
        reads.bodies(() -> Stream.concat(Stream.of(first), cursor.following(first)), this, unreadable -> {
            reads.setAsideIfAmong(backlog, first, unreadable);
            slice();
        });
    }
}
