package io.quayside.bridge.local;

import io.quayside.bridge.pump.Target;
import io.quayside.bridge.pump.Threads;
import io.quayside.bridge.pump.Verdict;
import io.quayside.core.access.Principal;
import io.quayside.core.request.Alarm;
import io.quayside.core.request.Delivery;
import io.quayside.core.request.Placement;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.vhost.Session;
import io.quayside.core.vhost.VhostHandle;
import io.quayside.core.vhost.Visit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands messages to a vhost that another node may lead, a batch at a time. Nothing overtakes what was refused. */
public final class DistantTarget implements Target {
    private final Supplier<VhostHandle> vhost;
    private final Request<?> preparation;
    private final Function<Delivery, Request<Placement>> handOver;
    private final ExecutorService thread;

    /** For that thread. Null from a failure until the next connect. */
    private @Nullable Visit visit;

    public DistantTarget(
            Supplier<VhostHandle> vhost, Request<?> preparation, Function<Delivery, Request<Placement>> handOver) {
        this.vhost = vhost;
        this.preparation = preparation;
        this.handOver = handOver;
        this.thread = Threads.pool("bridge-to-vhost", 1);
    }

    @Override
    public CompletableFuture<?> connect() {
        return inTurn(() -> {
            leave();
            visit = vhost.get().visit(Principal.BRIDGE, Session.AfterRefusal.CLOSE);
            return visit.ask(preparation);
        });
    }

    @Override
    public CompletableFuture<List<Verdict>> send(List<Delivery> batch) {
        List<Request<Placement>> requests = batch.stream().map(handOver).toList();
        return inTurn(() -> {
            Alarm alarm = vhost.get().alarm();
            if (visit == null || alarm != null) {
                throw LocalTarget.turnedAway(alarm);
            }
            Visit.Results<Placement> results = visit.askEach(requests);
            List<Verdict> verdicts = new ArrayList<>();
            results.answers().forEach(placement -> verdicts.add(LocalTarget.verdictOn(placement)));
            for (Refusal refusal : results.refusals()) {
                leave();
                verdicts.add(LocalTarget.verdictOn(refusal));
                verdicts.addAll(Collections.nCopies(requests.size() - verdicts.size(), Verdict.again(refusal.text())));
            }
            return verdicts;
        });
    }

    private interface Step<R> {
        R run() throws IOException;
    }

    private <R> CompletableFuture<R> inTurn(Step<R> step) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return step.run();
                    } catch (IOException | Refusal e) {
                        leave();
                        throw new CompletionException(e);
                    }
                },
                thread);
    }

    private void leave() {
        Optional.ofNullable(visit).ifPresent(Visit::close);
        visit = null;
    }

    @Override
    public void close() {
        thread.execute(this::leave);
    }
}
