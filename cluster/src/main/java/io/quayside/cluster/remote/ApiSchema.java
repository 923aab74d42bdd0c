package io.quayside.cluster.remote;

import io.quayside.core.api.BranchId;
import io.quayside.core.api.BranchResult;
import io.quayside.core.api.BranchStatus;
import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.HeldMessage;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.MessageHandle;
import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.PeekedMessage;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.PublishReport;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.RedeliveryBackoff;
import io.quayside.core.api.RedriveTask;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.RemovalOutcome;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.api.Request;
import io.quayside.core.api.RequeueOptions;
import io.quayside.core.api.SendId;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.report.ChannelMode;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.report.ConnectionReport;
import io.quayside.core.report.DepthRates;
import io.quayside.core.report.DrainObstacle;
import io.quayside.core.report.EventCounts;
import io.quayside.core.report.ExchangeReport;
import io.quayside.core.report.Figure;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.report.MessageSizes;
import io.quayside.core.report.PositionReport;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.ProtocolReport;
import io.quayside.core.report.QueueReport;
import io.quayside.core.report.RouteStep;
import io.quayside.core.report.StreamReport;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.report.VhostReport;
import io.quayside.core.rpc.WireSchema;
import io.quayside.core.selector.FieldCondition;
import io.quayside.core.selector.Selector;
import io.quayside.core.selector.SqlFilter;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.DelayedRetry;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.NamePattern;
import io.quayside.core.topology.OverflowMode;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.StreamOffset;
import io.quayside.core.topology.StreamRetention;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.core.topology.Topology;
import io.quayside.core.topology.VhostLabel;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The wire numbers of the core's requests, of their answers, and of every type that those contain. */
final class ApiSchema {
    /** Counts are sent in this order, so a new event goes at the end. An older node ignores its count. */
    private static final List<MessageEvent> EVENTS = List.of(
            MessageEvent.PUBLISH,
            MessageEvent.ROUTE,
            MessageEvent.UNROUTABLE,
            MessageEvent.DELIVER,
            MessageEvent.DELIVER_SETTLED,
            MessageEvent.GET,
            MessageEvent.GET_SETTLED,
            MessageEvent.REDELIVER,
            MessageEvent.ACKNOWLEDGE,
            MessageEvent.DEAD_LETTER,
            MessageEvent.RETURN,
            MessageEvent.CONFIRM,
            MessageEvent.GET_EMPTY);

    private ApiSchema() {}

    static WireSchema create() {
        return requests()
                .include(optionsAndAnswers())
                .include(operatorsWork())
                .include(branches())
                .include(streams())
                .include(messages())
                .include(topology())
                .include(reports())
                .include(adapters());
    }

