package io.quayside.core.vhost;

import java.util.ArrayDeque;
import java.util.Deque;

/** Holds one session's results, in order, until the journal has committed what each rests on. */
final class Outbox {
    private final Mailbox mailbox;
    private final Deque<Waiting> waiting = new ArrayDeque<>(2);

    private record Waiting(long position, long deliveredBytes, Runnable result) {}

    Outbox(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    void add(long position, long deliveredBytes, Runnable result) {
        addUnfenced(mailbox.courier.fence(position), deliveredBytes, result);
    }

    /** For what the client is not told. */
    void addUnfenced(long position, long deliveredBytes, Runnable result) {
        if (waiting.isEmpty()) {
            if (mailbox.courier.isCommitted(position)) {
                mailbox.add(result, deliveredBytes);
                return;
            }
            mailbox.courier.watch(this);
        }
        waiting.add(new Waiting(position, deliveredBytes, result));
    }

    /** Returns whether nothing is left waiting. */
    boolean release(long committed) {
        while (!waiting.isEmpty() && waiting.element().position() <= committed) {
            Waiting next = waiting.remove();
            mailbox.add(next.result(), next.deliveredBytes());
        }
        return waiting.isEmpty();
    }
}
