package io.quayside.core.engine;

import static io.quayside.core.access.Access.CONFIGURE;
import static io.quayside.core.access.Access.READ;

import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Request;
import io.quayside.core.consume.ConsumerManager;
import io.quayside.core.consume.LeaseManager;
import io.quayside.core.deadletter.RedriveTasks;
import io.quayside.core.declare.ExchangeManager;
import io.quayside.core.declare.MetadataUpdater;
import io.quayside.core.declare.OnDemandDeclarations;
import io.quayside.core.declare.PolicyApplier;
import io.quayside.core.declare.QueueManager;
import io.quayside.core.declare.SubscriptionManager;
import io.quayside.core.declare.TopologyImporter;
import io.quayside.core.dispatch.Firehose;
import io.quayside.core.engine.RequestTable.Permission;
import io.quayside.core.inspect.InspectComponents;
import io.quayside.core.inspect.VhostReporter;
import io.quayside.core.message.ReturnHistory;
import io.quayside.core.publish.PublishReporter;
import io.quayside.core.publish.Publisher;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.ClientIds;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.stream.PositionFeeder;
import io.quayside.core.stream.ReplayTasks;
import io.quayside.core.topology.Resource;
import io.quayside.core.txn.ActiveBranches;
import io.quayside.core.txn.BranchCoordinator;
import io.quayside.core.txn.TransactionManager;
import java.util.function.Function;

/** The one table of requests. Each row gives a request's type, the permission that it needs, and its handler. */
final class RequestHandlers {
    /** For a request that concerns only what its own session holds. */
    private static final Permission<Object> OWN_SESSION = (authorizer, request) -> {};

    private static final Permission<Object> VHOST_ACCESS = (authorizer, request) -> authorizer.accessVhost();
    private static final Permission<Object> SERVER_ONLY = (authorizer, request) -> authorizer.beServer();

    private final RequestTable table = new RequestTable();
    private final VhostComponents parts;
    private final ResourceLookup lookup;

    private RequestHandlers(VhostComponents parts) {
        this.parts = parts;
        this.lookup = parts.sessions.lookup;
    }

    static RequestTable table(VhostComponents parts, SessionCloser closer) {
        RequestHandlers handlers = new RequestHandlers(parts);
        handlers.publishing(parts.publish.publisher, parts.transactions.local);
        handlers.branches(parts.transactions.branches, parts.transactions.activeBranches);
        handlers.consuming(parts.consume.consumers, parts.declare.onDemand);
        handlers.leases(parts.consume.leases);
        handlers.queues(parts.declare.queues);
        handlers.exchanges(parts.declare.exchanges);
        handlers.onDemand(parts.declare.onDemand, parts.vhost.recorder());
        handlers.metadata(parts.declare.metadata);
        handlers.subscriptions(parts.declare.subscriptions);
        handlers.deadLetterQueues(parts.deadLetters.redrives, parts.vhost.topology());
        handlers.streams(parts.streams.positions, parts.streams.replays);
        handlers.definitions(parts.declare.policies, parts.declare.importer, parts.inspect.reporter);
        handlers.inspection(parts.inspect, parts.dispatch.monitor.firehose);
        handlers.connections(parts.sessions.clientIds, closer, parts.inspect.reporter);
        return handlers.table;
    }

    private static <Q> Permission<Q> read(Function<Q, String> queue) {
        return (authorizer, request) -> authorizer.require(READ, Resource.queue(queue.apply(request)));
    }

    private static <Q> Permission<Q> configure(Function<Q, Resource> resource) {
        return (authorizer, request) -> authorizer.require(CONFIGURE, resource.apply(request));
    }

    private void publishing(Publisher publisher, TransactionManager transactions) {
        table.add(Request.Publish.class, Authorizer::publish, (call, request) -> {
                    if (request.options().transaction() == PublishOptions.Transaction.NONE) {
                        publisher.publish(call, request);
                    } else {
                        transactions.stage(call, request);
                    }
                })
                .carrying(request -> request.message().size())
                .onFastPath();
        table.add(
                        Request.PublishAndReport.class,
                        (authorizer, r) -> authorizer.publish(new Request.Publish(r.message())),
                        new PublishReporter(publisher, parts.vhost.timers())::publish)
                .carrying(request -> request.message().size());
        table.command(
                Request.ForgetProducer.class, OWN_SESSION, (r, session) -> publisher.forgetProducer(r.producer()));
        table.answering(
                Request.PublishEvents.class, SERVER_ONLY, (r, session) -> parts.publish.events.publish(r.events()));
        table.command(Request.Commit.class, OWN_SESSION, (r, session) -> transactions.commit(session, r.settlements()));
        table.command(Request.Rollback.class, OWN_SESSION, (r, session) -> transactions.rollBack(session));
    }

