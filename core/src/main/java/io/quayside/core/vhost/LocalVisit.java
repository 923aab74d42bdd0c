package io.quayside.core.vhost;

import io.quayside.core.access.Principal;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import io.quayside.core.request.Unavailable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A visit to a writer in this process. */
final class LocalVisit implements Visit {
    private static final long PATIENCE_MILLIS = 100;

    private final BlockingQueue<Runnable> results = new LinkedBlockingQueue<>();
    private final Vhost vhost;
    private final Client client;
    private final Session session;
    private final boolean closesAtRefusal;

    LocalVisit(Vhost vhost, Principal principal, Session.AfterRefusal afterRefusal) {
        this.vhost = vhost;
        this.client = vhost.connect(principal, null, results::add, Client.Listener.DEAF);
        this.session = client.openSession(afterRefusal, timeoutMillis -> {});
        this.closesAtRefusal = afterRefusal == Session.AfterRefusal.CLOSE;
    }

    @Override
    public <R> Results<R> askEach(List<? extends Request<R>> requests) throws IOException {
        List<R> answers = new ArrayList<>();
        List<Refusal> refusals = new ArrayList<>();
        requests.forEach(request -> session.ask(request, Reply.of(answers::add, refusals::add)));
        client.flush();
        while (answers.size() + refusals.size() < requests.size() && (refusals.isEmpty() || !closesAtRefusal)) {
            nextResult().run();
        }
        return new Results<>(answers, refusals);
    }

    private Runnable nextResult() throws IOException {
        try {
            Runnable next = results.poll(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
            if (next == null && !vhost.isServing() && results.isEmpty()) {
                throw new Unavailable("vhost '" + vhost.name() + "' has stopped");
            }
            return next == null ? () -> {} : next;
        } catch (InterruptedException e) {
            throw vhost.interrupted(e);
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
