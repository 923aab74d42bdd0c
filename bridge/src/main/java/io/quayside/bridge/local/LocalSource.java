package io.quayside.bridge.local;

import static java.util.Objects.requireNonNull;

import io.quayside.bridge.pump.Intake;
import io.quayside.bridge.pump.Source;
import io.quayside.bridge.pump.Verdict;
import io.quayside.core.access.Principal;
import io.quayside.core.request.ConsumerTerms;
import io.quayside.core.request.Delivery;
import io.quayside.core.request.Outcome;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import io.quayside.core.request.Subscriber;
import io.quayside.core.topology.Binding;
import io.quayside.core.vhost.Client;
import io.quayside.core.vhost.Session;
import io.quayside.core.vhost.Vhost;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Consumes from a queue here. */
public final class LocalSource implements Source.Reclaiming, Subscriber, Client.Listener {
    private static final String TAG = "bridge";

    private final Intake intake;
    private final Client client;
    private final Session session;
    private final Map<Long, Receipt> receipts = new HashMap<>();
    private long lastTicket;

    private final Vhost vhost;
    private final List<Binding> bindings;

    public LocalSource(Vhost vhost, String queue, List<Binding> bindings, int prefetch, Intake intake) {
        this.vhost = vhost;
        this.bindings = bindings;
        this.intake = intake;
        this.client = vhost.connect(Principal.BRIDGE, null, intake.loop(), this);
        this.session = client.openSession(
                Session.AfterRefusal.CARRY_ON,
                millis -> intake.lost("a message waited for longer than the queue's consumer timeout"));
        session.ask(
                new Request.Consume(queue, TAG, ConsumerTerms.plain(false, prefetch), this),
                Reply.of(started -> intake.opened(), refusal -> intake.lost(refusal.text())));
        client.flush();
    }

    @Override
    public void deliver(Delivery delivery) {
        receipts.put(++lastTicket, delivery.receipt());
        intake.offer(lastTicket, delivery, null);
    }

    @Override
    public void cancelled() {
        intake.lost("the queue was deleted");
    }

    @Override
    public void settle(List<Long> tickets) {
        session.tell(new Request.Settle(
                tickets.stream()
                        .map(ticket -> requireNonNull(receipts.remove(ticket)))
                        .toList(),
                Outcome.ACCEPTED));
        client.flush();
        afterResults();
    }

    /** The consumer stays, since its queue might be deleted without one. */
    @Override
    public void takeBack() {
        session.tell(new Request.Credit(TAG, 0, false), () -> {
            session.tell(new Request.Settle(List.copyOf(receipts.values()), Outcome.RELEASED));
            receipts.clear();
            intake.gaveBack();
        });
        client.flush();
    }

    @Override
    public void deliverAgain() {
        session.tell(new Request.Credit(TAG, Long.MAX_VALUE, false));
        client.flush();
    }

    @Override
    public void keepUp() throws IOException {
        afterResults();
        LocalQueues.bind(vhost, bindings);
    }

    @Override
    public void stopTaking() {
        session.tell(new Request.Cancel(TAG), intake::ended);
        client.flush();
    }

    @Override
    public void close() {
        client.close();
    }

    @Override
    public void afterResults() {
        client.setFailing(intake.isTargetFailing());
        client.setWritable(!intake.isFull());
        // What is still unwritten is counted as such.
        client.setKeptBack(Math.max(0, intake.heldBytes() - client.unwrittenBytes()));
    }

    @Override
    public void stopped(String reason) {
        intake.lost(reason);
    }

    @Override
    public void failed(Throwable cause) {
        intake.lost(Verdict.describe(cause));
    }
}
