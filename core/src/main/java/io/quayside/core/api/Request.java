package io.quayside.core.api;

import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.core.report.ChannelMode;
import io.quayside.core.report.ConnectionReport;
import io.quayside.core.report.DrainObstacle;
import io.quayside.core.report.ExchangeReport;
import io.quayside.core.report.QueueReport;
import io.quayside.core.report.RouteStep;
import io.quayside.core.report.VhostReport;
import io.quayside.core.selector.Selector;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.StreamOffset;
import io.quayside.core.topology.TopicConsumerSettings;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.core.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Something that a session asks of a vhost. Each request has one row in the engine's {@code RequestHandlers}, which gives
 * its permission, its size and its handler.
 *
 * @param <R> the answer
 */
@SuppressWarnings("UnusedTypeParameter") // It ties each request to the type of its reply.
public sealed interface Request<R> {
    /** In place of a duration: use the queue's own setting. */
    long QUEUE_DEFAULT = -1;

    /** The answer of a request that has no result. */
    enum Done {
        DONE
    }

    // Publishing

    record Publish(Message message, PublishOptions options) implements Request<PublishResult> {
        public Publish(Message message) {
            this(message, PublishOptions.DEFAULT);
        }
    }

    /** A plain {@link Publish}, whose answer says what each queue did. */
    record PublishAndReport(Message message) implements Request<PublishReport> {}

    /** Says that the producer named in earlier {@link SendId}s will repeat no more sends. */
    record ForgetProducer(UUID producer) implements Request<Done> {}

    // Consuming

    /** A request that starts a consumer. The consumer's leases last as long as the session. */
    sealed interface StartsConsumer extends Request<QueueDefinition> {
        String tag();

        DeliveryListener listener();

        StartsConsumer withListener(DeliveryListener other);
    }

    /** @param tag the consumer's name within the session */
    record Consume(String queue, String tag, ConsumerOptions options, DeliveryListener listener)
            implements StartsConsumer {
        @Override
        public Consume withListener(DeliveryListener other) {
            return new Consume(queue, tag, options, other);
        }
    }

    /**
     * Creates a queue for direct replies and consumes from it. The queue is deleted with the consumer.
     *
     * @param queue a name that starts with {@link QueueDefinition#REPLY_TO} and that nobody can guess
     * @param credit see {@link ConsumerOptions}
     */
    record ConsumeReplies(String queue, String tag, long credit, DeliveryListener listener) implements StartsConsumer {
        @Override
        public ConsumeReplies withListener(DeliveryListener other) {
            return new ConsumeReplies(queue, tag, credit, other);
        }
    }

    /** Creates or resumes the queue of a topic consumer, binds it as its {@link TopicConsumerSettings} say, and consumes. */
    record ConsumeTopic(QueueDefinition queue, Consume consume) implements StartsConsumer {
        public Binding binding() {
            return TopicConsumerSettings.of(queue).orElseThrow().bindingTo(queue.name());
        }

        @Override
        public String tag() {
            return consume.tag();
        }

        @Override
        public DeliveryListener listener() {
            return consume.listener();
        }

        @Override
        public ConsumeTopic withListener(DeliveryListener other) {
            return new ConsumeTopic(queue, consume.withListener(other));
        }
    }

    /** Stops a consumer. The session keeps the consumer's leases. */
    record CancelConsumer(String tag) implements Request<Done> {}

    /**
     * Sets how many deliveries a consumer may get, counted from its start.
     *
     * @param drain withdraws the credit that the queue cannot use now. The answer then follows the last delivery
     */
    record SetCredit(String tag, long total, boolean drain) implements Request<Done> {}

    /** Limits the leases of all the session's consumers together. 0 is no limit. */
    record SetSharedPrefetch(int prefetch) implements Request<Done> {}

    /** @param remaining how many messages are still ready */
    record Fetched(List<Delivery> deliveries, long remaining) {}

    /** Leases one message for as long as the session lasts, if a message is ready. */
    record Get(String queue, boolean autoSettle) implements Request<Fetched> {}

    /**
     * Leases messages until a deadline, and waits for the first message if none is ready.
     *
     * @param maxBytes the first message is returned even if it is larger
     * @param attemptId identifies a repeat of this request on a FIFO queue, or is empty
     */
    record Receive(String queue, int maxMessages, int maxBytes, long waitMillis, long leaseMillis, String attemptId)
            implements Request<Fetched> {}

    // Leases

    /** Ends leases that this session holds. */
    record Settle(List<Receipt> receipts, LeaseOutcome outcome) implements Request<Done> {}

    /** Ends a lease that this session holds, and leaves the message in its queue. */
    record Requeue(Receipt receipt, RequeueOptions options) implements Request<Done> {}

