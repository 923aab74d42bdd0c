package io.quayside.core.vhost;

import io.quayside.core.access.Principal;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One request from the server itself, whose answer a thread waits for. */
final class Errand<R> implements Client.Listener, Reply<R> {
    private final BlockingQueue<Runnable> results = new LinkedBlockingQueue<>();
    private @Nullable R answer;
    private @Nullable Refusal refusal;

    /** @param isServing false once no answer can come */
    R run(Vhost vhost, Request<R> request, BooleanSupplier isServing) throws IOException, InterruptedException {
        Client client = vhost.connect(Principal.SERVER, results::add, this);
        try {
            client.openSession(Session.AfterRefusal.CARRY_ON, timeoutMillis -> {})
                    .ask(request, this);
            client.flush();
            while (answer == null) {
                Runnable next = results.poll(100, TimeUnit.MILLISECONDS);
                if (next != null) {
                    next.run();
                } else if (!isServing.getAsBoolean() && results.isEmpty()) {
                    throw new IOException("vhost '" + vhost.name() + "' has stopped");
                }
                if (refusal != null) {
                    throw refusal;
                }
            }
            return answer;
        } finally {
            client.close();
        }
    }

    @Override
    public void answer(R given) {
        answer = given;
    }

    @Override
    public void refused(Refusal given) {
        refusal = given;
    }

    @Override
    public void afterResults() {}

    @Override
    public void stopped(String reason) {}

    @Override
    public void failed(Throwable cause) {
        throw new IllegalStateException(cause);
    }
}
