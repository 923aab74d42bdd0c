package io.quayside.core.vhost;

import io.quayside.core.message.Death;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import java.util.LinkedHashSet;
import java.util.Set;

/** Decides what happens when an entry's time comes: a lease or a delay ends, or it expires. */
final class Deadlines {
    private static final int PAGES_A_TURN = 8;

    private final Ledger ledger;
    private final Lines lines;
    private final DeadLetters deadLetters;
    private final Reads reads;
    private final Set<Page> duePages = new LinkedHashSet<>();
    private boolean reading;

    Deadlines(Ledger ledger, Lines lines, DeadLetters deadLetters, Reads reads) {
        this.ledger = ledger;
        this.lines = lines;
        this.deadLetters = deadLetters;
        this.reads = reads;
    }

    void entryDue(Queue queue, Entry entry) {
        switch (entry.state()) {
            case LEASED -> ledger.giveBack(queue, entry, entry.failures() + 1);
            case DELAYED -> ledger.giveBack(queue, entry, entry.failures());
            case READY -> expire(queue, entry);
            case TAKEN, SET_ASIDE ->
                throw new IllegalStateException("an entry that is " + entry.state() + " has no deadline");
        }
    }

    void pageDue(Page page) {
        duePages.add(page);
    }

    boolean hasWork() {
        return !reading && !duePages.isEmpty() && !deadLetters.isBehind();
    }

    /** A mass expiry goes a few pages at a time, and no faster than its dead letters leave. */
    void work() {
        for (int i = 0; i < PAGES_A_TURN && hasWork(); i++) {
            Page page = duePages.iterator().next();
            if (page.isOnDiskOnly()) {
                reading = true;
                reads.page(page, () -> reading = false);
            } else {
                duePages.remove(page);
                page.expired().forEach(entry -> expire(page.queue(), entry));
            }
        }
    }

    private void expire(Queue queue, Entry entry) {
        deadLetters.add(queue, entry, Death.Reason.EXPIRED);
        lines.stir(queue);
    }
}