    private static WireSchema requests() {
        return new WireSchema()
                .variant(Request.class, 1, Request.Publish.class, "1:message 2:options")
                .variant(Request.class, 2, Request.ForgetProducer.class, "1:producer")
                .variant(Request.class, 3, Request.Consume.class, "1:queue 2:tag 3:options 4:listener")
                .variant(Request.class, 4, Request.ConsumeReplies.class, "1:queue 2:tag 3:listener 4:credit")
                .variant(Request.class, 5, Request.ConsumeTopic.class, "1:queue 2:consume")
                .variant(Request.class, 6, Request.CancelConsumer.class, "1:tag")
                .variant(Request.class, 7, Request.SetCredit.class, "1:tag 2:total 3:drain")
                .variant(Request.class, 8, Request.SetSharedPrefetch.class, "1:prefetch")
                .variant(Request.class, 9, Request.Get.class, "1:queue 2:autoSettle")
                .variant(
                        Request.class,
                        10,
                        Request.Receive.class,
                        "1:queue 2:maxMessages 3:maxBytes 4:waitMillis 5:leaseMillis 6:attemptId")
                .variant(Request.class, 11, Request.Settle.class, "1:receipts 2:outcome")
                .variant(Request.class, 12, Request.Requeue.class, "1:receipt 2:options")
                .variant(Request.class, 13, Request.TransferLease.class, "1:fromSession 2:receipt")
                .variant(Request.class, 14, Request.DeleteMessage.class, "1:queue 2:receipt")
                .variant(
                        Request.class,
                        15,
                        Request.ChangeLease.class,
                        "1:queue 2:receipt 3:leaseMillis 4:maxTotalMillis")
                .variant(Request.class, 16, Request.Commit.class, "1:settlements")
                .variant(Request.class, 17, Request.Rollback.class, "")
                .variant(Request.class, 18, Request.DeclareQueue.class, "1:definition")
                .variant(Request.class, 19, Request.DeclareServerNamedQueue.class, "1:definition")
                .variant(Request.class, 20, Request.InspectQueue.class, "1:name")
                .variant(Request.class, 21, Request.PurgeQueue.class, "1:queue 2:includesTimedLeases")
                .variant(Request.class, 22, Request.DeleteQueue.class, "1:name 2:ifUnused 3:ifEmpty")
                .variant(Request.class, 23, Request.DeclareExchange.class, "1:definition")
                .variant(Request.class, 24, Request.InspectExchange.class, "1:name")
                .variant(Request.class, 25, Request.DeleteExchange.class, "1:name 2:ifUnused")
                .variant(Request.class, 26, Request.Bind.class, "1:binding")
                .variant(Request.class, 27, Request.Unbind.class, "1:binding")
                .variant(Request.class, 28, Request.EnsureExists.class, "1:resource")
                .variant(Request.class, 29, Request.CreateTemporary.class, "1:resource")
                .variant(Request.class, 30, Request.CreateQueue.class, "1:definition 2:change")
                .variant(Request.class, 31, Request.ConfigureQueue.class, "1:queue 2:settings 3:change")
                .variant(Request.class, 32, Request.CreateTopic.class, "1:name 2:change")
                .variant(Request.class, 33, Request.UpdateMetadata.class, "1:resource 2:change")
                .variant(Request.class, 34, Request.Subscribe.class, "1:from 2:to")
                .variant(Request.class, 35, Request.Unsubscribe.class, "1:subscription")
                .variant(Request.class, 36, Request.FindSubscription.class, "1:exchange 2:queue")
                .variant(Request.class, 37, Request.FindRoute.class, "1:exchange 2:id")
                .variant(Request.class, 38, Request.CountRoutes.class, "1:exchange")
                .variant(Request.class, 39, Request.ListRoutes.class, "1:exchange 2:after 3:andLaterExchanges 4:limit")
                .variant(Request.class, 40, Request.ListEndpoints.class, "")
                .variant(Request.class, 41, Request.ListDeadLetterSources.class, "1:queue")
                .variant(Request.class, 42, Request.StartRedrive.class, "1:queue 2:destination 3:perSecond")
                .variant(Request.class, 43, Request.CancelRedrive.class, "1:queue 2:id")
                .variant(Request.class, 44, Request.ListRedrives.class, "1:queue")
                .variant(Request.class, 45, Request.SetPolicy.class, "1:policy")
                .variant(Request.class, 46, Request.ClearPolicy.class, "1:id")
                .variant(Request.class, 47, Request.CheckImport.class, "1:topology")
                .variant(Request.class, 48, Request.ImportTopology.class, "1:topology")
                .variant(Request.class, 49, Request.ExportTopology.class, "1:includesTemporary")
                .variant(Request.class, 50, Request.Browse.class, "1:queue 2:selector 3:from 4:maxMessages")
                .variant(Request.class, 51, Request.Peek.class, "1:queue 2:messageId")
                .variant(Request.class, 52, Request.ShowAlias.class, "1:queue")
                .variant(Request.class, 53, Request.ReportVhost.class, "")
                .variant(Request.class, 54, Request.ReportQueues.class, "1:only 2:withAges")
                .variant(Request.class, 55, Request.ReportExchanges.class, "1:only")
                .variant(Request.class, 56, Request.ReportConnections.class, "")
                .variant(Request.class, 57, Request.ExplainRoute.class, "1:message")
                .variant(Request.class, 58, Request.SetTracing.class, "1:on")
                .variant(Request.class, 82, Request.PublishEvents.class, "1:events")
                .variant(Request.class, 83, Request.SetActor.class, "1:actor")
                .record(Actor.class, "1:user 2:host 3:protocol")
                .record(AuditAction.class, "1:key 2:details")
                .record(AuditEvent.class, "1:time 2:actor 3:action 4:error")
                .variant(Request.class, 59, Request.SetClientId.class, "1:clientId 2:sole 3:instance")
                .variant(Request.class, 60, Request.DescribeChannel.class, "1:mode")
                .variant(Request.class, 61, Request.Barrier.class, "")
                .variant(Request.class, 62, Request.SyncDirectories.class, "")
                .variant(Request.class, 63, Request.CloseSession.class, "")
                .variant(Request.class, 64, Request.CloseConnections.class, "1:byUser 2:name 3:reason")
                .variant(Request.class, 65, Request.CancelUnauthorizedConsumers.class, "")
                .variant(Request.class, 66, Request.StartBranch.class, "1:id 2:joins 3:timeoutMillis 4:backoff")
                .variant(Request.class, 67, Request.EndBranch.class, "1:failure")
                .variant(Request.class, 68, Request.PrepareBranch.class, "1:id")
                .variant(Request.class, 69, Request.CommitBranch.class, "1:id 2:onePhase")
                .variant(Request.class, 70, Request.RollBackBranch.class, "1:id")
                .variant(Request.class, 71, Request.DecideBranch.class, "1:id 2:commits")
                .variant(Request.class, 72, Request.ForgetBranch.class, "1:id")
                .variant(Request.class, 74, Request.TakeNewBindings.class, "")
                .record(Request.NewBindings.class, "1:bindings 2:lastMessageId")
                .record(Request.NewBinding.class, "1:binding 2:lastMessageId")
                .variant(Request.class, 75, Request.FindBindings.class, "1:exchange 2:destination 3:key")
                .variant(Request.class, 80, Request.Annotate.class, "1:receipt 2:annotations")
                .variant(Request.class, 81, Request.PauseQueue.class, "1:queue 2:paused")
                .variant(Request.class, 73, Request.ListBranches.class, "1:after 2:limit");
    }

