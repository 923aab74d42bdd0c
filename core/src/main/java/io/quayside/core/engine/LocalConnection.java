package io.quayside.core.engine;

import io.quayside.core.access.Principal;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.Session;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.session.Call;
import io.quayside.core.session.ConnectionState;
import io.quayside.core.session.FlowWindow;
import io.quayside.core.session.SessionState;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A connection to a writer in this process. This is the client thread's side, and {@link ConnectionState} is the writer's. */
final class LocalConnection implements VhostConnection, ConnectionState.Client {
    final ConnectionState state;

    private final VhostRuntime vhost;
    private final Writer writer;
    private final Executor executor;
    private final Listener listener;
    private final MemoryAccount publishes;
    private final MemoryAccount deliveries;

    /** The requests that have been flushed and are not yet on disk. */
    private final FlowWindow submitted;

    private final AtomicBoolean toldOfStop = new AtomicBoolean();
    private List<Call<?>> batch = new ArrayList<>();
    private long lastSessionId;
    private long batchBytes;
    private long reservedBytes;
    private long heldBytes;
    private long unwrittenBytes;
    private boolean writable = true;
    private boolean publishedDuringStop;
    private boolean closed;

    LocalConnection(
            VhostRuntime vhost,
            Writer writer,
            Principal principal,
            @Nullable ConnectionInfo info,
            Executor executor,
            Listener listener) {
        this.vhost = vhost;
        this.writer = writer;
        this.executor = executor;
        this.listener = listener;
        this.publishes = writer.memory.publishes;
        this.deliveries = principal == Principal.BRIDGE ? writer.memory.bridgeDeliveries : writer.memory.deliveries;
        this.submitted = new FlowWindow(publishes, writer.isReplicated());
        this.state = new ConnectionState(
                this, principal, info, writer.parts.sessions.replies, deliveries, writer.isReplicated());
    }

    @Override
    public Session openSession(Session.AfterRefusal afterRefusal, LongConsumer onOverdue) {
        return new LocalSession(new SessionState(++lastSessionId, state, afterRefusal, onOverdue));
    }

    @Override
    public void flush() {
        if (batch.isEmpty() || closed) {
            return;
        }
        List<Call<?>> calls = batch;
        long bytes = batchBytes;
        boolean hasMessages = bytes > (long) calls.size() * RequestTable.REQUEST_BYTES;
        publishedDuringStop |= hasMessages && vhost.isStopping();
        batch = new ArrayList<>();
        batchBytes = 0;
        submitted.add(bytes);
        writer.inbox.executeAfter(executor, () -> writer.submit(state, calls, () -> submitted.add(-bytes)));
    }

    @Override
    public boolean isCongested() {
        return submitted.isFull() || publishedDuringStop;
    }

    @Override
    public boolean reserveMemory(long bytes) {
        if (bytes != reservedBytes && !closed) {
            if (publishes.tryAdd(bytes - reservedBytes)) {
                reservedBytes = bytes;
            } else {
                publishes.add(-reservedBytes);
                reservedBytes = 0;
            }
        }
        return bytes == reservedBytes || closed;
    }

    @Override
    public long maxReservation() {
        return publishes.limit();
    }

    @Override
    public void setWritable(boolean nowWritable) {
        writable = nowWritable;
        if (writable) {
            markWritten(unwrittenBytes);
        }
    }

    @Override
    public long unwrittenBytes() {
        return unwrittenBytes;
    }

    @Override
    public void markWritten(long bytes) {
        if (bytes > 0 && !closed) {
            unwrittenBytes -= bytes;
            writer.inbox.executeAfter(executor, () -> writer.written(state, bytes));
        }
    }

    @Override
    public void setHeldBytes(long bytes) {
        if (bytes != heldBytes && !closed) {
            deliveries.add(bytes - heldBytes);
            heldBytes = bytes;
        }
    }

    @Override
    public void setFailing(boolean failing) {
        state.isFailing = failing;
    }

    @Override
    public void close() {
        if (!closed) {
            flush();
            reserveMemory(0);
            setHeldBytes(0);
            closed = true;
            vhost.forget(this);
            // From here on only the writer touches the window.
            writer.inbox.execute(() -> writer.disconnect(state, submitted::clear));
        }
    }

    @Override
    public void sendResults(List<Runnable> results, long deliveredBytes) {
        executor.execute(() -> {
            try {
                runResults(results, deliveredBytes);
            } catch (RuntimeException | Error e) {
                close();
                listener.failed(e);
            }
        });
    }

    private void runResults(List<Runnable> results, long deliveredBytes) {
        for (int i = 0; i < results.size() && !closed; i++) {
            results.get(i).run();
        }
        if (!closed) {
            unwrittenBytes += deliveredBytes;
            listener.afterResults();
            flush();
            setWritable(writable);
        }
    }

    /** Any thread may call it, and more than once. */
    @Override
    public void stop(String reason) {
        if (toldOfStop.compareAndSet(false, true)) {
            sendResults(List.of(() -> listener.stopped(reason)), 0);
            executor.execute(this::close);
        }
    }

    private final class LocalSession implements Session {
        private final SessionState session;

        LocalSession(SessionState session) {
            this.session = session;
        }

        @Override
        public long id() {
            return session.id;
        }

        @Override
        public <R> void ask(Request<R> request, Set<Resource> granted, Reply<R> reply) {
            batch.add(new Call<>(session, request, granted, reply));
            batchBytes += writer.table.rowOf(request).sizeOf(request);
        }
    }
}
