package io.quayside.core.dispatch;

import io.quayside.core.api.Delivery;
import io.quayside.core.queue.CachedBody;
import io.quayside.core.queue.Entry;

/** A queue's next entry, with everything that is needed to deliver it. */
record Offer(Entry entry, CachedBody body, Delivery.History history) {
    private static final long DELIVERY_OVERHEAD_BYTES = 128;

    /** What the delivery counts against its connection's window. */
    long bytes() {
        return bytes(entry.size());
    }

    static long bytes(int messageSize) {
        return messageSize + DELIVERY_OVERHEAD_BYTES;
    }
}
