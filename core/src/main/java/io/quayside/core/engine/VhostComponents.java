package io.quayside.core.engine;

import io.quayside.core.consume.ConsumeComponents;
import io.quayside.core.deadletter.DeadLetterComponents;
import io.quayside.core.declare.DeclareComponents;
import io.quayside.core.dispatch.DispatchComponents;
import io.quayside.core.inspect.InspectComponents;
import io.quayside.core.journal.Journal;
import io.quayside.core.memory.VhostMemory;
import io.quayside.core.publish.PublishComponents;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.state.DiskReads;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.ResourceAlarm;
import io.quayside.core.state.StreamReads;
import io.quayside.core.state.TopologyAuditor;
import io.quayside.core.state.VhostContext;
import io.quayside.core.state.VhostState;
import io.quayside.core.stream.StreamComponents;
import io.quayside.core.time.Timers;
import io.quayside.core.txn.TransactionComponents;
import java.util.concurrent.Executor;

/** The packages of one vhost, built from the lowest layer up. Each is given only the layers below it. */
final class VhostComponents {
    final VhostContext vhost;
    final SessionComponents sessions;
    final DispatchComponents dispatch;
    final PublishComponents publish;
    final DeadLetterComponents deadLetters;
    final DeclareComponents declare;
    final StreamComponents streams;
    final ConsumeComponents consume;
    final TransactionComponents transactions;
    final InspectComponents inspect;

    VhostComponents(VhostSetup setup, VhostMemory memory, Executor writer) {
        vhost = context(setup, memory, writer);
        sessions = new SessionComponents(vhost);
        dispatch = new DispatchComponents(vhost, sessions.consumers);
        publish = new PublishComponents(vhost, sessions, dispatch);
        deadLetters = new DeadLetterComponents(vhost, sessions, dispatch, publish);
        declare = new DeclareComponents(vhost, sessions, dispatch.duePages, publish.parking, deadLetters.processor);
        streams = new StreamComponents(vhost, sessions, dispatch, publish, declare);
        consume = new ConsumeComponents(vhost, sessions, dispatch, deadLetters, declare);
        transactions =
                new TransactionComponents(vhost, sessions.lookup, dispatch.monitor.firehose, publish, consume.leases);
        inspect = new InspectComponents(vhost, sessions, dispatch, publish.router, transactions.local);
    }

    private static VhostContext context(VhostSetup setup, VhostMemory memory, Executor writer) {
        Journal journal = setup.journal();
        Timers timers = new Timers(setup.clock());
        QueueStorage storage = new QueueStorage(timers, journal, memory);
        VhostState state = new VhostState(storage, setup.reader(), setup.aliases());
        DiskReads reads = new DiskReads(journal, storage, writer);
        return new VhostContext(
                setup.name(),
                state,
                new FactRecorder(
                        state, journal, timers, new TopologyAuditor(setup.name(), state.topology(), setup.audit())),
                storage,
                reads,
                new StreamReads(reads, storage),
                timers,
                new ResourceAlarm(
                        setup.name(),
                        journal,
                        memory.queueState,
                        () -> setup.quota().mustLeaveDisk(storage.storedBytes())),
                setup.quota(),
                setup.reader(),
                setup.random());
    }
}
