package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.request.Request;
import io.quayside.core.request.Revision;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.Map;
import java.util.Optional;

/** Takes each request that only SQS and SNS make, other than about single leases, to those who decide on it. */
record AwsDesk(
        Namespace names,
        Ledger ledger,
        Lookup lookup,
        Queues queues,
        IdleQueues idleQueues,
        Topics topics,
        Moving moving,
        Reads reads,
        Deliveries deliveries) {
    void decide(Call<?> call, Holder holder) {
        Request<?> request = call.request();
        if (request instanceof Request.Revising revising) {
            call.as(revising).answerAfterAll(revise(revising, holder), ledger);
        } else if (request instanceof Request.Look look) {
            call.as(look).answerAfterAll(Request.Done.DONE, ledger);
        } else if (request instanceof Request.Peek peek) {
            new Peeking(
                            call.as(peek),
                            lookup.readableQueue(peek.queue(), holder),
                            peek.messageId(),
                            ledger,
                            reads,
                            deliveries)
                    .start();
        } else if (request instanceof Request.ListDeadLetterSources list) {
            call.as(list)
                    .answerAfterAll(
                            names.deadLetterSources(
                                    lookup.queue(list.queue(), holder).name()),
                            ledger);
        } else if (request instanceof Request.StartMove start) {
            call.as(start).answerAfterAll(moving.start(start, holder), ledger);
        } else if (request instanceof Request.CancelMove cancel) {
            call.as(cancel).answerAfterAll(moving.cancel(cancel, holder), ledger);
        } else if (request instanceof Request.ListMoves list) {
            call.as(list).answerAfterAll(names.aws().moves(lookup.queue(list.queue(), holder)), ledger);
        } else if (request instanceof Request.Subscribe subscribe) {
            call.as(subscribe).answerAfterAll(subscribe(subscribe, holder), ledger);
        } else if (request instanceof Request.ListEndpoints list) {
            call.as(list).answerAfterAll(topics.endpoints(), ledger);
        } else if (request instanceof Request.Unsubscribe unsubscribe) {
            unsubscribe(unsubscribe.subscription());
            call.as(unsubscribe).answerAfterAll(Request.Done.DONE, ledger);
        } else if (request instanceof Request.FindSubscription find) {
            call.as(find)
                    .answerAfterAll(
                            Optional.ofNullable(lookup.exchange(find.exchange())
                                    .subscriptions()
                                    .of(find.queue())),
                            ledger);
        } else if (request instanceof Request.FindFeed find) {
            call.as(find).answerAfterAll(topics.find(find), ledger);
        } else if (request instanceof Request.CountFeeds count) {
            call.as(count).answerAfterAll(topics.count(count.exchange()), ledger);
        } else if (request instanceof Request.ListFeeds list) {
            call.as(list).answerAfterAll(topics.list(list), ledger);
        } else {
            throw new IllegalArgumentException("no rule for " + request);
        }
    }

    private boolean subscribe(Request.Subscribe request, Holder asker) {
        TopicSubscription subscription = request.to();
        boolean wasCurrent = topics.subscribe(request);
        if (wasCurrent
                && subscription.endpoint() != null
                && !subscription.isPending()
                && !names.has(subscription.destination())) {
            queues.declare(QueueDefinition.durable(subscription.queue(), Door.AMQP, Map.of()), asker);
        }
        return wasCurrent;
    }

    private void unsubscribe(TopicSubscription subscription) {
        topics.unsubscribe(subscription);
        if (subscription.endpoint() != null) {
            Optional.ofNullable(names.queue(subscription.queue())).ifPresent(queues::delete);
        }
    }

    private boolean revise(Request.Revising request, Holder asker) {
        Resource resource = request.resource();
        Revision revision = request.revision();
        if (!names.aws().profile(resource).equals(revision.from())) {
            return false;
        }
        if (request instanceof Request.CreateQueue create) {
            idleQueues.used(queues.declare(create.definition(), asker));
        } else if (request instanceof Request.ConfigureQueue configure) {
            queues.configure(lookup.queue(configure.queue(), asker), configure.settings());
        } else if (request instanceof Request.CreateTopic create && !names.has(resource)) {
            Declarations.refuseReservedName(resource);
            ledger.recordTopology(
                    new Fact.ExchangeDeclared(ExchangeDefinition.durable(create.name(), ExchangeType.UNDECIDED)), true);
        } else if (!names.has(resource)) {
            throw lookup.missing(resource);
        }
        ledger.profile(resource, revision.to());
        return true;
    }
}
