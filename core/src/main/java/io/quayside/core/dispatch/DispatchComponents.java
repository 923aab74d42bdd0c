package io.quayside.core.dispatch;

import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.state.TopologyState;
import io.quayside.core.state.VhostContext;
import io.quayside.core.time.Timers;

/** The parts of this package that one vhost has. */
public final class DispatchComponents {
    public final DuePages duePages = new DuePages();
    public final SelectorEvaluator selectors;
    public final DeliveryFactory deliveries;
    public final TrafficMonitor monitor;
    public final ReceiveAttempts attempts;
    public final DeliveryDispatcher dispatcher;

    public DispatchComponents(VhostContext vhost, ConsumerRegistry consumers) {
        TopologyState topology = vhost.topology();
        Timers timers = vhost.timers();
        selectors = new SelectorEvaluator(vhost.reader());
        deliveries = new DeliveryFactory(topology);
        monitor = new TrafficMonitor(
                topology,
                new Firehose(topology, vhost.name(), vhost.reader()),
                vhost.storage().changes(),
                timers);
        attempts = new ReceiveAttempts(topology, vhost.recorder(), vhost.reads(), deliveries, timers);
        dispatcher = new DeliveryDispatcher(
                vhost.recorder(),
                consumers,
                vhost.storage(),
                new OfferReader(consumers, vhost.reads(), duePages, timers),
                new MessageFilter(selectors, vhost.reader()),
                new LeaseIssuer(vhost.recorder(), deliveries, monitor, timers, vhost.random()),
                attempts,
                new StreamDeliverer(deliveries, selectors, vhost.reader(), monitor, timers));
    }
}
