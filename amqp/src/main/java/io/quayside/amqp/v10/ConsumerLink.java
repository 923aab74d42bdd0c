package io.quayside.amqp.v10;

import io.quayside.amqp.transport.GeneratedNames;
import io.quayside.amqp.v10.endpoint.OutgoingDelivery;
import io.quayside.amqp.v10.endpoint.SendingEndpoint;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.message.Value;
import io.quayside.core.selector.Selector;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.TopicConsumerSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.jspecify.annotations.Nullable;

/** A link that consumes from a queue or a stream, or from the queue behind a topic subscription. */
final class ConsumerLink extends OutboundLink implements DeliveryListener {

    private static final Symbol ACTIVE = Symbol.valueOf("rabbitmq:active");

    private final DeliveryOutcomes outcomes;
    private final String tag;

    /** The subscription's queue, which is deleted if the client closes the link and kept if it only detaches. */
    private @Nullable String durableSubscription;

    /** Counts the client's flow frames, so that a drain which a later flow has replaced is not answered. */
    private long flows;

    /**
     * The number of the flow whose drain the core has finished. It is answered after the earlier deliveries are sent.
     */
    private long drainedFlow = -1;

    /** True while the core has been told to stop, because deliveries are waiting for the session's window. */
    private boolean paused;

    ConsumerLink(SendingEndpoint sender, ConnectionLinks links) {
        super(sender, links);
        this.tag = name();
        this.outcomes = new DeliveryOutcomes(this);
    }

    @Override
    void attach() {
        if (!(sender.remote().getSource() instanceof Source asked)) {
            resumeSubscription();
        } else if (asked.getDynamic() && Capability.VOLATILE_QUEUE.isIn(asked.getCapabilities())) {
            attachToDirectReplies((Source) asked.copy());
        } else {
            attach((Source) asked.copy());
        }
    }

    private void attachToDirectReplies(Source source) {
        if (!wantsPresettled()) {
            throw Amqp10Exception.invalid(
                    "snd-settle-mode", "direct replies are sent settled, so the link must ask for that");
        }
        String queue = GeneratedNames.random(QueueDefinition.REPLY_TO + ".");
        source.setAddress(LinkAddress.pathOfQueue(queue));
        source.setFilter(null);
        ask(new Request.ConsumeReplies(queue, tag, 0, this), replies -> open(source, replies));
    }

    private void attach(Source source) {
        LinkAddress address = LinkAddress.of(source, links::exists);
        SourceFilters filters = SourceFilters.of(source);
        if (filters.stream() != null && !address.isQueue()) {
            throw Amqp10Exception.invalid("filter", "the filters of streams do not apply to an exchange");
        }
        createIfNeeded(source, address);
        if (address.isQueue()) {
            SourceFilters.removeNoLocal(source);
            ask(
                    consume(address.name(), filters.selector(), filters.stream(), false),
                    queue -> openQueue(source, queue));
        } else {
            QueueDefinition wanted =
                    SubscriptionQueues.definition(sender, links.client.clientId(), source, address, filters);
            ask(new Request.ConsumeTopic(wanted, consume(wanted)), queue -> openSubscription(source, queue));
        }
    }

    private void resumeSubscription() {
        ask(
                new Request.InspectQueue(SubscriptionQueues.nameToResume(sender, links.client.clientId())),
                status -> TopicConsumerSettings.of(status.definition())
                        .ifPresentOrElse(
                                interest -> resume(status.definition(), interest),
                                () -> fail(new Amqp10Exception(
                                        AmqpError.NOT_FOUND, "there is no subscription of that name"))));
    }

    /**
     * Binds again, as the exchange may have been recreated. If it is gone, the subscription can still be read and
     * closed.
     */
    private void resume(QueueDefinition subscription, TopicConsumerSettings interest) {
        core.tell(new Request.Bind(interest.bindingTo(subscription.name())));
        ask(consume(subscription), queue -> openSubscription(SubscriptionQueues.source(sender, interest), queue));
    }

    private Request.Consume consume(QueueDefinition subscription) {
        return consume(subscription.name(), null, null, !subscription.flag(QueueSetting.SHARED));
    }