    /** Adds values to a message that this session has leased. They stay with it, even if it becomes a dead letter. */
    record Annotate(Receipt receipt, Map<String, Value> annotations) implements Request<Done> {}

    /** Moves a lease to this session from another session of the same connection. */
    record TransferLease(long fromSession, Receipt receipt) implements Request<Done> {}

    /**
     * Deletes a message that {@link Receive} leased, unless another consumer holds it now. A FIFO queue refuses once the
     * lease's deadline has passed.
     */
    record DeleteMessage(String queue, Receipt receipt) implements Request<Done> {}

    /**
     * Moves the deadline of a lease that {@link Receive} took.
     *
     * @param maxTotalMillis the request is refused if the lease would last longer than this, counted from the receive
     */
    record ChangeLease(String queue, Receipt receipt, long leaseMillis, long maxTotalMillis) implements Request<Done> {}

    // Transactions

    /** Publishes the session's transactional messages and ends these leases, atomically. */
    record Commit(List<Settle> settlements) implements Request<Done> {}

    /** Discards the session's transactional messages. */
    record Rollback() implements Request<Done> {}

    // Branches of distributed transactions

    /**
     * Until {@link EndBranch}, the session's transactional messages and its leases are work of this branch.
     *
     * @param joins the branch exists already, and keeps its own timeout and back-off
     * @param timeoutMillis the branch is rolled back unless it is prepared within this time
     */
    record StartBranch(BranchId id, boolean joins, long timeoutMillis, RedeliveryBackoff backoff)
            implements Request<BranchResult> {}

    /**
     * Hands the session's work to its branch. Until the prepare, the branch lasts only as long as the connection.
     *
     * @param failure why the branch must roll back, or null
     */
    record EndBranch(@Nullable String failure) implements Request<BranchResult> {}

    /** Stores the branch, with its messages hidden and its leases held, so that a later commit cannot fail. */
    record PrepareBranch(BranchId id) implements Request<BranchResult> {}

    record CommitBranch(BranchId id, boolean onePhase) implements Request<BranchResult> {}

    record RollBackBranch(BranchId id) implements Request<BranchResult> {}

    /** An operator's decision on a prepared branch, which its transaction manager is later told of. */
    record DecideBranch(BranchId id, boolean commits) implements Request<BranchResult> {}

    /** Drops the record of a {@link DecideBranch}. */
    record ForgetBranch(BranchId id) implements Request<BranchResult> {}

    /** Lists the prepared branches that the user may end, in the order of their ids. */
    record ListBranches(@Nullable BranchId after, int limit) implements Request<List<BranchStatus>> {}

    // Queues

    record DeclareQueue(QueueDefinition definition) implements Request<QueueStatus> {}

    /** Creates a queue under a name that the protocol module generated. That name may have the reserved prefix. */
    record DeclareServerNamedQueue(QueueDefinition definition) implements Request<QueueStatus> {}

    record InspectQueue(String name) implements Request<QueueStatus> {}

    /**
     * Removes the messages that are not leased, and answers with their number.
     *
     * @param includesTimedLeases also removes the messages that {@link Receive} has leased
     */
    record PurgeQueue(String queue, boolean includesTimedLeases) implements Request<Long> {}

    /** A paused queue takes messages, and delivers none. */
    record PauseQueue(String queue, boolean paused) implements Request<Done> {}

    /** Answers with the queue's last status, or with nothing if there was no such queue. */
    record DeleteQueue(String name, boolean ifUnused, boolean ifEmpty) implements Request<Optional<QueueStatus>> {}

    // Exchanges and bindings

    record DeclareExchange(ExchangeDefinition definition) implements Request<Done> {}

    record InspectExchange(String name) implements Request<Done> {}

    record DeleteExchange(String name, boolean ifUnused) implements Request<Done> {}

    record Bind(Binding binding) implements Request<Done> {}

    record Unbind(Binding binding) implements Request<Done> {}

    /** Lists the bindings that have these ends and this key, which differ only in their arguments. */
    record FindBindings(String exchange, Resource destination, String key) implements Request<List<Binding>> {}

    // Queues and exchanges that are created when a client first names them

    /** Creates a durable queue, or an exchange whose type is not yet decided, unless the name exists. */
    record EnsureExists(Resource resource) implements Request<Done> {}

    /** Creates an exclusive queue, or an exchange, that is deleted with the session. The name may be a reserved one. */
    record CreateTemporary(Resource resource) implements Request<Done> {}

    // Changes that go together with a change of metadata

    /** Answers false, and does nothing, if the resource's metadata is no longer what {@link #change} starts from. */
    sealed interface UpdatesMetadata extends Request<Boolean> {
        Resource resource();

        MetadataChange change();
    }

