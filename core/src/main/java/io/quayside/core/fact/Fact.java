package io.quayside.core.fact;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.api.BranchId;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.RedeliveryBackoff;
import io.quayside.core.api.RedriveTask;
import io.quayside.core.message.Death;
import io.quayside.core.message.ReturnHistory;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.core.topology.VhostLabel;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A decision that the writer has made. Applying facts is the only way that stored state changes, live and in replay
 * alike. A fact holds the outcome and never the rule behind it, so stored data does not depend on a release's rules. A
 * checkpoint is a list of facts too.
 */
public sealed interface Fact {
    /** A fact about one entry. Facts about different entries may be applied in any order. */
    sealed interface OfEntry extends Fact {
        long queueId();

        long messageId();
    }

    /** See {@link StreamFact}. */
    non-sealed interface OfStream extends Fact {}

    /** If an exchange of the same name exists, the new exchange inherits its bindings and subscriptions. */
    record ExchangeDeclared(ExchangeDefinition definition) implements Fact {}

    record ExchangeDeleted(String name) implements Fact {}

    record Bound(Binding binding) implements Fact {}

    record Unbound(Binding binding) implements Fact {}

    record PolicySet(Policy policy) implements Fact {}

    record PolicyCleared(Policy.Id id) implements Fact {}

    record DefaultQueueTypeSet(String type) implements Fact {}

    record LabelSet(VhostLabel label) implements Fact {}

    record MetadataSet(Resource resource, ResourceMetadata metadata) implements Fact {}

    /** Replaces any subscription that the queue had to that exchange. */
    record Subscribed(TopicSubscription subscription) implements Fact {}

    record Unsubscribed(String exchange, String queue) implements Fact {}

    /** @param key a digest of the id by which the client identifies the request */
    record DeduplicationRecorded(Resource owner, UUID key, long until, DeduplicationRecord record) implements Fact {
        public DeduplicationRecorded ownedBy(Resource successor) {
            return new DeduplicationRecorded(successor, key, until, record);
        }
    }

    /**
     * A queue or an exchange that deduplicates by header has taken a message.
     *
     * @param key a digest of the header's value
     * @param accepted its sequence is the message's id in a queue, and counts the remembered ids at an exchange
     */
    record HeaderIdRecorded(Resource owner, UUID key, long until, AcceptedMessage accepted) implements Fact {}

    /**
     * The outcome of a producer's sends with these sequence numbers, in case the producer repeats them.
     *
     * @param oldestUnanswered the sends before this one can be forgotten
     */
    record SendsRecorded(UUID producer, long first, long last, PublishOutcome outcome, long oldestUnanswered, long at)
            implements Fact {}

    /** A new redrive task, or the progress of the queue's latest task. */
    record RedriveRecorded(long queueId, RedriveTask task) implements Fact {}

    /** A new queue, or a new definition for the queue with this id. The new definition may have another name. */
    record QueueDeclared(long queueId, QueueDefinition definition, long createdAt, long modifiedAt) implements Fact {}

    record QueueDeleted(long queueId) implements Fact {}

    record QueuePaused(long queueId, boolean paused) implements Fact {}

    /**
     * The queue is deleted as far as clients can tell. It lasts under its id until these messages have left it as dead
     * letters.
     */
    record QueueRetired(long queueId, List<Long> deadLetterIds) implements Fact {}

    /**
     * All messages leave except {@code spared}. Those are listed because a replay cannot know what sessions held.
     *
     * @param sparesLeased the messages that are leased until a deadline stay too
     */
    record Purged(long queueId, List<Long> spared, boolean sparesLeased) implements Fact {}

    /** @param journaled the message's bytes are in the journal, so that it outlives a restart */
    record Enqueued(long messageId, int fingerprint, int size, int bodyBytes, boolean journaled, List<Target> targets)
            implements Fact {}

    /**
     * One queue's part in an enqueue.
     *
     * @param expiry see {@link Expiry}. In a stream, the time at which a message that is not delayed is appended
     * @param visibleAt 0 unless the message is delayed
     * @param group a digest of the group's name, or 0
     */
    record Target(long queueId, int lane, long expiry, long visibleAt, long group) {}

    /** The entry is hidden until a deadline. A session's lease ends with the server, and so needs no fact. */
    record Leased(long queueId, long messageId, long token, long until, long firstLeasedAt) implements OfEntry {}

