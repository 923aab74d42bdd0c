package io.quayside.core.vhost;

import java.util.ArrayList;
import java.util.List;

/** Takes results to their clients: none before its facts are durable, and one batch a client each turn. */
final class Courier {
    private final List<Outbox> waiting = new ArrayList<>();
    private final List<Mailbox> filled = new ArrayList<>();
    private long committed;

    boolean isCommitted(long position) {
        return position <= committed;
    }

    void committed(long position) {
        committed = position;
        waiting.removeIf(outbox -> outbox.release(position));
    }

    void watch(Outbox outbox) {
        waiting.add(outbox);
    }

    void collect(Mailbox mailbox) {
        filled.add(mailbox);
    }

    void handOver() {
        filled.forEach(Mailbox::handOver);
        filled.clear();
    }
}
