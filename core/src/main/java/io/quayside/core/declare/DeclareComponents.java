package io.quayside.core.declare;

import io.quayside.core.deadletter.DeadLetterProcessor;
import io.quayside.core.dispatch.DuePages;
import io.quayside.core.publish.ParkingQueue;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.state.VhostContext;

/** The parts of this package that one vhost has. */
public final class DeclareComponents {
    public final ExchangeManager exchanges;
    public final NewBindingLog newBindings;
    public final QueueManager queues;
    public final IdleQueueExpiry idleQueues;
    public final SubscriptionManager subscriptions;
    public final MetadataUpdater metadata;
    public final OnDemandDeclarations onDemand;
    public final PolicyApplier policies;
    public final TopologyImporter importer;

    public DeclareComponents(
            VhostContext vhost,
            SessionComponents sessions,
            DuePages duePages,
            ParkingQueue parking,
            DeadLetterProcessor deadLetters) {
        TopologyState topology = vhost.topology();
        FactRecorder recorder = vhost.recorder();
        ResourceLookup lookup = sessions.lookup;
        ConsumerRegistry consumers = sessions.consumers;
        AliasMerger aliasMerger = new AliasMerger(topology, recorder, consumers);
        newBindings = new NewBindingLog(vhost.state());
        exchanges = new ExchangeManager(topology, recorder, lookup, aliasMerger, newBindings);
        queues = new QueueManager(
                topology, recorder, lookup, consumers, exchanges, aliasMerger, deadLetters, parking, vhost.quota());
        idleQueues = new IdleQueueExpiry(consumers, vhost.timers(), duePages, topology.backlogs(), queues);
        subscriptions = new SubscriptionManager(topology, recorder, lookup, exchanges, queues);
        metadata = new MetadataUpdater(topology, recorder, lookup, queues, idleQueues);
        onDemand = new OnDemandDeclarations(topology, recorder, lookup, consumers, exchanges, queues);
        policies = new PolicyApplier(topology, recorder, idleQueues, sessions.connections, vhost.timers());
        importer = new TopologyImporter(
                topology, recorder, lookup, vhost.reader(), exchanges, queues, subscriptions, policies);
    }
}