    private void branches(BranchCoordinator branches, ActiveBranches active) {
        // These two store nothing, and so need not wait for the disk.
        table.add(
                Request.StartBranch.class,
                VHOST_ACCESS,
                (call, r) -> call.answer(branches.start(r, call.session()), 0));
        table.add(Request.EndBranch.class, OWN_SESSION, (call, r) -> call.answer(active.end(r, call.session()), 0));
        table.answering(Request.PrepareBranch.class, VHOST_ACCESS, branches::prepare);
        table.answering(Request.CommitBranch.class, VHOST_ACCESS, branches::commit);
        table.answering(Request.RollBackBranch.class, VHOST_ACCESS, branches::rollBack);
        table.answering(Request.DecideBranch.class, SERVER_ONLY, branches::decide);
        table.answering(Request.ForgetBranch.class, VHOST_ACCESS, branches::forget);
        table.answering(Request.ListBranches.class, VHOST_ACCESS, branches::list);
    }

    private void consuming(ConsumerManager consumers, OnDemandDeclarations onDemand) {
        table.add(Request.Consume.class, read(Request.Consume::queue), consumers::consume);
        table.add(Request.ConsumeReplies.class, VHOST_ACCESS, consumers::consumeReplies)
                .changingTopology();
        table.add(Request.ConsumeTopic.class, Authorizer::consumeTopic, (call, request) -> {
                    onDemand.subscribe(request, call.session());
                    consumers.consume(call, request.consume());
                })
                .changingTopology();
        table.add(Request.Get.class, read(Request.Get::queue), consumers::get);
        table.add(Request.Receive.class, read(Request.Receive::queue), consumers::receive);
        table.command(
                Request.PauseQueue.class,
                configure(r -> Resource.queue(r.queue())),
                (r, session) -> consumers.setPaused(lookup.queue(r.queue(), session), r.paused()));
        table.add(Request.SetCredit.class, OWN_SESSION, consumers::setCredit).onFastPath();
        table.command(
                Request.SetSharedPrefetch.class,
                OWN_SESSION,
                (r, session) -> consumers.setSharedPrefetch(session, r.prefetch()));
        table.command(Request.CancelConsumer.class, OWN_SESSION, (r, session) -> consumers.cancel(session, r.tag()));
        table.command(
                Request.CancelUnauthorizedConsumers.class, SERVER_ONLY, (r, session) -> consumers.cancelUnauthorized());
    }

    private void leases(LeaseManager leases) {
        table.command(
                        Request.Settle.class,
                        OWN_SESSION,
                        (r, session) -> leases.settle(session, r.receipts(), r.outcome()))
                .onFastPath();
        table.command(
                        Request.Requeue.class,
                        OWN_SESSION,
                        (r, session) -> leases.requeue(r.receipt(), r.options(), session))
                .onFastPath();
        table.command(Request.Annotate.class, OWN_SESSION, leases::annotate)
                .carrying(r -> ReturnHistory.NONE.annotated(r.annotations()).bytes())
                .onFastPath();
        table.transientCommand(Request.TransferLease.class, OWN_SESSION, leases::transfer)
                .onFastPath();
        table.command(Request.DeleteMessage.class, read(Request.DeleteMessage::queue), leases::deleteMessage)
                .onFastPath();
        table.command(Request.ChangeLease.class, read(Request.ChangeLease::queue), leases::changeDeadline);
    }

    private void queues(QueueManager queues) {
        table.answering(
                        Request.DeclareQueue.class,
                        (authorizer, r) -> authorizer.declare(r.definition()),
                        (r, session) -> useQueue(queues.declare(r.definition(), session)))
                .changingTopology();
        table.answering(
                        Request.DeclareServerNamedQueue.class,
                        (authorizer, r) -> authorizer.declare(r.definition()),
                        (r, session) -> useQueue(queues.create(r.definition(), session)))
                .changingTopology();
        table.answering(
                Request.InspectQueue.class,
                VHOST_ACCESS,
                (r, session) -> useQueue(lookup.queueOrReplies(r.name(), session)));
        table.answering(
                        Request.PurgeQueue.class,
                        read(Request.PurgeQueue::queue),
                        (r, session) -> purge(lookup.queue(r.queue(), session), r.includesTimedLeases()))
                .destroying();
        table.answering(Request.DeleteQueue.class, configure(r -> Resource.queue(r.name())), queues::delete)
                .destroying()
                .changingTopology();
    }

    private long purge(Queue queue, boolean includesTimedLeases) {
        lookup.refuseStream(queue, "queue.purge");
        return parts.declare.queues.purge(queue, includesTimedLeases) + parts.streams.positions.skipBacklog(queue);
    }