    record CreateQueue(QueueDefinition definition, MetadataChange change) implements UpdatesMetadata {
        @Override
        public Resource resource() {
            return definition.resource();
        }
    }

    /** Changes some of a queue's settings. A setting whose value is {@link Value.Null} is removed. */
    record ConfigureQueue(String queue, Map<String, Value> settings, MetadataChange change) implements UpdatesMetadata {
        @Override
        public Resource resource() {
            return Resource.queue(queue);
        }
    }

    /** Creates an exchange whose type is not yet decided, unless the name exists. */
    record CreateTopic(String name, MetadataChange change) implements UpdatesMetadata {
        @Override
        public Resource resource() {
            return Resource.exchange(name);
        }
    }

    record UpdateMetadata(Resource resource, MetadataChange change) implements UpdatesMetadata {}

    // Topic subscriptions

    /** Answers false, and does nothing, unless {@code from} is the subscription that the queue has now. */
    record Subscribe(@Nullable TopicSubscription from, TopicSubscription to) implements Request<Boolean> {}

    record Unsubscribe(TopicSubscription subscription) implements Request<Done> {}

    record FindSubscription(String exchange, String queue) implements Request<Optional<TopicSubscription>> {}

    record FindRoute(String exchange, UUID id) implements Request<Optional<ExchangeRoute>> {}

    record RouteCounts(long confirmed, long pending) {}

    record CountRoutes(String exchange) implements Request<RouteCounts> {}

    /** Lists routes in the order of their exchanges' names, and then of their ids. */
    record ListRoutes(String exchange, @Nullable UUID after, boolean andLaterExchanges, int limit)
            implements Request<List<ExchangeRoute>> {}

    /** Lists the subscriptions of all exchanges that deliver to an HTTP endpoint. */
    record ListEndpoints() implements Request<List<TopicSubscription>> {}

    // Dead-letter queues

    /** Lists the queues whose dead letters go to {@code queue}. */
    record ListDeadLetterSources(String queue) implements Request<List<String>> {}

    /** See {@link RedriveTask}. */
    record StartRedrive(String queue, String destination, int perSecond) implements Request<RedriveTask> {}

    /** Answers with nothing if that task was not running. */
    record CancelRedrive(String queue, UUID id) implements Request<Optional<RedriveTask>> {}

    /** Lists the queue's last ten tasks, the latest first. */
    record ListRedrives(String queue) implements Request<List<RedriveTask>> {}

    // Messages that an operator has chosen. Each answer has one outcome for each handle

    record DeleteChosen(String queue, List<MessageHandle> handles) implements Request<List<RemovalOutcome>> {}

    /**
     * Each message leaves its queue and enters the destination as a new message, atomically.
     *
     * @param destination empty to send each dead letter back to the queue that it died in
     * @param replacement goes to the destination in place of the chosen message, if it is not null
     */
    record MoveChosen(
            String queue,
            List<MessageHandle> handles,
            String destination,
            @Nullable Message replacement) implements Request<List<RemovalOutcome>> {}

    // Streams

    /** Answers with the offset of the first message that a reader would get from there. */
    record FindOffset(String stream, StreamOffset start) implements Request<Long> {}

    /**
     * Moves a queue that reads a stream. Its ready and delayed messages are removed first, and the answer is their number.
     */
    record SeekPosition(String queue, StreamOffset to) implements Request<Long> {}

    record StartReplay(ReplayOrder order) implements Request<ReplayTask> {}

    /**
     * A {@link Subscribe} that also starts the subscription's replay, so that no new message overtakes the old ones. The
     * replay of an HTTP endpoint waits until the endpoint has confirmed.
     */
    record SubscribeAndReplay(Subscribe subscribe, long since, long until, String note) implements Request<Boolean> {
        public ReplayOrder order() {
            TopicSubscription to = subscribe.to();
            return new ReplayOrder(
                    Resource.exchange(to.exchange()),
                    to.queue(),
                    ReplayOrder.Scope.SUBSCRIPTION,
                    since,
                    until,
                    null,
                    0,
                    note);
        }
    }

    /** Answers with the time of the archive's oldest message, with the present if it is empty, or with nothing if there is no archive. */
    record FindArchiveStart(String exchange) implements Request<Optional<Long>> {}

    /** Answers with nothing if that replay was not running. */
    record CancelReplay(UUID id) implements Request<Optional<ReplayTask>> {}

    /** Lists the running replays and the last that have ended, the latest first. */
    record ListReplays() implements Request<List<ReplayTask>> {}

    // Policies and definitions

    record SetPolicy(Policy policy) implements Request<Done> {}

    record ClearPolicy(Policy.Id id) implements Request<Done> {}

