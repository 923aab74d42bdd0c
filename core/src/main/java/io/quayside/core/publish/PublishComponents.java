package io.quayside.core.publish;

import io.quayside.core.dispatch.DispatchComponents;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.state.VhostContext;
import io.quayside.core.time.Timers;

/** The parts of this package that one vhost has. */
public final class PublishComponents {
    public final QueueAdmission admission;
    public final MessageRouter router;
    public final Deduplicator deduplicator;
    public final Enqueuer enqueuer;
    public final ParkingQueue parking;
    public final AtLeastOnceForwarder atLeastOnce;
    public final DeadLetterForwarder forwarder;
    public final Publisher publisher;
    public final EventExchange events;

    public PublishComponents(VhostContext vhost, SessionComponents sessions, DispatchComponents dispatch) {
        TopologyState topology = vhost.topology();
        FactRecorder recorder = vhost.recorder();
        Timers timers = vhost.timers();
        admission = new QueueAdmission(
                sessions.consumers, topology.backlogs(), dispatch.dispatcher, vhost.storage(), vhost.quota());
        router = new MessageRouter(topology, vhost.reader(), dispatch.selectors, admission, new RecentRoutes());
        deduplicator = new Deduplicator(
                topology,
                recorder,
                vhost.reader(),
                timers,
                new HeaderDeduplicator(topology, recorder, vhost.reader(), timers));
        enqueuer = new Enqueuer(vhost.state(), recorder, router, deduplicator, vhost.storage(), timers);
        parking = new ParkingQueue(topology, recorder, enqueuer, timers);
        DeadLetterRouter deadLetterRouter = new DeadLetterRouter(router, timers);
        atLeastOnce = new AtLeastOnceForwarder(vhost, deadLetterRouter, admission, enqueuer, parking, sessions.replies);
        PeerCollector peerCollector = new PeerCollector(topology, router, sessions.peerLink);
        forwarder = new DeadLetterForwarder(deadLetterRouter, admission, enqueuer, parking, atLeastOnce, peerCollector);
        publisher = new Publisher(
                vhost.state(),
                recorder,
                sessions.lookup,
                router,
                admission,
                deduplicator,
                enqueuer,
                forwarder,
                peerCollector,
                dispatch.monitor);
        events = new EventExchange(vhost, publisher);
    }
}
