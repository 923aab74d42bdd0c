package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNullElse;

import io.quayside.core.request.ConsumerTerms;
import io.quayside.core.request.Delivery;
import io.quayside.core.request.Outcome;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Request;
import io.quayside.core.request.Subscriber;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.Mapping;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Modified;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Released;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.LinkError;
import org.apache.qpid.proton.amqp.transport.SenderSettleMode;
import org.apache.qpid.proton.engine.Sender;
import org.jspecify.annotations.Nullable;

/** A link that a client receives on: a consumer of one queue. */
final class Outbound extends LinkEnd implements Subscriber {
    /** Each link has a session of its own in the core, so one tag serves. */
    private static final String TAG = "link";

    private static final Duration SOON = Duration.ofMinutes(1);

    private final Links links;
    private final Sender sender;
    private final boolean presettled;
    private boolean untypedAsText;
    private boolean consuming;

    /** What becomes of a message that the client settles, or leaves, without saying. */
    private Outcome defaultOutcome = Outcome.FAILED;

    private long delivered;

    /** Counts the client's flow frames, so that a drain that a later one has replaced is not answered. */
    private long flows;

    /** The flow whose drain the core has finished. It is answered once the deliveries before it have gone out. */
    private long drainedFlow = -1;

    private final Set<Receipt> unsettled = new LinkedHashSet<>();

    /** Whether the core has been told to stop, because deliveries are waiting for the session's window. */
    private boolean paused;

    private record Sent(Receipt receipt, long expiresAt) {}

    Outbound(Sender sender, Links links) {
        super(sender, links.client);
        this.links = links;
        this.sender = sender;
        this.presettled = sender.getRemoteSenderSettleMode() == SenderSettleMode.SETTLED;
    }

    @Override
    void attach() {
        if (!(sender.getRemoteSource() instanceof Source source)) {
            throw new LinkFault(AmqpError.NOT_FOUND, "there is no subscription of that name");
        }
        if (!(Address.of(source) instanceof Address.OfQueue queue)) {
            throw LinkFault.notSupported("subscriptions to topics and exchanges");
        }
        if (source.getFilter() != null && !source.getFilter().isEmpty()) {
            throw LinkFault.notSupported("selectors and other filters");
        }
        if (Symbol.valueOf("copy").equals(source.getDistributionMode())) {
            throw LinkFault.notSupported("browsers");
        }
        ConsumerTerms terms = new ConsumerTerms(presettled, false, 0, 0, priority(), QueueRules.NO_LIMIT);
        findQueue(
                queue,
                () -> ask(new Request.Consume(queue.name(), TAG, terms, this), definition -> open(source, definition)));
    }

    /** As RabbitMQ 4 takes it. */
    private long priority() {
        Map<Symbol, Object> properties = requireNonNullElse(sender.getRemoteProperties(), Map.of());
        return properties.get(Symbol.valueOf("rabbitmq:priority")) instanceof Number priority
                ? priority.longValue()
                : 0;
    }

    private void open(Source asked, QueueDefinition queue) {
        untypedAsText = queue.flag(QueueSetting.UNTYPED_AS_TEXT);
        Source source = (Source) asked.copy();
        if (asked.getDefaultOutcome() instanceof Released) {
            defaultOutcome = Outcome.RELEASED;
        } else {
            Modified failed = new Modified();
            failed.setDeliveryFailed(true);
            source.setDefaultOutcome(failed);
        }
        sender.setSource(source);
        sender.setTarget(sender.getRemoteTarget());
        sender.setSenderSettleMode(presettled ? SenderSettleMode.SETTLED : SenderSettleMode.UNSETTLED);
        sender.setReceiverSettleMode(sender.getRemoteReceiverSettleMode());
        sender.open();
        consuming = true;
        creditChanged();
    }

    void creditChanged() {
        if (!consuming || paused || isEnding()) {
            return;
        }
        long flow = ++flows;
        Request.Credit credit = new Request.Credit(TAG, delivered + sender.getCredit(), sender.getDrain());
        if (credit.drain()) {
            ask(credit, done -> {
                drainedFlow = flow;
                links.watchWindow(this);
            });
        } else {
            core.tell(credit);
        }
    }

    /** Stops this link alone while its session's window is shut. Returns whether it is. */
    boolean followWindow() {
        boolean waiting = sender.getQueued() > 0 && !isEnding();
        if (waiting != paused) {
            paused = waiting;
            flows++;
            core.tell(new Request.Credit(TAG, delivered, false));
            creditChanged();
        }
        if (drainedFlow == flows && !isEnding()) {
            drainedFlow = -1;
            sender.drained();
        }
        return paused;
    }