    private static WireSchema optionsAndAnswers() {
        return new WireSchema()
                .record(
                        PublishOptions.class,
                        "1:target 2:whenFull 3:delayMillis 4:sendId 5:deduplication 6:transaction ")
                .record(PublishResult.class, "1:outcome 2:messageId 3:sequence 4:refusingQueue")
                .enumeration(Request.Done.class, "1:DONE")
                .record(
                        ConsumerOptions.class,
                        "1:autoSettle 2:exclusive 3:prefetch 4:credit 5:priority 6:timeoutMillis 7:selector"
                                + " 8:stickyGroups 9:stream 10:rereadsReturned")
                .record(Request.Fetched.class, "1:deliveries 2:remaining")
                .enumeration(LeaseOutcome.class, "1:ACCEPTED 2:RELEASED 3:FAILED 4:REJECTED 5:RETURNED 6:NACKED")
                .record(Receipt.class, "1:queueId 2:messageId 3:token")
                .record(RequeueOptions.class, "1:failed 2:undeliverableHere 3:delayMillis 4:maxDeliveries")
                .record(
                        QueueStatus.class,
                        "1:definition 2:ready 3:leased 4:delayed 5:consumers 6:createdAt 7:modifiedAt")
                .record(MetadataChange.class, "1:from 2:to")
                .record(Request.RouteCounts.class, "1:confirmed 2:pending")
                .record(
                        RedriveTask.class,
                        "1:id 2:destination 3:perSecond 4:startedAt 5:toMove 6:moved 7:status 8:fullQueue")
                .record(BrowsePosition.class, "1:lastIdByLane")
                .record(Request.Browsed.class, "1:deliveries 2:position 3:atEnd 4:lane")
                .variant(PublishOptions.Target.class, 1, PublishOptions.Target.Routed.class, "1:mandatory")
                .variant(
                        PublishOptions.Target.class,
                        2,
                        PublishOptions.Target.SingleQueue.class,
                        "1:name 2:earlierFailures")
                .variant(PublishOptions.Target.class, 3, PublishOptions.Target.Relayed.class, "1:onlyQueues")
                .variant(PublishOptions.Target.class, 4, PublishOptions.Target.ListedQueues.class, "1:names")
                .enumeration(PublishOptions.WhenFull.class, "1:SKIP_FULL_QUEUES 2:REFUSE 3:REFUSE_AND_DEAD_LETTER")
                .record(SendId.class, "1:producer 2:sequence 3:oldestUnanswered")
                .record(PublishOptions.Deduplication.class, "1:id 2:byGroup")
                .enumeration(PublishOptions.Transaction.class, "1:NONE 2:JOIN 3:JOIN_IF_ROUTABLE")
                .enumeration(PublishOutcome.class, "1:ACCEPTED 2:UNROUTABLE 3:QUEUE_FULL 4:DUPLICATE")
                .enumeration(
                        RedriveTask.Status.class,
                        "1:RUNNING 2:COMPLETED 3:CANCELLED 4:NO_DESTINATION 5:NO_ORIGIN 6:TOO_LARGE 7:DAMAGED")
                .record(PeekedMessage.class, "1:delivery 2:deliveries")
                .record(
                        Delivery.class,
                        "1:receipt 2:message 3:history 4:failures 5:firstLeasedAt 6:expiresAt 7:dialect 8:acquisitions")
                .enumeration(Delivery.History.class, "1:FIRST 2:DELIVERED_BEFORE 3:UNCERTAIN")
                .enumeration(
                        Refusal.Reason.class,
                        "1:NOT_FOUND 2:LOCKED 3:FORBIDDEN 4:IN_USE 5:CONFLICT 6:INVALID 7:TOO_LARGE 8:WRONG_RECEIPT"
                                + " 9:NOT_LEASED 10:LEASE_EXPIRED 11:LEASE_TOO_LONG 12:REDRIVE_RUNNING 13:DAMAGED"
                                + " 14:EXHAUSTED 15:LIMIT_REACHED 16:UNSUPPORTED");
    }

