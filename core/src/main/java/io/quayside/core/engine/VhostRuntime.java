package io.quayside.core.engine;

import static java.util.Objects.requireNonNull;

import io.quayside.core.access.Principal;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.PeerBroker;
import io.quayside.core.api.Request;
import io.quayside.core.api.ResourceDirectory;
import io.quayside.core.api.Session;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.report.Damage;
import io.quayside.core.report.VhostEventCounter;
import io.quayside.core.report.VhostSample;
import io.quayside.core.session.FlowWindow;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.QueueDefinition;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens, runs and stops one vhost's {@link Writer}, and connects clients to it. Thread-safe. */
public final class VhostRuntime implements LocalVhost {
    public static final String SHUTTING_DOWN = "the server is shutting down";

    private static final long STUCK_MILLIS = 60_000;

    /** A clean stop that decides nothing for this long is waiting for a stalled disk or quorum, and is cut short. */
    private static final long STOP_TIMEOUT_MILLIS = 5000;

    private static final long MILLIS_BETWEEN_STOP_CHECKS = 10;

    private final VhostSetup setup;
    final Writer writer;

    private volatile @Nullable WriterThread thread;

    /** Null until a stop begins, or the writer fails. */
    private volatile @Nullable String stopReason;

    /** Kept here and not by the writer, so that a connection is told of the end even if the writer never saw it. */
    private final Set<LocalConnection> connections = ConcurrentHashMap.newKeySet();

    private VhostRuntime(VhostSetup setup) {
        this.setup = setup;

        this.writer = new Writer(setup, this::wake);
    }

    private void wake() {
        WriterThread writing = thread;
        if (writing != null) {
            writing.wake();
        }
    }

    /** Recovers what the journal holds. Nothing is served until {@link #start} or {@link #turn}. */
    public static VhostRuntime open(VhostSetup setup) throws IOException {
        VhostRuntime vhost = new VhostRuntime(setup);
        try {
            vhost.writer.recover();
        } catch (IOException | RuntimeException e) {
            vhost.end("the vhost cannot be opened");
            setup.journal().close();
            throw e;
        }
        return vhost;
    }

    @Override
    public String name() {
        return setup.name();
    }

    @Override
    public @Nullable Alarm alarm() {
        return writer.parts.vhost.alarm().current();
    }

    @Override
    public boolean hasRoomToPublish(long bytes) {
        return bytes <= FlowWindow.NARROW_BYTES || writer.memory.publishes.hasRoomFor(bytes);
    }

    /** The queues that are out of service. */
    public List<Damage> damage() {
        return writer.damagedQueues.all();
    }

    @Override
    public long addBytesDuringAlarm(long bytes) {
        return writer.parts.vhost.alarm().addBytesDuringAlarm(bytes);
    }

    @Override
    public ResourceDirectory<QueueDefinition> queues() {
        return topology().directories().queues;
    }

    @Override
    public VhostEventCounter events() {
        return writer.parts.vhost.recorder().events();
    }

    @Override
    public long topologyVersion() {
        return topology().version();
    }

    @Override
    public boolean hasEventBindings() {
        return topology().hasEventBindings();
    }

    @Override
    public int queueCount() {
        return writer.queueCount();
    }

    @Override
    public long storedBytes() {
        return writer.storedBytes();
    }

    @Override
    public List<String> directReplyQueues() {
        return topology().directories().queues.ownNamesStartingWith(QueueDefinition.REPLY_TO);
    }

    @Override
    public void setPeer(@Nullable PeerBroker peer) {
        writer.parts.sessions.peerLink.set(peer);
    }

    private TopologyState topology() {
        return writer.parts.vhost.topology();
    }

    @Override
    public ResourceDirectory<ExchangeDefinition> exchanges() {
        return topology().directories().exchanges;
    }

    @Override
    public VhostConnection connect(
            Principal principal, @Nullable ConnectionInfo info, Executor executor, VhostConnection.Listener listener) {
        LocalConnection connection = new LocalConnection(this, writer, principal, info, executor, listener);
        connections.add(connection);
        writer.inbox.execute(() -> writer.connect(connection.state));
        // Read after the add, so that either this thread or the stopping thread tells the connection.
        String reason = stopReason;
        if (reason != null) {
            connection.stop(reason);
        }
        return connection;
    }

    void forget(LocalConnection connection) {
        connections.remove(connection);
    }

    boolean isStopping() {
        return stopReason != null;
    }

    /** Asks as the server itself, and does not wait. */
    public void sendAsServer(Request<?> request) {
        VhostConnection connection = connect(Principal.SERVER, null, unheard -> {}, VhostConnection.Listener.NONE);
        connection
                .openSession(Session.AfterRefusal.CONTINUE, timeoutMillis -> {})
                .tell(request);
        connection.close();
    }

