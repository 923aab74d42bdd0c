package io.quayside.core.vhost;

import io.quayside.core.access.Principal;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A session for a thread that waits for each answer, as the management API's do. */
public final class Visit implements AutoCloseable {
    private static final long PATIENCE_MILLIS = 100;

    private final BlockingQueue<Runnable> results = new LinkedBlockingQueue<>();
    private final Vhost vhost;
    private final Client client;
    private final Session session;

    Visit(Vhost vhost, Principal principal) {
        this.vhost = vhost;
        this.client = vhost.connect(principal, null, results::add, new Deaf());
        this.session = client.openSession(Session.AfterRefusal.CARRY_ON, timeoutMillis -> {});
    }

    /** @throws Refusal if that is the answer */
    public <R> R ask(Request<R> request) throws IOException {
        return askAll(List.of(request)).get(0);
    }

    /** In one batch, which waits for the disk once. */
    public <R> List<R> askAll(List<? extends Request<R>> requests) throws IOException {
        List<R> answers = new ArrayList<>();
        List<Refusal> refusals = new ArrayList<>();
        requests.forEach(request -> session.ask(request, Reply.of(answers::add, refusals::add)));
        client.flush();
        while (answers.size() + refusals.size() < requests.size()) {
            nextResult().run();
        }
        if (!refusals.isEmpty()) {
            throw refusals.get(0);
        }
        return answers;
    }

    private Runnable nextResult() throws IOException {
        try {
            Runnable next = results.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
            if (next == null && !vhost.isServing() && results.isEmpty()) {
                throw new IOException("vhost '" + vhost.name() + "' has stopped");
            }
            return next == null ? () -> {} : next;
        } catch (InterruptedException e) {
            throw vhost.interrupted(e);
        }
    }

    /** What it holds goes back to its queues. */
    @Override
    public void close() {
        client.close();
    }

    private static final class Deaf implements Client.Listener {
        @Override
        public void afterResults() {}

        @Override
        public void stopped(String reason) {}

        @Override
        public void failed(Throwable cause) {
            throw new IllegalStateException(cause);
        }
    }
}