    /** A declaration, even a passive one, restarts the queue's expiry, as in RabbitMQ. */
    private QueueStatus useQueue(Queue queue) {
        parts.declare.idleQueues.markUsed(queue);
        return parts.declare.queues.status(queue);
    }

    private void exchanges(ExchangeManager exchanges) {
        table.command(
                        Request.DeclareExchange.class,
                        (authorizer, r) -> authorizer.declare(r.definition()),
                        (r, session) -> exchanges.declare(r.definition(), session))
                .changingTopology();
        table.answering(Request.FindBindings.class, VHOST_ACCESS, (r, session) -> exchanges.find(r));
        table.command(Request.InspectExchange.class, VHOST_ACCESS, (r, session) -> lookup.exchange(r.name()));
        table.command(
                        Request.DeleteExchange.class,
                        configure(r -> Resource.exchange(r.name())),
                        (r, session) -> exchanges.delete(r.name(), r.ifUnused()))
                .destroying()
                .changingTopology();
        table.command(
                        Request.Bind.class,
                        (authorizer, r) -> authorizer.bind(r.binding()),
                        (r, session) -> exchanges.bind(r.binding(), session))
                .changingTopology();
        table.command(
                        Request.Unbind.class,
                        (authorizer, r) -> authorizer.bind(r.binding()),
                        (r, session) -> exchanges.unbind(r.binding(), session))
                .changingTopology();
    }

    private void onDemand(OnDemandDeclarations onDemand, FactRecorder recorder) {
        table.add(Request.EnsureExists.class, Authorizer::ensureExists, (call, request) -> {
                    onDemand.ensureExists(request.resource(), call.session());
                    call.answer(Request.Done.DONE, recorder.topologyPosition());
                })
                .changingTopology()
                .creatingIfMissing(Request.EnsureExists::resource);
        table.transientCommand(
                        Request.CreateTemporary.class,
                        configure(Request.CreateTemporary::resource),
                        (r, session) -> onDemand.createTemporary(r.resource(), session))
                .changingTopology();
    }

    private void metadata(MetadataUpdater metadata) {
        table.answering(
                        Request.CreateQueue.class,
                        (authorizer, r) ->
                                authorizer.updateMetadata(r, r.definition().settings()),
                        metadata::createQueue)
                .changingTopology();
        table.answering(
                Request.ConfigureQueue.class,
                (authorizer, r) -> authorizer.updateMetadata(r, r.settings()),
                metadata::configureQueue);
        table.answering(Request.CreateTopic.class, Authorizer::updateMetadata, metadata::createTopic);
        table.answering(
                Request.UpdateMetadata.class, Authorizer::updateMetadata, (r, session) -> metadata.updateMetadata(r));
    }

    private void subscriptions(SubscriptionManager subscriptions) {
        table.answering(Request.Subscribe.class, Authorizer::subscribe, subscriptions::subscribe)
                .changingTopology();
        table.command(
                Request.Unsubscribe.class,
                Authorizer::unsubscribe,
                (r, session) -> subscriptions.unsubscribe(r.subscription()));
        table.answering(Request.FindSubscription.class, VHOST_ACCESS, (r, session) -> subscriptions.find(r));
        table.answering(Request.FindRoute.class, VHOST_ACCESS, (r, session) -> subscriptions.find(r));
        table.answering(Request.CountRoutes.class, VHOST_ACCESS, (r, session) -> subscriptions.count(r.exchange()));
        table.answering(Request.ListRoutes.class, VHOST_ACCESS, (r, session) -> subscriptions.list(r));
        table.answering(Request.ListEndpoints.class, SERVER_ONLY, (r, session) -> subscriptions.endpoints());
    }

    private void deadLetterQueues(RedriveTasks redrives, TopologyState topology) {
        table.answering(
                Request.ListDeadLetterSources.class,
                VHOST_ACCESS,
                (r, session) -> topology.deadLetterSources(
                        lookup.queue(r.queue(), session).name()));
        table.answering(Request.StartRedrive.class, Authorizer::startRedrive, redrives::start);
        table.answering(Request.CancelRedrive.class, read(Request.CancelRedrive::queue), redrives::cancel);
        table.add(Request.DeleteChosen.class, read(Request.DeleteChosen::queue), parts.deadLetters.chosen::delete)
                .destroying();
        table.add(
                        Request.MoveChosen.class,
                        (authorizer, r) ->
                                authorizer.startRedrive(new Request.StartRedrive(r.queue(), r.destination(), 0)),
                        parts.deadLetters.chosen::move)
                .carrying(r -> r.replacement() == null ? 0 : r.replacement().size());
        table.answering(Request.ListRedrives.class, VHOST_ACCESS, (r, session) -> redrives.list(r.queue(), session));
    }