    private static WireSchema operatorsWork() {
        return new WireSchema()
                .variant(
                        Request.class, 90, Request.BrowseHeld.class, "1:queue 2:leased 3:selector 4:from 5:maxMessages")
                .variant(Request.class, 91, Request.ShowMessage.class, "1:queue 2:handle")
                .variant(Request.class, 92, Request.DiagnoseQueue.class, "1:queue")
                .variant(Request.class, 93, Request.DeleteChosen.class, "1:queue 2:handles")
                .variant(Request.class, 94, Request.MoveChosen.class, "1:queue 2:handles 3:destination 4:replacement")
                .variant(Request.class, 95, Request.PublishAndReport.class, "1:message")
                .record(Request.BrowsedHeld.class, "1:messages 2:next")
                .record(HeldMessage.class, "1:delivery 2:hold 3:until 4:holder")
                .record(HeldMessage.Holder.class, "1:connection 2:user 3:protocol 4:consumerTag 5:since")
                .record(HeldMessage.Position.class, "1:until 2:messageId")
                .enumeration(HeldMessage.Hold.class, "1:DELAY 2:TIMED_LEASE 3:SESSION 4:TRANSACTION")
                .record(MessageHandle.class, "1:queueId 2:messageId 3:fingerprint 4:hiddenUntil")
                .enumeration(
                        RemovalOutcome.class,
                        "1:DONE 2:GONE 3:LEASED 4:UNREADABLE 5:NO_ORIGIN 6:NO_DESTINATION 7:DESTINATION_FULL")
                .record(PublishReport.class, "1:taken 2:full 3:duplicate 4:isDelayedByExchange")
                .record(DrainObstacle.class, "1:kind 2:count 3:detail 4:example")
                .enumeration(
                        DrainObstacle.Kind.class,
                        "1:DAMAGED 2:PAUSED 3:ALARM 4:NO_CONSUMER 5:GROUPS_HELD 6:PREFETCH_FULL 7:NO_CREDIT 8:NOT_READING"
                                + " 9:NO_MEMORY 10:SELECTOR_MATCHES_NOTHING 11:MESSAGES_SKIPPED 12:STANDING_BY 13:DELAYED"
                                + " 14:UNACKNOWLEDGED 15:IN_PREPARED_BRANCH 16:DEAD_LETTERS_WAITING");
    }

