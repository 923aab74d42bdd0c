package io.quayside.core.stream;

import io.quayside.core.declare.DeclareComponents;
import io.quayside.core.dispatch.DispatchComponents;
import io.quayside.core.publish.PublishComponents;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.state.VhostContext;
import io.quayside.core.topology.Resource;
import java.util.List;

/** The parts of this package that one vhost has. */
public final class StreamComponents {
    public final StreamUpkeep upkeep;
    public final PositionFeeder positions;
    public final ReplayTasks replays;
    public final StreamOutboxes outboxes;
    private final VhostContext vhost;
    private final ArchiveManager archives;

    public StreamComponents(
            VhostContext vhost,
            SessionComponents sessions,
            DispatchComponents dispatch,
            PublishComponents publish,
            DeclareComponents declare) {
        this.vhost = vhost;
        MessageCopier copier = new MessageCopier(vhost, publish.enqueuer, publish.admission, dispatch.selectors);
        archives = new ArchiveManager(vhost.topology(), vhost.recorder());
        outboxes = new StreamOutboxes(vhost, publish.enqueuer, declare.queues);
        upkeep = new StreamUpkeep(vhost, archives, outboxes);
        positions = new PositionFeeder(vhost, sessions.lookup, sessions.consumers, declare.queues, copier);
        replays = new ReplayTasks(
                vhost,
                sessions.lookup,
                sessions.replies,
                declare.subscriptions,
                new ReplaySelection(vhost.topology(), publish.router, dispatch.selectors),
                copier);
    }

    /** After a restart: takes up the work that was under way. */
    public void resume() {
        vhost.topology().queues().stream().filter(Queue::isStream).forEach(upkeep::watch);
        review();
        replays.resume();
    }

    /** Gives exchanges the archives, and queues the positions, that their settings now ask for. */
    public void review() {
        List<Resource> changed = vhost.topology().streams().takeChanged();
        if (!changed.isEmpty()) {
            changed.stream().filter(each -> !each.isQueue()).forEach(exchange -> archives.review(exchange.name()));
            positions.review(changed.stream()
                    .filter(Resource::isQueue)
                    .map(Resource::name)
                    .toList());
        }
    }

    public boolean hasWork() {
        return upkeep.hasWork() || positions.hasWork() || vhost.streamReads().hasWork();
    }

    /** Does a slice of the work. */
    public void work() {
        review();
        upkeep.work();
        vhost.streamReads().work();
        positions.work();
    }
}
