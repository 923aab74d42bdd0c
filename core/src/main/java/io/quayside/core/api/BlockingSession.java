package io.quayside.core.api;

import io.quayside.core.access.Principal;
import io.quayside.core.audit.Actor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** A connection with one session, for a thread that waits for each answer, as the management API's threads do. */
public final class BlockingSession implements AutoCloseable {
    /** The connection's executor. The waiting thread runs these tasks. */
    private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

    private final String vhostName;
    private final VhostConnection connection;
    private final Session session;
    private @Nullable String stopReason;

    public BlockingSession(Vhost vhost, Principal principal) {
        this.vhostName = vhost.name();
        this.connection = vhost.connect(principal, null, tasks::add, new StopListener());
        this.session = connection.openSession(Session.AfterRefusal.CONTINUE, timeoutMillis -> {});
    }

    /** @param actor to whom the audit trail attributes the session's changes */
    public BlockingSession(Vhost vhost, Principal principal, Actor actor) {
        this(vhost, principal);
        session.tell(new Request.SetActor(actor));
    }

    /** @throws Refusal if the vhost refuses */
    public <R> R ask(Request<R> request) throws IOException {
        return askAll(List.of(request)).get(0);
    }

    /**
     * Sends the requests in one batch, which waits for the disk once.
     *
     * @throws Refusal the first refusal, after every request has been decided
     */
    public <R> List<R> askAll(List<? extends Request<? extends R>> requests) throws IOException {
        List<R> answers = new ArrayList<>();
        List<Refusal> refusals = new ArrayList<>();
        for (Request<? extends R> request : requests) {
            session.ask(request, Reply.of(answers::add, refusals::add));
        }
        connection.flush();
        while (answers.size() + refusals.size() < requests.size()) {
            runNextTask();
        }
        if (!refusals.isEmpty()) {
            throw refusals.get(0);
        }
        return answers;
    }

    private void runNextTask() throws IOException {
        if (stopReason != null) {
            throw new UnavailableException("vhost '" + vhostName + "' is not available: " + stopReason);
        }
        try {
            tasks.take().run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for vhost '" + vhostName + "'", e);
        }
    }

    /** The messages that the session still holds go back to their queues. */
    @Override
    public void close() {
        connection.close();
    }

    private final class StopListener implements VhostConnection.Listener {
        @Override
        public void afterResults() {}

        @Override
        public void stopped(String reason) {
            stopReason = reason;
        }

        @Override
        public void failed(Throwable cause) {
            throw new IllegalStateException(cause);
        }
    }
}