    private static WireSchema streams() {
        return new WireSchema()
                .variant(Request.class, 120, Request.CloseOutbox.class, "1:stream")
                .variant(Request.class, 100, Request.FindOffset.class, "1:stream 2:start")
                .variant(Request.class, 101, Request.SeekPosition.class, "1:queue 2:to")
                .variant(Request.class, 102, Request.StartReplay.class, "1:order")
                .variant(Request.class, 103, Request.CancelReplay.class, "1:id")
                .variant(Request.class, 104, Request.ListReplays.class, "")
                .variant(Request.class, 110, Request.SubscribeAndReplay.class, "1:subscribe 2:since 3:until 4:note")
                .variant(Request.class, 111, Request.FindArchiveStart.class, "1:exchange")
                .variant(
                        PublishOptions.Target.class,
                        5,
                        PublishOptions.Target.StreamCopy.class,
                        "1:name 2:offset 3:appendedAt")
                .record(StreamOptions.class, "1:start 2:filterValues 3:matchesUnfiltered 4:conditions 5:sqlFilter")
                .record(FieldCondition.class, "1:field 2:test 3:operand")
                .enumeration(FieldCondition.Test.class, "1:EQUALS 2:STARTS_WITH 3:ENDS_WITH")
                .record(StreamOffset.class, "1:kind 2:value")
                .enumeration(StreamOffset.Kind.class, "1:NEXT 2:LAST 3:OFFSET 4:TIME 5:AGE")
                .record(StreamRetention.class, "1:maxAgeMillis 2:maxBytes 3:stepBytes")
                .record(
                        StreamReport.class,
                        "1:firstOffset 2:nextOffset 3:messages 4:bytes 5:firstAt 6:lastAt 7:retention")
                .record(PositionReport.class, "1:stream 2:nextOffset 3:lag")
                .record(
                        ReplayOrder.class,
                        "1:source 2:destination 3:scope 4:since 5:until 6:selector 7:perSecond 8:note")
                .enumeration(ReplayOrder.Scope.class, "1:ALL 2:ROUTED 3:SUBSCRIPTION")
                .record(
                        ReplayTask.class,
                        "1:id 2:order 3:sourceId 4:destinationId 5:startedAt 6:endOffset 7:progress 8:status")
                .record(ReplayTask.Progress.class, "1:nextOffset 2:reachedAt 3:replayed 4:missed")
                .enumeration(
                        ReplayTask.Status.class,
                        "1:RUNNING 2:COMPLETED 3:CANCELLED 4:NO_SOURCE 5:NO_DESTINATION 6:TOO_LARGE 7:DAMAGED");
    }

    private static WireSchema branches() {
        return new WireSchema()
                .record(BranchId.class, "1:format 2:globalId 3:qualifier")
                .record(RedeliveryBackoff.class, "1:firstMillis 2:longestMillis 3:maxDeliveries")
                .record(BranchResult.class, "1:outcome 2:detail")
                .enumeration(
                        BranchResult.Outcome.class,
                        "1:DONE 2:READ_ONLY 3:UNKNOWN 4:DUPLICATE 5:WRONG_STATE 6:ROLLED_BACK 7:TIMED_OUT"
                                + " 8:HEURISTIC_COMMIT 9:HEURISTIC_ROLLBACK 10:ALREADY_PREPARED")
                .record(BranchStatus.class, "1:id 2:user 3:preparedAt 4:state 5:sends 6:receives 7:queues")
                .enumeration(BranchStatus.State.class, "1:IN_DOUBT 2:HEURISTIC_COMMIT 3:HEURISTIC_ROLLBACK");
    }

