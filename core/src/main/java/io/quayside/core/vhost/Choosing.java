package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.Entry;
import org.jspecify.annotations.Nullable;

/** Decides whether the next message is for a consumer: by its selector, what it has declined, and whose group it is. */
record Choosing(Selection selection, MessageReader reader) {
    /** @param claim the consumer's hold on the message's group, if that takes one */
    record Choice(boolean isTaken, Affinity.@Nullable Claim claim) {
        static final Choice TAKE = new Choice(true, null);
        static final Choice PASS = new Choice(false, null);
    }

    /** If it is not to be taken, the consumer's cursor has been moved past it. */
    Choice takeOrPass(Subscription subscription, Entry entry, Message message) {
        if (!selection.selects(subscription.consumer.selector(), message, entry.failures())) {
            requireNonNull(subscription.cursor).pass(entry);
            return Choice.PASS;
        }
        Choice choice = entry.isDeclinedBy(subscription.identity) ? Choice.PASS : byGroup(subscription, entry, message);
        if (!choice.isTaken()) {
            subscription.line.cursors().passAlone(subscription, entry);
        }
        return choice;
    }

    /** An entry that has a group in its queue goes by the queue's own rule for groups. */
    private Choice byGroup(Subscription subscription, Entry entry, Message message) {
        Line line = subscription.line;
        boolean applies = subscription.consumer.keepsGroups() && !entry.hasGroup();
        String group = applies ? reader.group(message) : null;
        if (group == null) {
            return Choice.TAKE;
        }
        Affinity.Claim claim = line.affinity().claim(group, subscription);
        if (line.queue.isHeldBack(claim.group, entry)) {
            return Choice.PASS;
        } else if (claim.owner == subscription || line.queue.rules().singleActiveConsumer()) {
            return new Choice(true, claim);
        } else if (entry.isDeclinedBy(claim.owner.identity)) {
            return Choice.TAKE;
        }
        claim.passedOver(entry);
        return Choice.PASS;
    }
}
