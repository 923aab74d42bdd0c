package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.queue.Cursor;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.selector.Selector;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The cursors of one queue's consumers. Those with the same selector share one, which outlasts them for a while: many
 * applications make a new consumer for each message, and each would otherwise search from the front.
 */
final class Cursors {
    private static final int IDLE_KEPT = 16;

    private final Queue queue;
    private final Map<Selector, Shared> bySelector = new HashMap<>();
    private final Set<Selector> idle = new LinkedHashSet<>();

    /** Those who pass over messages for reasons of their own. */
    private final Set<Subscription> apart = new LinkedHashSet<>();

    private static final class Shared {
        final Cursor cursor;
        int users;

        Shared(Cursor cursor) {
            this.cursor = cursor;
        }
    }

    Cursors(Queue queue) {
        this.queue = queue;
    }

    void enter(Subscription subscription) {
        Selector selector = subscription.consumer.selector();
        if (selector != null) {
            Shared shared = bySelector.computeIfAbsent(selector, first -> new Shared(new Cursor(queue)));
            shared.users++;
            idle.remove(selector);
            subscription.cursor = shared.cursor;
        }
    }

    /** Goes past an entry that is not for this consumer, though it may be for others with its selector. */
    void passAlone(Subscription subscription, Entry entry) {
        if (apart.contains(subscription)) {
            requireNonNull(subscription.cursor).pass(entry);
        } else {
            Cursor own = subscription.cursor == null ? new Cursor(queue) : subscription.cursor.fork();
            leave(subscription);
            apart.add(subscription);
            subscription.cursor = own;
        }
    }

    /** What was passed over as another consumer's may be free now. */
    void rewindThoseApart(long messageId) {
        apart.forEach(subscription -> requireNonNull(subscription.cursor).rewindTo(messageId));
    }

    void leave(Subscription subscription) {
        Cursor cursor = subscription.cursor;
        subscription.cursor = null;
        if (cursor == null) {
            return;
        } else if (apart.remove(subscription)) {
            cursor.close();
            return;
        }
        cursor.forget(subscription);
        Selector selector = requireNonNull(subscription.consumer.selector());
        if (--requireNonNull(bySelector.get(selector)).users == 0 && idle.add(selector) && idle.size() > IDLE_KEPT) {
            Selector oldest = idle.iterator().next();
            idle.remove(oldest);
            requireNonNull(bySelector.remove(oldest)).cursor.close();
        }
    }
}
