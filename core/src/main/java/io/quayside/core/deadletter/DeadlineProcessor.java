package io.quayside.core.deadletter;

import io.quayside.core.dispatch.DeliveryDispatcher;
import io.quayside.core.dispatch.DuePages;
import io.quayside.core.message.Death;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.state.DiskReads;
import io.quayside.core.state.FactRecorder;

/** Acts on an entry's deadline: its lease or its delay ends, or it expires. */
public final class DeadlineProcessor {
    private static final int PAGES_PER_TURN = 8;

    private final FactRecorder recorder;
    private final ConsumerRegistry consumers;
    private final DeadLetterProcessor deadLetters;
    private final DiskReads reads;
    private final DeliveryDispatcher dispatcher;
    private final DuePages duePages;
    private boolean reading;

    DeadlineProcessor(
            FactRecorder recorder,
            ConsumerRegistry consumers,
            DeadLetterProcessor deadLetters,
            DiskReads reads,
            DeliveryDispatcher dispatcher,
            DuePages duePages) {
        this.recorder = recorder;
        this.consumers = consumers;
        this.deadLetters = deadLetters;
        this.reads = reads;
        this.dispatcher = dispatcher;
        this.duePages = duePages;
    }

    public void entryDue(Queue queue, Entry entry) {
        switch (entry.state()) {
            case LEASED -> deadLetters.requeueOrDeadLetter(queue, entry);
            case DELAYED -> endDelay(queue, entry);
            case READY -> expire(queue, entry);
            case TAKEN, PREPARED_SEND, PREPARED_RECEIVE, REJECTED, SET_ASIDE ->
                throw new IllegalStateException("an entry that is " + entry.state() + " has no deadline");
        }
    }

    private void endDelay(Queue queue, Entry entry) {
        if (queue.deferDelayed(entry)) {
            return;
        } else if (queue.isDelayQueue()) {
            expire(queue, entry);
        } else {
            recorder.requeue(queue, entry, entry.failures());
        }
    }

    public boolean hasWork() {
        return !reading && !duePages.isEmpty() && !deadLetters.isBehind();
    }

    /** A mass expiry goes a few pages at a time, and no faster than its dead letters are forwarded. */
    public void work() {
        for (int i = 0; i < PAGES_PER_TURN && hasWork(); i++) {
            Page page = duePages.first();
            if (page.isOnDiskOnly()) {
                reading = true;
                reads.readPage(page, () -> reading = false);
            } else {
                // Waiting consumers go first: a burst with a TTL of 0 may be more than one turn has delivered.
                dispatcher.serveNow(page.queue());
                duePages.remove(page);
                page.expired().forEach(entry -> expire(page.queue(), entry));
            }
        }
    }

    private void expire(Queue queue, Entry entry) {
        deadLetters.remove(queue, entry, Death.Reason.EXPIRED);
        consumers.schedule(queue);
    }
}
