package io.quayside.core.inspect;

import io.quayside.core.dispatch.DispatchComponents;
import io.quayside.core.publish.MessageRouter;
import io.quayside.core.report.DepthRates;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.state.VhostContext;
import io.quayside.core.txn.TransactionManager;

/** The parts of this package that one vhost has. */
public final class InspectComponents {
    public final QueueBrowser browser;
    public final StreamBrowser streamBrowser;
    public final HeldBrowser heldBrowser;
    public final DrainDiagnoser diagnoser;
    public final RouteExplainer routes;
    public final QueueReporter queues;
    public final VhostReporter reporter;
    public final VhostSampler sampler;

    public InspectComponents(
            VhostContext vhost,
            SessionComponents sessions,
            DispatchComponents dispatch,
            MessageRouter router,
            TransactionManager transactions) {
        streamBrowser = new StreamBrowser(vhost.streamReads(), dispatch.selectors, dispatch.deliveries, vhost.timers());
        browser = new QueueBrowser(
                sessions.lookup, vhost.reads(), dispatch.selectors, dispatch.deliveries, streamBrowser, vhost.timers());
        heldBrowser = new HeldBrowser(
                sessions.lookup, sessions.connections, vhost.reads(), dispatch.selectors, dispatch.deliveries);
        diagnoser = new DrainDiagnoser(vhost, sessions.lookup, sessions.consumers);
        routes = new RouteExplainer(vhost.topology(), sessions.lookup, router);
        queues = new QueueReporter(vhost.name(), vhost.topology(), sessions.consumers, vhost.reads(), vhost.timers());
        sampler = new VhostSampler(vhost.topology(), vhost.storage().changes(), dispatch.monitor);
        reporter = new VhostReporter(
                vhost.name(),
                vhost.topology(),
                dispatch.monitor,
                sessions.connections,
                transactions,
                vhost.state().branches(),
                vhost.recorder().events(),
                new DepthRates.Sampler(),
                vhost.timers());
    }
}
