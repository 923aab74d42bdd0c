package io.quayside.core.deadletter;

import io.quayside.core.dispatch.DispatchComponents;
import io.quayside.core.publish.PublishComponents;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.state.VhostContext;

/** The parts of this package that one vhost has. */
public final class DeadLetterComponents {
    public final DeadLetterProcessor processor;
    public final DeadlineProcessor deadlines;
    public final OverflowTrimmer trimmer;
    public final RedriveTasks redrives;
    public final ChosenMessages chosen;

    public DeadLetterComponents(
            VhostContext vhost, SessionComponents sessions, DispatchComponents dispatch, PublishComponents publish) {
        processor = new DeadLetterProcessor(
                vhost.recorder(), publish.forwarder, vhost.storage(), vhost.reads(), vhost.timers());
        deadlines = new DeadlineProcessor(
                vhost.recorder(), sessions.consumers, processor, vhost.reads(), dispatch.dispatcher, dispatch.duePages);
        trimmer = new OverflowTrimmer(processor, vhost.reads(), dispatch.dispatcher, vhost.timers());
        chosen = new ChosenMessages(vhost, sessions, publish.admission, publish.enqueuer);
        redrives = new RedriveTasks(vhost, sessions.lookup, sessions.replies, publish.admission, publish.enqueuer);
    }
}
