package io.quayside.core.request;

import io.quayside.core.message.Message;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Topology;
import java.util.List;
import java.util.Optional;

/**
 * Something asked of a vhost within a session.
 *
 * @param <R> the answer
 */
@SuppressWarnings("UnusedTypeParameter") // It ties each request to the type of its reply.
public sealed interface Request<R> {
    /** Stands for "the queue's own setting" in place of a time. */
    long QUEUE_DEFAULT = -1;

    /** The answer that says no more than "done". */
    enum Done {
        DONE
    }

    /** @param remaining how many messages are still ready */
    record Fetched(List<Delivery> deliveries, long remaining) {}

    /** A request that takes messages out of a queue, or settles them there. */
    sealed interface Taking {
        String queue();
    }

    /** A request about what the session itself holds, which needs no permission. */
    sealed interface OfSession {}

    record DeclareExchange(ExchangeDefinition definition) implements Request<Done> {}

    record InspectExchange(String name) implements Request<Done> {}

    record DeleteExchange(String name, boolean ifUnused) implements Request<Done> {}

    record Bind(Binding binding) implements Request<Done> {}

    record Unbind(Binding binding) implements Request<Done> {}

    /** Declares from the door that the definition names as its maker. */
    record DeclareQueue(QueueDefinition definition) implements Request<QueueStatus> {}

    /** The same, under a name that the door has made up, and so may be a reserved one. */
    record DeclareServerNamedQueue(QueueDefinition definition) implements Request<QueueStatus> {}

    record InspectQueue(String name) implements Request<QueueStatus> {}

    /** The names, in order, of queues that are not exclusive. */
    record ListQueues(String prefix, String after, int limit) implements Request<List<String>> {}

    /** Answers with the queue as it was, or with nothing if there was none. */
    record DeleteQueue(String name, boolean ifUnused, boolean ifEmpty) implements Request<Optional<QueueStatus>> {}

    /** Removes all that is not leased, and answers how many that was. */
    record PurgeQueue(String queue) implements Request<Long>, Taking {}

    record SetPolicy(Policy policy) implements Request<Done> {}

    record ClearPolicy(Policy.Id id) implements Request<Done> {}

    /** Answers with every mistake that keeps a topology from being imported, and changes nothing. */
    record CheckImport(Topology topology) implements Request<List<String>> {}

    /** Declares a topology that has been checked, in one batch. Answers with what it left out, and why. */
    record Import(Topology topology) implements Request<List<String>> {}

    /** Sends a message along its route. */
    record Publish(Message message, long delayMillis) implements Request<Placement> {}

    /** Routes a message now, for the session's next {@link Commit} to publish. It is answered then, or never. */
    record Stage(Publish publish) implements Request<Placement> {}

    /** Publishes all that is staged and ends these leases, or does none of it. */
    record Commit(List<Settle> settlements) implements Request<Done>, OfSession {}

    /** Forgets all that is staged. */
    record Rollback() implements Request<Done>, OfSession {}

    /**
     * Sends a message to the queue that its routing key names, which must exist.
     *
     * @param countedBytes its size as the queue's limit on sends counts it
     */
    record Send(Message message, long delayMillis, int countedBytes) implements Request<Done> {}

    /**
     * Starts a consumer, whose leases last as long as the session.
     *
     * @param tag its name within the session
     */
    record Consume(String queue, String tag, ConsumerTerms terms, Subscriber subscriber)
            implements Request<QueueDefinition>, Taking {}

    /**
     * Makes a queue for direct replies, which lasts as long as this consumer of it.
     *
     * @param queue a name that starts with {@link QueueDefinition#REPLY_TO} and that nobody can guess
     */
    record ConsumeReplies(String queue, String tag, Subscriber subscriber) implements Request<QueueDefinition> {}

    /** Stops a consumer. Its leases go on. */
    record Cancel(String tag) implements Request<Done>, OfSession {}

    /**
     * Sets how many deliveries a consumer gets in all. With {@code drain}, credit that the queue cannot use now is
     * withdrawn, and the answer comes after the last delivery.
     */
    record Credit(String tag, long total, boolean drain) implements Request<Done>, OfSession {}

    /** Limits the leases of all the session's consumers together; 0 is no limit. */
    record SharePrefetch(int prefetch) implements Request<Done>, OfSession {}

    /** Takes one message, if one is ready, for as long as the session lasts. */
    record Get(String queue, boolean autoSettle) implements Request<Fetched>, Taking {}

    /** Ends leases that this session holds. */
    record Settle(List<Receipt> receipts, Outcome outcome) implements Request<Done>, OfSession {}

    /** Leases messages until a deadline, waiting for the first if need be. The first may pass {@code maxBytes}. */
    record Receive(String queue, int maxMessages, int maxBytes, long waitMillis, long leaseMillis)
            implements Request<Fetched>, Taking {}

    /** Settles what {@link Receive} leased, even after the deadline, unless it has been leased again. */
    record Delete(String queue, Receipt receipt) implements Request<Done>, Taking {}

    /** Moves the deadline of what {@link Receive} leased. */
    record Extend(String queue, Receipt receipt, long leaseMillis) implements Request<Done>, Taking {}

    /** Is answered after all that the session asked before, once that is durable. */
    record Barrier() implements Request<Done>, OfSession {}

    /** Ends the session: its consumers stop, and its leases fail. */
    record Close() implements Request<Done>, OfSession {}
}
