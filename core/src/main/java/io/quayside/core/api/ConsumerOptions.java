package io.quayside.core.api;

import io.quayside.core.selector.Selector;
import io.quayside.core.topology.QueueRules;
import org.jspecify.annotations.Nullable;

/**
 * How a consumer wants to be served.
 *
 * @param prefetch the most leases that the consumer holds at once, or 0 for no limit
 * @param credit the most deliveries that it gets in total, until a {@link Request.SetCredit} raises that
 * @param priority it gets messages only while no consumer with a higher priority has room
 * @param timeoutMillis how long it may hold a lease, if that is less than its queue allows
 * @param stickyGroups it gets either all messages of a group or none
 * @param stream null for a consumer that may not know of streams. It reads one as {@link StreamOptions#DEFAULT} says
 * @param rereadsReturned it gets a stream's message again after giving it back, as it would a queue's
 */
public record ConsumerOptions(
        boolean autoSettle,
        boolean exclusive,
        int prefetch,
        long credit,
        long priority,
        long timeoutMillis,
        @Nullable Selector selector,
        boolean stickyGroups,
        @Nullable StreamOptions stream,
        boolean rereadsReturned) {
    public ConsumerOptions(
            boolean autoSettle,
            boolean exclusive,
            int prefetch,
            long credit,
            long priority,
            long timeoutMillis,
            @Nullable Selector selector,
            boolean stickyGroups) {
        this(autoSettle, exclusive, prefetch, credit, priority, timeoutMillis, selector, stickyGroups, null, false);
    }

    public ConsumerOptions withStream(@Nullable StreamOptions other) {
        return new ConsumerOptions(
                autoSettle,
                exclusive,
                prefetch,
                credit,
                priority,
                timeoutMillis,
                selector,
                stickyGroups,
                other,
                rereadsReturned);
    }

    public static ConsumerOptions plain(boolean autoSettle, int prefetch) {
        return new ConsumerOptions(autoSettle, false, prefetch, Long.MAX_VALUE, 0, QueueRules.NO_LIMIT, null, false);
    }
}
