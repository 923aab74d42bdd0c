package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.Entry;

/** Decides whether the next message is for a consumer: by its selector, what it has declined, and whose group it is. */
record Choosing(Selection selection, MessageReader reader) {
    /** If it is not, the consumer has gone past it. */
    boolean accepts(Subscription subscription, Entry entry, Message message) {
        if (!selection.selects(subscription.consumer.selector(), message, entry.failures())) {
            requireNonNull(subscription.cursor).pass(entry);
            return false;
        } else if (entry.isDeclinedBy(subscription.identity) || !claimsGroup(subscription, entry, message)) {
            subscription.line.cursors().passAlone(subscription, entry);
            return false;
        }
        return true;
    }

    /** A queue that has a rule of its own for an entry's group, FIFO's or fair queuing, goes by that. */
    private boolean claimsGroup(Subscription subscription, Entry entry, Message message) {
        String group = subscription.consumer.keepsGroups() && !entry.hasGroup() ? reader.group(message) : null;
        subscription.claim = null;
        if (group == null) {
            return true;
        }
        subscription.claim = subscription.line.affinity().claim(group, subscription);
        return subscription.claim != null;
    }
}
