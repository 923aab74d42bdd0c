package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Request;
import io.quayside.core.request.Revision;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.Resource;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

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
            new Peeking(call.as(peek), lookup.queue(peek.queue(), holder), peek.messageId(), ledger, reads, deliveries)
                    .start();
        } else if (request instanceof Request.ListDeadLetterSources list) {
            call.as(list).answerAfterAll(deadLetterSources(lookup.queue(list.queue(), holder)), ledger);
        } else if (request instanceof Request.StartMove start) {
            call.as(start).answerAfterAll(moving.start(start, holder), ledger);
        } else if (request instanceof Request.CancelMove cancel) {
            call.as(cancel).answerAfterAll(moving.cancel(cancel, holder), ledger);
        } else if (request instanceof Request.ListMoves list) {
            call.as(list).answerAfterAll(names.aws().moves(lookup.queue(list.queue(), holder)), ledger);
        } else if (request instanceof Request.Subscribe subscribe) {
            call.as(subscribe).answerAfterAll(topics.subscribe(subscribe), ledger);
        } else if (request instanceof Request.Unsubscribe unsubscribe) {
            topics.unsubscribe(unsubscribe.subscription());
            call.as(unsubscribe).answerAfterAll(Request.Done.DONE, ledger);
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

    /** The queues that redrive to it, or whose dead-letter exchange is bound to it. */
    private List<String> deadLetterSources(Queue target) {
        Set<String> bound = names.bindingsTo(target.definition().resource()).stream()
                .map(Binding::exchange)
                .collect(Collectors.toSet());
        return names.queues().stream()
                .filter(source -> !source.isRetired() && !source.definition().exclusive())
                .filter(source -> {
                    QueueRules rules = source.rules();
                    return target.name().equals(rules.redriveQueue())
                            || bound.contains(rules.deadLetterExchange())
                            || ("".equals(rules.deadLetterExchange())
                                    && target.name().equals(rules.deadLetterKey()));
                })
                .map(Queue::name)
                .toList();
    }
}