    private Request.Consume consume(
            String queue, @Nullable Selector selector, @Nullable StreamOptions stream, boolean alone) {
        long priority = numberProperty("rabbitmq:priority", 0);
        long timeoutMillis =
                QueueRules.limit(Value.of(numberProperty("rabbitmq:consumer-timeout", QueueRules.NO_LIMIT)));
        ConsumerOptions terms = new ConsumerOptions(
                wantsPresettled(), alone, 0, 0, priority, timeoutMillis, selector, true, stream, isJms());
        return new Request.Consume(queue, tag, terms, this);
    }

    private long numberProperty(String name, long fallback) {
        return sender.remoteProperties().get(Symbol.valueOf(name)) instanceof Number number
                ? number.longValue()
                : fallback;
    }

    private void openQueue(Source source, QueueDefinition queue) {
        source.setDistributionMode(Symbol.valueOf(queue.isStream() ? "copy" : "move"));
        open(source, queue);
    }

    private void openSubscription(Source source, QueueDefinition queue) {
        durableSubscription = queue.durable() ? queue.name() : null;
        open(source, queue);
    }

    private void open(Source source, QueueDefinition queue) {
        outcomes.negotiateDefault(source);
        Attach answer = new Attach();
        if (queue.isStream()) {
            answer.setOfferedCapabilities(
                    Capability.symbols(Stream.of(Capability.PROPERTY_FILTERS, Capability.SQL_FILTERS)));
        }
        open(source, queue, answer);
    }

    @Override
    public void creditChanged() {
        if (!isOpen() || paused || outcomes.hasTimedOut()) {
            return;
        }
        long flow = ++flows;
        Request.SetCredit credit = new Request.SetCredit(tag, delivered + sender.credit(), sender.isDraining());
        if (credit.drain()) {
            ask(credit, done -> {
                drainedFlow = flow;
                links.watchWindow(this);
            });
        } else {
            core.tell(credit);
        }
    }

    /** Pauses only this link while its session's window is closed. */
    @Override
    boolean checkWindow() {
        boolean waiting = sender.queuedCount() > 0 && !isEnding();
        if (waiting != paused) {
            paused = waiting;
            withdrawCredit();
            creditChanged();
        }
        if (drainedFlow == flows && !isEnding()) {
            drainedFlow = -1;
            sender.finishDrain();
        }
        return paused;
    }

    private void withdrawCredit() {
        flows++;
        core.tell(new Request.SetCredit(tag, delivered, false));
    }

    /** As from RabbitMQ 4.3, its own clients keep the link, and get no more messages until they settle the late one. */
    @Override
    void timedOut(long timeoutMillis) {
        if (!links.isRabbitMqClient()) {
            super.timedOut(timeoutMillis);
        } else if (isOpen()) {
            withdrawCredit();
            outcomes.releaseOldest();
            creditChanged();
        }
    }

    @Override
    public void deliver(Delivery delivery) {
        if (wantsPresettled()) {
            // The message has already left its queue, so it is sent whatever its size.
            transfer(encode(delivery), true);
            return;
        }
        List<byte[]> message = isEnding() ? List.of() : encode(delivery);
        if (fits(message)) {
            outcomes.expect(transfer(message, false), delivery.receipt());
        } else {
            core.tell(new Request.Settle(List.of(delivery.receipt()), LeaseOutcome.RELEASED));
        }
    }

    @Override
    public void activityChanged(boolean isActive) {
        sender.sendFlow(Map.of(ACTIVE, isActive));
    }

    @Override
    public void cancelled() {
        fail(new Amqp10Exception(AmqpError.RESOURCE_DELETED, "the queue was deleted"));
    }

    @Override
    public void refused(Refusal why) {
        fail(Amqp10Exception.of(why));
    }

    @Override
    public void updated(OutgoingDelivery transfer) {
        boolean hadTimedOut = outcomes.hasTimedOut();
        outcomes.updated(transfer);
        if (hadTimedOut) {
            creditChanged();
        }
    }

    @Override
    void endedByClient(boolean closed) {
        outcomes.endedByClient();
        if (closed && isOpen() && durableSubscription != null) {
            core.tell(new Request.CancelConsumer(tag));
            core.ask(
                    new Request.DeleteQueue(durableSubscription, true, false),
                    Reply.onRefusal(
                            refusal -> detachError = Amqp10Exception.of(refusal).toCondition()));
        }
    }

    /**
     * Cancels the consumer first, so that deliveries still on their way from the core return without counting as
     * failed.
     */
    @Override
    void beforeClose(Runnable then) {
        core.tell(new Request.CancelConsumer(tag), () -> {
            outcomes.settleRemaining();
            then.run();
        });
    }
}