    private void streams(PositionFeeder positions, ReplayTasks replays) {
        table.add(
                Request.FindOffset.class,
                read(Request.FindOffset::stream),
                (call, r) -> parts.inspect.streamBrowser.findOffset(
                        call, r.start(), lookup.stream(r.stream(), call.session())));
        table.add(Request.CloseOutbox.class, SERVER_ONLY, (call, r) -> parts.streams.outboxes.close(call, r.stream()));
        table.answering(Request.SeekPosition.class, Authorizer::seekPosition, positions::seek)
                .destroying();
        table.answering(Request.StartReplay.class, (authorizer, r) -> authorizer.replay(r.order()), replays::start);
        table.answering(
                        Request.SubscribeAndReplay.class,
                        (authorizer, r) -> authorizer.subscribe(r.subscribe()),
                        replays::subscribeAndStart)
                .changingTopology();
        table.answering(
                Request.FindArchiveStart.class, VHOST_ACCESS, (r, session) -> replays.archiveStart(r.exchange()));
        table.answering(Request.CancelReplay.class, Authorizer::cancelReplay, (r, session) -> replays.cancel(r.id()));
        table.answering(Request.ListReplays.class, VHOST_ACCESS, (r, session) -> replays.list());
    }

    private void definitions(PolicyApplier policies, TopologyImporter importer, VhostReporter reporter) {
        table.command(Request.SetPolicy.class, SERVER_ONLY, (r, session) -> policies.set(r.policy()))
                .changingTopology();
        table.command(Request.ClearPolicy.class, SERVER_ONLY, (r, session) -> policies.clear(r.id()))
                .changingTopology();
        table.answering(Request.TakeNewBindings.class, SERVER_ONLY, (r, session) -> parts.declare.newBindings.take());
        table.answering(Request.CheckImport.class, SERVER_ONLY, (r, session) -> importer.check(r.topology()));
        table.answering(
                        Request.ImportTopology.class,
                        SERVER_ONLY,
                        (r, session) -> importer.declare(r.topology(), session))
                .changingTopology();
        table.answering(
                Request.ExportTopology.class, SERVER_ONLY, (r, session) -> reporter.topology(r.includesTemporary()));
    }

    private void inspection(InspectComponents inspect, Firehose firehose) {
        table.add(Request.Browse.class, read(Request.Browse::queue), inspect.browser::browse);
        table.add(Request.BrowseHeld.class, read(Request.BrowseHeld::queue), inspect.heldBrowser::browse);
        table.add(Request.ShowMessage.class, read(Request.ShowMessage::queue), inspect.browser::show);
        table.answering(
                Request.DiagnoseQueue.class, SERVER_ONLY, (r, session) -> inspect.diagnoser.diagnose(r.queue()));
        table.add(Request.Peek.class, read(Request.Peek::queue), inspect.browser::peek);
        table.answering(Request.ShowAlias.class, SERVER_ONLY, (r, session) -> inspect.reporter.aliasOf(r.queue()));
        table.answering(Request.ReportVhost.class, SERVER_ONLY, (r, session) -> inspect.reporter.summary());
        table.add(Request.ReportQueues.class, SERVER_ONLY, (call, r) -> inspect.queues.start(r, call::answerAfterAll));
        table.answering(
                Request.ReportExchanges.class, SERVER_ONLY, (r, session) -> inspect.reporter.exchanges(r.only()));
        table.answering(Request.ExplainRoute.class, SERVER_ONLY, (r, session) -> inspect.routes.explain(r.message()));
        table.transientCommand(Request.SetTracing.class, SERVER_ONLY, (r, session) -> firehose.isOn = r.on());
    }

    private void connections(ClientIds clientIds, SessionCloser closer, VhostReporter reporter) {
        table.transientCommand(
                Request.SetClientId.class,
                OWN_SESSION,
                (r, session) -> clientIds.claim(session.connection, r).ifPresent(closer::replace));
        table.command(
                Request.DescribeChannel.class,
                OWN_SESSION,
                (r, session) -> reporter.describeChannel(session, r.mode()));
        table.transientCommand(
                        Request.SetActor.class, OWN_SESSION, (r, session) -> session.connection.actor = r.actor())
                .onFastPath();
        table.command(Request.Barrier.class, OWN_SESSION, (r, session) -> {});
        table.command(Request.SyncDirectories.class, VHOST_ACCESS, (r, session) -> {});
        table.command(
                Request.CloseSession.class, OWN_SESSION, (r, session) -> closer.close(session, LeaseOutcome.FAILED));
        // These two wait for no fact, so that an operator can use them while the disk is stalled.
        table.add(Request.ReportConnections.class, SERVER_ONLY, (call, r) -> call.answer(reporter.connections(), 0));
        table.add(
                Request.CloseConnections.class, SERVER_ONLY, (call, r) -> call.answer(reporter.closeConnections(r), 0));
    }
}