    private static WireSchema messages() {
        return new WireSchema()
                .record(
                        Message.class,
                        "1:uuid 2:arrivedAt 3:format 4:persistent 5:priority 6:ttlMillis 7:route 8:deaths"
                                + " 9:delayServed 10:senderId 11:envelope 12:head 13:body 14:annotations")
                .enumeration(MessageFormat.class, "1:AMQP_0_9_1 2:AMQP_1_0 3:SQS")
                .record(Route.class, "1:exchange 2:key 3:copies 4:blindCopies")
                .record(
                        NotificationEnvelope.class,
                        "1:topicId 2:serverUrl 3:subscriber 4:messageId 5:publishedAt 6:sequence")
                .variant(Value.class, 1, Value.Int.class, "1:width 2:value")
                .variant(Value.class, 2, Value.Binary.class, "1:value")
                .variant(Value.class, 3, Value.Table.class, "1:fields")
                .variant(Value.class, 4, Value.Null.class, "")
                .variant(Value.class, 5, Value.Bool.class, "1:value")
                .variant(Value.class, 6, Value.Text.class, "1:value")
                .variant(Value.class, 7, Value.Float32.class, "1:value")
                .variant(Value.class, 8, Value.Float64.class, "1:value")
                .variant(Value.class, 9, Value.Decimal.class, "1:value")
                .variant(Value.class, 10, Value.Timestamp.class, "1:epochMillis")
                .variant(Value.class, 11, Value.Array.class, "1:values")
                .record(
                        Death.class,
                        "1:queue 2:reason 3:count 4:firstAt 5:lastAt 6:route 7:ttlMillis 8:isFirst"
                                + " 9:deliveries 10:countContinues")
                .enumeration(Value.Width.class, "1:BYTE 2:UBYTE 3:SHORT 4:USHORT 5:INT 6:UINT 7:LONG 8:ULONG")
                .enumeration(
                        Death.Reason.class,
                        "1:REJECTED 2:EXPIRED 3:MAXLEN 4:DELIVERY_LIMIT 5:UNROUTABLE 6:TARGET_FULL");
    }

