package io.quayside.core.consume;

import io.quayside.core.deadletter.DeadLetterComponents;
import io.quayside.core.declare.DeclareComponents;
import io.quayside.core.dispatch.DispatchComponents;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.state.VhostContext;

/** The parts of this package that one vhost has. */
public final class ConsumeComponents {
    public final ConsumerManager consumers;
    public final LeaseManager leases;

    public ConsumeComponents(
            VhostContext vhost,
            SessionComponents sessions,
            DispatchComponents dispatch,
            DeadLetterComponents deadLetters,
            DeclareComponents declare) {
        consumers = new ConsumerManager(
                vhost.state(),
                vhost.recorder(),
                sessions.lookup,
                sessions.consumers,
                declare.queues,
                declare.idleQueues,
                dispatch.attempts,
                vhost.streamReads(),
                vhost.timers());
        leases = new LeaseManager(
                vhost.recorder(),
                sessions.lookup,
                sessions.consumers,
                deadLetters.processor,
                deadLetters.trimmer,
                dispatch.monitor,
                vhost.timers());
    }
}
