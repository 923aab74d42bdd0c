package io.quayside.core.dispatch;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.Delivery.History;
import io.quayside.core.api.Receipt;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.state.TopologyState;
import io.quayside.core.time.Timers;

/** Builds the {@link Delivery} that a protocol gets for an entry. */
public record DeliveryFactory(TopologyState topology) {
    public Delivery of(Queue queue, Entry entry, Message message, History history) {
        return new Delivery(
                new Receipt(queue.id(), entry.id(), entry.token()),
                message.deliveredFrom(queue.name()).annotated(entry.returns().annotations()),
                history,
                entry.failures(),
                queue.definition().isQuorum()
                        ? entry.failures() + entry.returns().uncounted()
                        : 0,
                entry.firstLeasedAt(),
                entry.expiresAt(),
                topology.dialect(queue, message));
    }

    public Delivery of(Queue stream, RetainedMessage retained, Receipt receipt, int failures) {
        Message message = retained.withOffset().deliveredFrom(stream.name());
        return new Delivery(
                receipt,
                message,
                failures == 0 ? History.FIRST : History.DELIVERED_BEFORE,
                failures,
                0,
                0,
                Timers.NEVER,
                topology.dialect(stream, message));
    }

    /** Must be called before the entry is taken, which marks it as delivered. */
    public static History history(Queue queue, Entry entry) {
        if (entry.id() <= queue.untrackedDelivery().uncertainUpTo()) {
            return History.UNCERTAIN;
        }
        return entry.wasDelivered() ? History.DELIVERED_BEFORE : History.FIRST;
    }
}