    private static WireSchema topology() {
        return new WireSchema()
                .record(QueueDefinition.class, "1:name 2:preset 3:durable 4:exclusive 5:autoDelete 6:settings")
                .record(ExchangeDefinition.class, "1:name 2:type 3:durable 4:autoDelete 5:internal 6:arguments")
                .record(Resource.class, "1:kind 2:name")
                .record(Policy.class, "1:id 2:pattern 3:scope 4:priority 5:definition")
                .record(Policy.Id.class, "1:kind 2:name")
                .record(
                        Topology.class,
                        "1:defaultQueueType 2:label 3:policies 4:exchanges 5:queues 6:bindings"
                                + " 7:subscriptions 8:metadata 9:allowsDanglingBindings")
                .enumeration(QueuePreset.class, "1:DECLARED 2:MANAGED 3:ON_DEMAND 4:HIDDEN")
                .enumeration(
                        ExchangeType.class,
                        "1:DIRECT 2:FANOUT 3:TOPIC 4:HEADERS 5:CONSISTENT_HASH 6:DELAYED 7:UNDECIDED 8:MODULUS_HASH 9:DEDUPLICATING")
                .enumeration(Resource.Kind.class, "1:QUEUE 2:EXCHANGE")
                .record(ResourceMetadata.class, "1:accessPolicy 2:attributes 3:tags")
                .record(
                        TopicSubscription.Origin.class,
                        "1:subscriberId 2:topicId 3:serverUrl 4:queueId 5:redriveQueueId")
                .record(TopicSubscription.Endpoint.class, "1:url 2:confirmed")
                .variant(ExchangeRoute.class, 1, Binding.class, "1:exchange 2:destination 3:key 4:arguments")
                .variant(
                        ExchangeRoute.class,
                        2,
                        TopicSubscription.class,
                        "1:exchange 2:queue 3:origin 4:raw 5:filterPolicy 6:filtersBody 7:redriveQueue" + " 8:endpoint")
                .enumeration(
                        Policy.Scope.class, "1:ALL 2:EXCHANGES 3:QUEUES 4:CLASSIC_QUEUES 5:QUORUM_QUEUES 6:STREAMS")
                .enumeration(Policy.Kind.class, "1:USER 2:OPERATOR")
                .record(VhostLabel.class, "1:description 2:tags")
                .record(
                        QueueRules.class,
                        "1:storesTransient 2:fifo 3:ttlMillis 4:retentionMillis 5:delayMillis 6:maxPriority"
                                + " 7:hasQuorumPriorities 8:maxLength 9:maxBodyBytes 10:overflow 11:deliveryLimit"
                                + " 12:hasDefaultDeliveryLimit 13:deadLettersAtLeastOnce 14:deadLetterExchange"
                                + " 15:deadLetterKey 16:redriveQueue 17:idleMillis 18:consumerTimeoutMillis"
                                + " 19:singleActiveConsumer 20:hasTenPriorities 21:selector 22:excludedClientId"
                                + " 23:delayedRetry 24:nackCountsAsFailure 25:deduplicatesByHeader 26:streamRetention 27:readsStream")
                .record(DelayedRetry.class, "1:delaysFailures 2:delaysReturns 3:minMillis 4:maxMillis")
                .enumeration(OverflowMode.class, "1:DROP_HEAD 2:REJECT_PUBLISH 3:REJECT_PUBLISH_DLX");
    }

    private static WireSchema reports() {
        return new WireSchema()
                .record(
                        VhostReport.class,
                        "1:name 2:label 3:defaultQueueType 4:tracing 5:queues 6:exchanges 7:channels"
                                + " 8:ready 9:leased 10:delayed 11:depthRates 12:branchesInDoubt 13:oldestPreparedAt"
                                + " 14:protocols 15:events 16:archives")
                .record(ProtocolReport.class, "1:connections 2:publishers 3:consumers 4:counts 5:sizes")
                .record(MessageSizes.class, "1:counts 2:totalBytes")
                .record(DepthRates.class, "1:ready 2:leased")
                .record(Figure.class, "1:value 2:perSecond")
                .enumeration(
                        VhostEvent.class,
                        "1:CONNECTION_OPENED 2:CONNECTION_CLOSED 3:CHANNEL_OPENED 4:CHANNEL_CLOSED"
                                + " 5:QUEUE_DECLARED 6:QUEUE_CREATED 7:QUEUE_DELETED 8:MESSAGE_EXPIRED"
                                + " 9:MESSAGE_REJECTED 10:MESSAGE_PUSHED_OUT 11:DELIVERY_LIMIT_REACHED")
                .record(ChannelMode.class, "1:number 2:prefetch 3:confirms 4:transactional")
                .record(
                        QueueReport.class,
                        "1:vhost 2:definition 3:rules 4:policies 5:ready 6:leased 7:delayed"
                                + " 8:waitingDeadLetters 9:damaged 10:readyBytes 11:oldestArrival 12:consumers"
                                + " 13:waitingReceives 14:polledAt 15:owner 16:counts 17:producerProtocols"
                                + " 18:consumerProtocols 19:leasedBytes 20:depthRates 21:idleSince"
                                + " 22:consumersWithRoom 23:exclusiveConsumer 24:singleActiveConsumer 25:paused"
                                + " 26:stream 27:position")
                .record(
                        ExchangeReport.class,
                        "1:vhost 2:definition 3:policies 4:alternate 5:counts 6:producerProtocols 7:archive 8:isArchiving")
                .record(
                        ConnectionReport.class,
                        "1:vhost 2:user 3:info 4:clientId 5:channels 6:consumers 7:hasPublished")
                .record(RouteStep.class, "1:exchange 2:way 3:destination 4:key 5:taken 6:why")
                .record(Protocol.class, "1:id 2:label")
                .record(
                        ConnectionInfo.class,
                        "1:protocol 2:peer 3:local 4:tlsVersion 5:connectedAt 6:properties 7:negotiated")
                .enumeration(RouteStep.Way.class, "1:BINDING 2:SUBSCRIPTION 3:ALTERNATE")
                .record(ConnectionInfo.Endpoint.class, "1:host 2:port")
                .record(
                        ConnectionReport.Channel.class,
                        "1:mode 2:sharedPrefetch 3:consumers 4:leases 5:staged 6:counts 7:unconfirmed")
                .record(
                        ConnectionReport.Consumer.class,
                        "1:queue 2:tag 3:channel 4:acknowledges 5:exclusive 6:active 7:singleActive"
                                + " 8:prefetch 9:priority 10:selector 11:timeoutMillis 12:leases");
    }