    @Override
    public void deliver(Delivery delivery) {
        if (isEnding() && !presettled) {
            release(delivery.receipt());
            return;
        }
        List<byte[]> parts = Mapping.toAmqp10(delivery, untypedAsText);
        long size = parts.stream().mapToLong(part -> part.length).sum();
        long limit = sender.getRemoteMaxMessageSize() == null
                ? 0
                : sender.getRemoteMaxMessageSize().longValue();
        if (limit > 0 && size > limit && !presettled) {
            release(delivery.receipt());
            fail(new LinkFault(
                    LinkError.MESSAGE_SIZE_EXCEEDED,
                    "the next message has " + size + " bytes, and the link takes " + limit));
            return;
        }
        links.watchWindow(this);
        var transfer = sender.delivery(
                ByteBuffer.allocate(Long.BYTES).putLong(delivered++).array());
        for (byte[] part : parts) {
            if (part.length > 0) {
                sender.send(part, 0, part.length);
            }
        }
        sender.advance();
        if (presettled) {
            transfer.settle();
        } else {
            transfer.setContext(new Sent(delivery.receipt(), delivery.expiresAt()));
            unsettled.add(delivery.receipt());
        }
    }

    @Override
    public void cancelled() {
        fail(new LinkFault(AmqpError.RESOURCE_DELETED, "the queue was deleted"));
    }

    @Override
    void updated(org.apache.qpid.proton.engine.Delivery transfer) {
        Object state = transfer.getRemoteState();
        boolean decided = state instanceof org.apache.qpid.proton.amqp.messaging.Outcome || transfer.remotelySettled();
        if (!decided || !(transfer.getContext() instanceof Sent sent)) {
            return;
        }
        transfer.setContext(null);

        if (state instanceof Modified modified && Boolean.TRUE.equals(modified.getUndeliverableHere())) {
            transfer.settle();
            keepFromThisLink(sent);
            return;
        }
        unsettled.remove(sent.receipt());
        Request.Settle settle = new Request.Settle(List.of(sent.receipt()), outcome(state));
        if (transfer.remotelySettled()) {
            core.tell(settle);
            transfer.settle();
        } else {
            ask(settle, done -> {
                transfer.disposition(transfer.getRemoteState());
                transfer.settle();
            });
        }
    }

    /**
     * Given back, it would come straight here again, so it stays leased until the link closes. JMS clients decline what
     * has expired by their clock, and that is given back as soon as it has by ours.
     */
    private void keepFromThisLink(Sent sent) {
        long millisLeft = sent.expiresAt() - links.broker.clock().millis();
        if (millisLeft < SOON.toMillis()) {
            links.wire.after(Duration.ofMillis(Math.max(0, millisLeft) + 1), () -> {
                release(sent.receipt());
                links.client.flush();
            });
        }
    }

    private void release(Receipt receipt) {
        unsettled.remove(receipt);
        core.tell(new Request.Settle(List.of(receipt), Outcome.RELEASED));
    }

    private Outcome outcome(@Nullable Object state) {
        if (state instanceof Accepted) {
            return Outcome.ACCEPTED;
        } else if (state instanceof Rejected) {
            return Outcome.REJECTED;
        } else if (state instanceof Modified modified) {
            return Boolean.TRUE.equals(modified.getDeliveryFailed()) ? Outcome.FAILED : Outcome.RELEASED;
        }
        return state instanceof Released ? Outcome.RELEASED : defaultOutcome;
    }

    /**
     * Qpid JMS reports each message that its application saw before it closes, and says nothing of its prefetch. To
     * count that would add a failure to a thousand unseen messages each time that a consumer comes and goes.
     */
    @Override
    void closedByClient() {
        Map<Symbol, Object> client = sender.getSession().getConnection().getRemoteProperties();
        if (client != null && "QpidJMS".equals(client.get(Symbol.valueOf("product")))) {
            defaultOutcome = Outcome.RELEASED;
        }
    }

    /** The consumer stops first, so that what is already on its way here goes back uncounted. */
    @Override
    void beforeClose(Runnable then) {
        Runnable giveBack = () -> {
            core.tell(new Request.Settle(List.copyOf(unsettled), defaultOutcome));
            then.run();
        };

        core.tell(new Request.Cancel(TAG), giveBack);
    }
}