    /** Answers with every mistake that keeps a topology from being imported, and changes nothing. */
    record CheckImport(Topology topology) implements Request<List<String>> {}

    /** Declares a topology that {@link CheckImport} has passed. Answers with the items that it left out, and why. */
    record ImportTopology(Topology topology) implements Request<List<String>> {}

    /** @param includesTemporary includes the queues and bindings that belong to one connection */
    record ExportTopology(boolean includesTemporary) implements Request<Topology> {}

    // Inspection

    /**
     * @param lane the priority under which {@code position} has these deliveries
     * @param atEnd true if no ready message follows {@code position}
     */
    record Browsed(List<Delivery> deliveries, int lane, BrowsePosition position, boolean atEnd) {}

    /** Shows ready messages without leasing them. An answer may be empty although more messages follow. */
    record Browse(String queue, @Nullable Selector selector, BrowsePosition from, int maxMessages)
            implements Request<Browsed> {}

    /** @param next null if no message follows */
    record BrowsedHeld(List<HeldMessage> messages, HeldMessage.@Nullable Position next) {}

    /** Like {@link Browse}, for the leased messages or else the delayed ones. */
    record BrowseHeld(
            String queue, boolean leased, @Nullable Selector selector, HeldMessage.Position from, int maxMessages)
            implements Request<BrowsedHeld> {}

    /** Answers with nothing if the message is no longer where it was listed. */
    record ShowMessage(String queue, MessageHandle handle) implements Request<Optional<Delivery>> {}

    record DiagnoseQueue(String queue) implements Request<List<DrainObstacle>> {}

    /** Shows one message, whether it is ready, delayed or leased. */
    record Peek(String queue, UUID messageId) implements Request<Optional<PeekedMessage>> {}

    /** Answers with the queue's alias, with its own name if it has no alias, or with nothing if there is no such queue. */
    record ShowAlias(String queue) implements Request<Optional<String>> {}

    record ReportVhost() implements Request<VhostReport> {}

    /**
     * @param only a queue's name, or null for all queues
     * @param withAges also finds when each queue's oldest message arrived, which may take a read from disk
     */
    record ReportQueues(@Nullable String only, boolean withAges) implements Request<List<QueueReport>> {}

    /** @param only an exchange's name, or null for all exchanges */
    record ReportExchanges(@Nullable String only) implements Request<List<ExchangeReport>> {}

    record ReportConnections() implements Request<List<ConnectionReport>> {}

    /** Says where a message would be routed, without publishing it. */
    record ExplainRoute(Message message) implements Request<List<RouteStep>> {}

    /** Turns the firehose on or off, until the server stops. */
    record SetTracing(boolean on) implements Request<Done> {}

    /** Publishes the events to the vhost's event exchange, unless it has an alarm. The answer is false if nothing is bound. */
    record PublishEvents(List<AuditEvent> events) implements Request<Boolean> {}

    /** @param lastMessageId the last message that was routed without the binding */
    record NewBinding(Binding binding, long lastMessageId) {}

    /** @param lastMessageId the last message so far */
    record NewBindings(List<NewBinding> bindings, long lastMessageId) {}

    /** Answers with the latest bindings since the last such request. They are noted only while {@link PeerQueues} exist. */
    record TakeNewBindings() implements Request<NewBindings> {}

    /**
     * Appends some of the messages in a {@linkplain PeerQueues#outboxOf stream's outbox} to the stream, and deletes the outbox
     * with the last. Answers true once the stream has no outbox.
     */
    record CloseOutbox(String stream) implements Request<Boolean> {}

    // Connections and sessions

    /**
     * Gives the connection a client id.
     *
     * @param sole refuses the id to other connections meanwhile
     * @param instance a secret that lets a reconnecting client replace its own lost connection, or empty
     */
    record SetClientId(String clientId, boolean sole, String instance) implements Request<Done> {}

    /** Says for whom one of the server's own connections acts, for the audit trail. */
    record SetActor(Actor actor) implements Request<Done> {}

    /** Lists the session as a channel in reports. */
    record DescribeChannel(ChannelMode mode) implements Request<Done> {}

    /** Is answered once the session's earlier requests are durable. */
    record Barrier() implements Request<Done> {}

    /** Checks that the user may use the vhost, and is answered once all that its directories have shown is durable. */
    record SyncDirectories() implements Request<Done> {}

    /** Ends the session. Its consumers stop, and its leases end as failed deliveries. */
    record CloseSession() implements Request<Done> {}

    /** Closes the connection with this name, or all connections of the user with this name. Answers with their number. */
    record CloseConnections(boolean byUser, String name, String reason) implements Request<Integer> {}

    /** Cancels the consumers whose users may no longer read their queues. */
    record CancelUnauthorizedConsumers() implements Request<Done> {}
}