    private static WireSchema adapters() {
        return new WireSchema()
                .adapt(
                        UUID.class,
                        byte[].class,
                        id -> new Encoder().uuid(id).toArray(),
                        bytes -> new Decoder(bytes).uuid())
                .adapt(BigDecimal.class, String.class, BigDecimal::toString, BigDecimal::new)
                .adapt(Selector.class, String.class, Selector::text, Selector::stored)
                .adapt(SqlFilter.class, String.class, SqlFilter::text, SqlFilter::new)
                .adapt(NamePattern.class, String.class, NamePattern::source, NamePattern::new)
                .adapt(DeliveryListener.class, Boolean.class, listener -> true, sent -> new UnsentListener())
                .adapt(Refusal.class, RefusalFields.class, RefusalFields::of, RefusalFields::toRefusal)
                .record(RefusalFields.class, "1:reason 2:text 3:settingKey")
                .adapt(EventCounts.class, CountFields.class, CountFields::of, CountFields::toCounts)
                .record(CountFields.class, "1:totals 2:inLastWindow");
    }

    /** A placeholder, since a consumer's listener stays on its own node. {@link ConnectionRelay} replaces it. */
    private static final class UnsentListener implements DeliveryListener {
        @Override
        public void deliver(Delivery delivery) {
            throw new IllegalStateException("a consumer on another node needs a connection");
        }

        @Override
        public void cancelled() {}
    }

    private record RefusalFields(Refusal.Reason reason, String text, String settingKey) {
        static RefusalFields of(Refusal refusal) {
            QueueSetting setting = refusal.setting();
            return new RefusalFields(refusal.reason(), refusal.text(), setting == null ? "" : setting.key());
        }

        Refusal toRefusal() {
            return new Refusal(
                    reason,
                    text,
                    Stream.of(QueueSetting.values())
                            .filter(setting -> setting.key().equals(settingKey))
                            .findFirst()
                            .orElse(null));
        }
    }

    @SuppressWarnings("EnumOrdinal") // EventCounts keeps its counts in arrays.
    private record CountFields(List<Long> totals, List<Long> inLastWindow) {
        static CountFields of(EventCounts counts) {
            return new CountFields(inWireOrder(counts.totals()), inWireOrder(counts.inLastWindow()));
        }

        EventCounts toCounts() {
            return new EventCounts(byOrdinal(totals), byOrdinal(inLastWindow));
        }

        private static List<Long> inWireOrder(long[] counts) {
            return EVENTS.stream().map(event -> counts[event.ordinal()]).toList();
        }

        private static long[] byOrdinal(List<Long> sent) {
            return Stream.of(MessageEvent.values())
                    .mapToInt(EVENTS::indexOf)
                    .mapToLong(place -> place < sent.size() ? sent.get(place) : 0)
                    .toArray();
        }
    }
}
