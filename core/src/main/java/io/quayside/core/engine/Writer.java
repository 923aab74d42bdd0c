package io.quayside.core.engine;

import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.memory.VhostMemory;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.session.Call;
import io.quayside.core.session.ConnectionState;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.FlowWindow;
import io.quayside.core.session.ReplyDispatcher;
import io.quayside.core.state.DamagedQueues;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.VhostState;
import io.quayside.core.time.Timers;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The loop of the one thread that owns a vhost. Each {@link #turn} decides requests, does background work, hands facts to the
 * journal and releases the results whose facts are durable. Other threads may call only the methods that say so.
 */
final class Writer {
    private static final int TIMERS_PER_TURN = 1024;
    private static final long HOUSEKEEPING_MILLIS = 1000;

    // Any thread may use these.
    final WriterInbox inbox;
    final VhostMemory memory;
    final RequestTable table;
    final DamagedQueues damagedQueues;

    final VhostComponents parts;
    private final Journal journal;
    private final VhostState state;
    private final QueueStorage storage;
    private final FactRecorder recorder;
    private final Timers timers;
    private final ReplyDispatcher replies;
    private final Set<ConnectionState> connections;
    private final BackgroundWork background;
    private final SessionCloser closer;
    private final RequestScheduler scheduler;
    private final CleanStop cleanStop;
    private volatile long lastHousekeeping;
    private volatile int queueCount;
    private volatile long storedBytes;

    Writer(VhostSetup setup, Runnable wake) {
        inbox = new WriterInbox(wake);
        memory = new VhostMemory(setup.memory(), setup.name());
        parts = new VhostComponents(setup, memory, inbox);
        journal = setup.journal();
        state = parts.vhost.state();
        storage = parts.vhost.storage();
        recorder = parts.vhost.recorder();
        timers = parts.vhost.timers();
        replies = parts.sessions.replies;
        connections = parts.sessions.connections;

        damagedQueues = new DamagedQueues(setup.name(), state.topology(), storage);
        background = new BackgroundWork(parts, damagedQueues);
        storage.setListener(background);
        closer = new SessionCloser(
                parts.sessions.clientIds,
                parts.consume,
                parts.declare,
                parts.transactions,
                parts.vhost.recorder().events());
        table = RequestHandlers.table(parts, closer);
        RequestDispatcher dispatcher = new RequestDispatcher(table, parts, background, closer, inbox);
        scheduler = new RequestScheduler(dispatcher, recorder, replies, parts.vhost.reads(), memory.publishes);
        cleanStop = new CleanStop(scheduler, replies, parts.dispatch.dispatcher, connections);
    }

    /** Replays the journal, and takes up the background work that was under way. */
    void recover() throws IOException {
        journal.recover(new Replay(state, storage, recorder), new JournalListener());
        parts.deadLetters.processor.resume(state.topology().queues());
        state.topology().queues().forEach(parts.deadLetters.trimmer::watch);
        parts.declare.policies.review();
        parts.deadLetters.redrives.resume();
        parts.publish.atLeastOnce.resume();
        parts.streams.resume();
        parts.consume.consumers.markUntrackedDeliveriesUncertain();
        checkpoint();
        runHousekeeping();
        updateAlarm();
        publishUsage();
    }

    /** Returns how many milliseconds may pass before the next turn, unless a task is posted. */
    long turn() {
        timers.readClock();
        inbox.runSome();
        scheduler.work();
        background.catchUp();
        timers.runDue(TIMERS_PER_TURN);
        background.expire();
        background.catchUp();

        boolean hasMoreToTidy = storage.releaseDiscardedBodies();
        state.shrink(recorder.batch());
        boolean checkpointIsDue = journal.wantsCheckpoint(storage.released());
        boolean preparingCheckpoint = checkpointIsDue && storage.prepareCheckpoint(recorder.batch());
        recorder.appendIfDue();
        parts.vhost.reads().startPending();
        if (checkpointIsDue && !preparingCheckpoint) {
            checkpoint();
        }

        updateAlarm();
        publishUsage();
        damagedQueues.forgetPurgedQueues();
        replies.flush();
        boolean busy =
                hasMoreToTidy || preparingCheckpoint || !inbox.isEmpty() || scheduler.hasWork() || background.hasWork();
        return busy ? 0 : Math.max(0, timers.nextDeadline() - timers.now());
    }

    private void checkpoint() {
        if (journal.supportsPaging()) {
            parts.consume.consumers.endUntrackedDeliveryOnIdleQueues();
            Checkpoint checkpoint = state.checkpoint(recorder.batch());
            recorder.append();
            journal.checkpoint(checkpoint);
        }
    }

    private void runHousekeeping() {
        lastHousekeeping = timers.now();
        journal.runHousekeeping();
        parts.vhost.reads().forgetIdleReaders();
        parts.vhost.streamReads().dropIdleBuffers();
        parts.dispatch.selectors.clearCache();
        state.forgetExpired(timers.now());
        parts.sessions.consumers.retryWaitingForMemory();
        timers.at(timers.now() + HOUSEKEEPING_MILLIS, this::runHousekeeping);
    }

    /** Any thread may call it. */
    long lastHousekeeping() {
        return lastHousekeeping;
    }

    /** Any thread may call it. */
    boolean isReplicated() {
        return journal.isReplicated();
    }

    private void publishUsage() {
        queueCount = state.topology().listedQueueCount();
        storedBytes = storage.storedBytes();
    }

    /** Any thread may call it. */
    int queueCount() {
        return queueCount;
    }

    /** Any thread may call it. */
    long storedBytes() {
        return storedBytes;
    }

    private void updateAlarm() {
        state.reportMemory();
        if (parts.vhost.alarm().update(timers.now())) {
            // An empty result makes each connection's listener look at the alarm.
            connections.forEach(connection -> connection.addResult(() -> {}, 0));
        }
    }

    /** The snapshot holds all that has been decided so far. */
    void snapshot(CompletableFuture<Snapshot> result) {
        recorder.append();
        journal.snapshot(result);
    }

    void connect(ConnectionState connection) {
        connections.add(connection);
        countIfClient(connection, VhostEvent.CONNECTION_OPENED);
    }

    private void countIfClient(ConnectionState connection, VhostEvent event) {
        if (connection.info != null) {
            recorder.events().count(event);
        }
    }

    /** @param onStored runs on the connection's thread, once the requests no longer take up memory on their way to disk */
    void submit(ConnectionState connection, List<Call<?>> calls, Runnable onStored) {
        scheduler.add(connection, calls, position -> connection.replies.addUnfenced(position, 0, onStored));
    }

    /** The connection has written this many bytes of deliveries to its socket, and so has room for more. */
    void written(ConnectionState connection, long bytes) {
        ConsumerRegistry consumers = parts.sessions.consumers;
        connection.unwritten.add(-bytes);
        connection.blockedConsumers.forEach(consumers::offerTo);
        connection.blockedConsumers.clear();
        if (bytes > FlowWindow.NARROW_BYTES) {
            consumers.retryWaitingForMemory();
        }
    }

    /** @param onStored runs on the writer's thread, once all that the connection sent is on disk */
    void disconnect(ConnectionState connection, Runnable onStored) {
        scheduler.add(connection, List.of(), position -> {
            if (connections.remove(connection)) {
                countIfClient(connection, VhostEvent.CONNECTION_CLOSED);
            }
            if (cleanStop.hasToldClients()) {
                closer.disconnectForStop(connection);
            } else {
                closer.disconnect(connection);
            }
            replies.whenCommitted(recorder.position(), onStored);
        });
    }

    /** Any thread may call it. Turns should follow until {@link #isReadyToStop}, and then {@link #stop}. */
    void beginStop(String reason) {
        inbox.execute(() -> cleanStop.begin(reason));
    }

    boolean isReadyToStop() {
        return cleanStop.isComplete() || journal.isHalted();
    }

    long requestsDecided() {
        return scheduler.decided();
    }

    /** Ends every session, stores the state, and releases the results that were waiting for the disk. */
    void stop() throws IOException {
        timers.readClock();
        // Requests that connections have already posted still count, acknowledgements above all.
        inbox.runPosted();
        while (scheduler.hasWork()) {
            scheduler.work();
            state.shrink(recorder.batch());
        }
        connections.forEach(closer::disconnectForStop);
        checkpoint();
        journal.close();
        while (!inbox.isEmpty()) {
            inbox.runSome();
        }
        replies.flush();
    }

    /** The journal calls this on its own threads. */
    private final class JournalListener implements Journal.Listener {
        @Override
        public void committed(long position) {
            inbox.execute(() -> replies.committed(position));
        }

        @Override
        public void pageDamaged(long pageId) {
            inbox.execute(() -> damagedQueues.pageIsDamaged(pageId));
        }

        @Override
        public void failed(Throwable cause) {
            inbox.execute(() -> {
                throw new IllegalStateException("the journal failed: " + cause, cause);
            });
        }
    }
}
