package io.quayside.core.dispatch;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.Receipt;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.GroupAffinity;
import io.quayside.core.session.Lease;
import io.quayside.core.session.QueueConsumer;
import io.quayside.core.session.QueueConsumer.LeaseType;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.time.Timers;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Leases an offered message to a consumer, by the consumer's type of lease. */
record LeaseIssuer(
        FactRecorder recorder,
        DeliveryFactory deliveries,
        TrafficMonitor monitor,
        Timers timers,
        RandomGenerator random) {
    void take(QueueConsumer consumer, Offer offer) {
        consumer.queue.take(offer.entry(), Receipt.token(timers.now(), random.nextInt()), consumer);
    }

    Delivery lease(QueueConsumer consumer, Offer offer, long leaseMillis, GroupAffinity.@Nullable Claim claim) {
        Queue queue = consumer.queue;
        Entry entry = offer.entry();
        if (consumer.leaseType == LeaseType.UNTIL_DEADLINE) {
            recorder.lease(queue, entry, leaseMillis);
        }
        Delivery delivery = deliveries.of(queue, entry, offer.body().message(), offer.history());
        if (consumer.leaseType == LeaseType.SETTLED) {
            recorder.settle(queue, entry);
        } else if (consumer.leaseType == LeaseType.UNTIL_SESSION_ENDS) {
            consumer.session.addLease(delivery.receipt(), new Lease(consumer, timers.now(), claim, null), timers);
        }
        consumer.connection().unwritten.add(offer.bytes());
        monitor.delivered(consumer, delivery);
        return delivery;
    }
}
