package io.quayside.core.vhost;

import io.quayside.core.message.Message;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Delivery;
import io.quayside.core.request.Delivery.History;
import io.quayside.core.request.Receipt;

/** Describes an entry to a door. */
record Deliveries(Namespace names) {
    Delivery of(Queue queue, Entry entry, Message message, History history) {
        return new Delivery(
                new Receipt(queue.id(), entry.id(), entry.token()),
                message.leaving(queue.name()),
                history,
                entry.failures(),
                entry.firstLeasedAt(),
                entry.expiresAt(),
                names.dialect(queue, message));
    }

    /** To be asked before the entry is taken. */
    static History history(Queue queue, Entry entry) {
        if (entry.id() <= queue.exposure().uncertainUpTo()) {
            return History.UNCERTAIN;
        }
        return entry.wasDelivered() ? History.DELIVERED_BEFORE : History.FIRST;
    }
}
