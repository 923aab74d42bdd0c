package io.quayside.core.declare;

import io.quayside.core.access.Access;
import io.quayside.core.access.Principal;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.TopicSubscription;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets an application's producers and consumers meet whichever starts first. A consumer may create a queue under the
 * name that a policy will give, as an alias, to a queue that a producer declares later. That declaration then takes
 * over the existing queue, which gets the declared name and keeps the old name as its alias. The same holds for topics.
 *
 * <p>A resource is left alone if it has bindings or push consumers under its present name, or if the declaring user
 * lacks a permission on it.
 */
record AliasMerger(TopologyState topology, FactRecorder recorder, ConsumerRegistry registry) {
    /** The queue that {@code declared} should take over, or null. The declared name must be free. */
    @Nullable
    Queue findUnderAlias(QueueDefinition declared, SessionState session) {
        Queue aliased = topology.queue(topology.policies().aliasOf(declared).name());
        boolean fits =
                !declared.has(QueuePreset.Option.MERGES_WITH_ALIAS) && !declared.exclusive() && !declared.autoDelete();
        return fits
                        && aliased != null
                        && aliased.definition().has(QueuePreset.Option.MERGES_WITH_ALIAS)
                        && hasFullAccess(aliased.definition().resource(), session)
                        && registry.of(aliased).pushConsumers.isEmpty()
                        && topology.bindingsTo(aliased.definition().resource()).isEmpty()
                ? aliased
                : null;
    }

    void rename(Queue queue, String name) {
        Resource old = queue.definition().resource();
        recorder.redeclareQueue(queue, queue.definition().withName(name));
        for (Queue source : topology.queues()) {
            if (!source.isRetired() && old.name().equals(source.definition().text(QueueSetting.REDRIVE_QUEUE))) {
                recorder.redeclareQueue(
                        source,
                        source.definition().withChanges(Map.of(QueueSetting.REDRIVE_QUEUE.key(), Value.of(name))));
            }
        }
        for (Exchange exchange : topology.exchanges()) {
            for (TopicSubscription before : List.copyOf(exchange.subscriptions().all())) {
                TopicSubscription after = before.afterRename(old, name);
                if (!after.equals(before)) {
                    recorder.unsubscribe(before);
                    recorder.subscribe(after);
                }
            }
        }
    }

    /** The topic that {@code declared} should take over, or null. The declared name must be free. */
    @Nullable
    Exchange findUnderAlias(ExchangeDefinition declared, SessionState session) {
        Exchange aliased =
                topology.exchange(topology.policies().aliasOf(declared).name());
        return aliased != null
                        && aliased.definition().type() == ExchangeType.UNDECIDED
                        && hasFullAccess(aliased.definition().resource(), session)
                        && aliased.bindings().isEmpty()
                        && topology.bindingsTo(aliased.definition().resource()).isEmpty()
                ? aliased
                : null;
    }

    /**
     * Deletes the old exchange before {@code declareSuccessor} runs, so that the old name is free to become the alias.
     */
    void replace(Exchange aliased, Resource successor, Runnable declareSuccessor) {
        Resource old = aliased.definition().resource();
        ResourceMetadata metadata = topology.directories().metadata(old);
        List<Fact.DeduplicationRecorded> records = topology.deduplication().of(old);
        Optional<Long> scope = topology.deduplication().scopeOf(old);
        List<TopicSubscription> subscriptions =
                List.copyOf(aliased.subscriptions().all());
        recorder.recordTopology(new Fact.ExchangeDeleted(old.name()), true);
        declareSuccessor.run();
        recorder.setMetadata(successor, metadata);
        Queue archive = topology.streams().archive(old.name());
        if (archive != null && topology.streams().archive(successor.name()) == null) {
            recorder.redeclareQueue(archive, archive.definition().withName(successor.name()));
        }
        scope.ifPresent(same -> recorder.record(new Fact.DeduplicationScopeSet(successor, same), true));
        records.forEach(record -> recorder.record(record.ownedBy(successor), true));
        subscriptions.forEach(subscription -> recorder.subscribe(subscription.afterRename(old, successor.name())));
    }

    private static boolean hasFullAccess(Resource aliased, SessionState session) {
        Principal who = session.connection.principal;
        return who.isServer() || Stream.of(Access.values()).allMatch(access -> who.may(access, aliased.name()));
    }
}