    /** The caller must close the snapshot. */
    public Snapshot snapshot() throws IOException {
        CompletableFuture<Snapshot> result = new CompletableFuture<>();
        writer.inbox.execute(() -> writer.snapshot(result));
        try {
            while (isServing() && !result.isDone()) {
                TimeUnit.MILLISECONDS.sleep(1);
            }
            result.completeExceptionally(new IOException("the vhost has stopped"));
            return result.get();
        } catch (ExecutionException e) {
            throw new IOException("vhost '" + name() + "' cannot be copied: " + e.getCause(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while copying vhost '" + name() + "'", e);
        }
    }

    @Override
    public CompletableFuture<VhostSample> sample(boolean everyQueue) {
        return everyQueue || writer.parts.vhost.storage().changes().hasChanges()
                ? CompletableFuture.supplyAsync(() -> writer.parts.inspect.sampler.sample(everyQueue), writer.inbox)
                : CompletableFuture.completedFuture(VhostSample.UNCHANGED);
    }

    @Override
    public boolean isResponsive() {
        return isServing() && setup.clock().millis() - writer.lastHousekeeping() < STUCK_MILLIS;
    }

    private boolean isServing() {
        WriterThread writing = thread;
        return writing != null && !writing.isFinished();
    }

    /**
     * Runs the writer's turns in the background. If the writer fails, its clients are told, and then {@code onFailure}.
     */
    public void start(Consumer<Throwable> onFailure) {
        WriterThread writing = new WriterThread("writer-" + name(), new BackgroundTurns(onFailure));
        thread = writing;
        writing.start();
    }

    /**
     * Takes one turn on the caller's thread, in place of {@link #start}. Returns true if there is more work to do now.
     */
    public boolean turn() {
        return writer.turn() == 0;
    }

    /** Stops serving, and returns when everything is stored. */
    public void stop() throws IOException {
        stop(SHUTTING_DOWN);
    }

    /**
     * Starts to finish the requests that connections have read, and does not wait. {@link #stop} must follow.
     *
     * @param reason what the clients are told
     */
    public synchronized void beginStop(String reason) {
        if (!isStopping()) {
            stopReason = reason;
            writer.beginStop(reason);
        }
    }

    /** @param reason what the clients are told */
    public void stop(String reason) throws IOException {
        beginStop(reason);
        WriterThread writing = thread;
        if (writing == null) {
            finishStop();
        } else {
            writing.awaitFinished();
        }
    }

    private void finishStop() throws IOException {
        writer.stop();
        end(requireNonNull(stopReason));
    }

    /** Tells the connections that the vhost has ended. Results that still wait for the disk are never released. */
    private void end(String reason) {
        stopReason = reason;
        connections.forEach(connection -> connection.stop(reason));
        writer.memory.close();
    }

    /**
     * Ordinary turns, and then a last turn that stops the writer or gives up on it. The last turn waits for the disk,
     * so the turn before it returns 0, which keeps it off the thread that idle writers share.
     */
    private final class BackgroundTurns implements WriterThread.Turns {
        private final Consumer<Throwable> onFailure;
        private @Nullable Throwable failure;
        private boolean ending;

        BackgroundTurns(Consumer<Throwable> onFailure) {
            this.onFailure = onFailure;
        }

        @Override
        public long take() {
            try {
                if (!ending) {
                    long restMillis = writer.turn();
                    ending = isStopping();
                    return ending ? 0 : restMillis;
                } else if (failure == null) {
                    turnUntilReadyToStop();
                    finishStop();
                    return WriterThread.FINISHED;
                }
            } catch (IOException | RuntimeException | Error e) {
                failure = e;
                ending = true;
                return 0;
            }
            abandon(failure);
            return WriterThread.FINISHED;
        }

        private void abandon(Throwable cause) {
            try {
                end("the server has failed; its log says why");
                setup.journal().close();
            } catch (IOException | RuntimeException alsoFailed) {
                cause.addSuppressed(alsoFailed);
            } finally {
                onFailure.accept(cause);
            }
        }
    }

    private void turnUntilReadyToStop() {
        long progressAt = setup.clock().millis();
        while (!writer.isReadyToStop() && setup.clock().millis() - progressAt < STOP_TIMEOUT_MILLIS) {
            long decidedBefore = writer.requestsDecided();
            turnAndWait(MILLIS_BETWEEN_STOP_CHECKS);
            progressAt =
                    writer.requestsDecided() > decidedBefore ? setup.clock().millis() : progressAt;
        }
    }

    private void turnAndWait(long atMostMillis) {
        long idleMillis = Math.min(writer.turn(), atMostMillis);
        if (idleMillis > 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(idleMillis));
        }
    }
}