    record Requeued(long queueId, long messageId, int failures) implements OfEntry {}

    /**
     * The entry is requeued and hidden until a time. That is not a lease, so no failure is counted when the time comes.
     */
    record Postponed(long queueId, long messageId, long until) implements OfEntry {}

    /**
     * The rest of a sticky group waits while this entry stays hidden, because it has been requeued with a delay or is in a branch.
     *
     * @param group a digest of the group's name
     */
    record GroupHeldBack(long queueId, long messageId, UUID group) implements OfEntry {}

    /** Replaces the entry's earlier history. */
    record ReturnRecorded(long queueId, long messageId, ReturnHistory history) implements OfEntry {}

    record Settled(long queueId, long messageId) implements OfEntry {}

    /** The entry is to be dead-lettered, as soon as its body is in memory. */
    record Rejected(long queueId, long messageId, Death.Reason reason) implements OfEntry {}

    /** @param branch the number by which other facts name the branch, until it ends */
    record BranchPrepared(long branch, BranchId id, String user, long preparedAt, RedeliveryBackoff backoff)
            implements Fact {}

    /** The entry waits for a prepared branch to end. */
    sealed interface OfBranch extends OfEntry {
        long branch();
    }

    /** @param deduplication null unless a FIFO queue must check at the commit that the message is no duplicate */
    record SendPrepared(
            long queueId,
            long messageId,
            long branch,
            @Nullable PendingDeduplication deduplication) implements OfBranch {}

    record PendingDeduplication(UUID key, UUID messageUuid) {}

    /** @param stickyGroup a digest of the name of the message's sticky group, if it is in one */
    record ReceivePrepared(
            long queueId,
            long messageId,
            long branch,
            @Nullable UUID stickyGroup) implements OfBranch {}

    /** A prepared send becomes ready, or delayed if it was sent with a delay. */
    record SendCommitted(long queueId, long messageId) implements OfEntry {}

    /** An operator has decided the branch. Earlier facts have dealt with its entries. */
    record BranchDecided(long branch, boolean committed) implements Fact {}

    record BranchEnded(long branch) implements Fact {}

    /**
     * Says whether a queue's messages may be delivered without a fact for each delivery.
     *
     * @param uncertainUpTo the last message that may have been delivered in that way before a crash
     */
    record UntrackedDelivery(long queueId, boolean enabled, long uncertainUpTo) implements Fact {}

    /** In a checkpoint: the last ids given out. */
    record LastIds(long messageId, long queueId, long pageId) implements Fact {}

    /** In a checkpoint: a stored page, with the number and the bytes of its entries that outlive a restart. */
    record PageKept(
            long queueId,
            int lane,
            long pageId,
            long firstId,
            long lastId,
            int count,
            long bodyBytes,
            long storedBytes,
            long earliestExpiry,
            long earliestRetained,
            boolean hasGroups)
            implements Fact {}

    /**
     * In a checkpoint: a stored page of entries that had been objects.
     *
     * @param summary for hidden entries, its earliest expiry is when the first of them becomes visible
     * @param idSteps the differences between consecutive entries' ids, as varints, or empty
     */
    @SuppressWarnings("ArrayRecordComponent") // It is only stored.
    record HeldPageKept(PageKept summary, Kind kind, long latestHiddenUntil, byte[] idSteps) implements Fact {
        public enum Kind {
            READY,
            LEASED,
            DELAYED
        }
    }

    /** In a checkpoint: a stored page of deduplication ids, all of which have expired after {@code until}. */
    record DeduplicationPageKept(long pageId, long until) implements Fact {}

    /** In a checkpoint: a stored page of one queue's or exchange's {@link HeaderIdRecorded}. */
    record HeaderIdPageKept(Resource owner, DeduplicationPageKept page) implements Fact {}

    /** The number that identifies a queue or a topic in pages of deduplication ids. */
    record DeduplicationScopeSet(Resource owner, long scope) implements Fact {}

    /** In a checkpoint: an entry that is in no page. It is hidden until {@code hiddenUntil}, unless that is 0. */
    record EntryKept(
            long queueId,
            long messageId,
            int lane,
            int size,
            int bodyBytes,
            int fingerprint,
            long group,
            long expiry,
            long hiddenUntil,
            boolean delivered,
            int failures,
            long token,
            long firstLeasedAt,
            ReturnHistory returns)
            implements Fact {}
}
