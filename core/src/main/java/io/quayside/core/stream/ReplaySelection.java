package io.quayside.core.stream;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.dispatch.SelectorEvaluator;
import io.quayside.core.message.Message;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.publish.Destinations;
import io.quayside.core.publish.MessageRouter;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.routing.Exchange;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides whether a retained message is for a replay's destination, and in which form. */
record ReplaySelection(TopologyState topology, MessageRouter router, SelectorEvaluator selectors) {
    /** True if bindings or a subscription lead from the exchange to the queue, whatever their keys and filters are. */
    boolean leadsTo(String exchange, Queue queue) {
        Set<Resource> seen = new HashSet<>();
        Deque<Resource> ahead = new ArrayDeque<>(List.of(Resource.exchange(exchange)));
        while (!ahead.isEmpty()) {
            Resource next = ahead.remove();
            Exchange through = next.isQueue() || !seen.add(next) ? null : topology.exchange(next.name());
            if (next.equals(queue.definition().resource())) {
                return true;
            } else if (through != null) {
                through.bindings().forEach(binding -> ahead.add(binding.destination()));
                through.subscriptions().all().forEach(subscription -> ahead.add(subscription.destination()));
                Optional.ofNullable(through.alternate()).map(Resource::exchange).ifPresent(ahead::add);
            }
        }
        return false;
    }

    @Nullable
    TopicSubscription subscriptionOf(ReplayOrder order) {
        Exchange exchange = order.source().isQueue()
                ? null
                : topology.exchange(order.source().name());
        return exchange == null ? null : exchange.subscriptions().of(order.destination());
    }

    /** An HTTP endpoint matches no message until it has confirmed, so its replay would skip them all. */
    boolean awaitsConfirmation(ReplayTask task) {
        TopicSubscription subscription = task.isOfSubscription() ? subscriptionOf(task.order()) : null;
        return subscription != null && subscription.isPending();
    }

    /** Null if the message is not for the destination. */
    @Nullable
    Message select(ReplayOrder order, RetainedMessage retained, Queue destination) {
        Message message = asPublished(order, retained.message());
        if (!selectors.selects(order.selector(), message, 0)) {
            return null;
        }
        try {
            return switch (order.scope()) {
                case ALL -> message;
                case ROUTED -> asRouted(order, message, destination);
                case SUBSCRIPTION ->
                    asSubscribed(order, message, router.reader().isSequenced(message) ? retained.id() : 0);
            };
        } catch (Refusal cannotBeFiltered) {
            return null;
        }
    }

    /** An archive may share the copy that was wrapped for a subscriber. Only a dead letter arrives with an envelope. */
    private static Message asPublished(ReplayOrder order, Message stored) {
        boolean isWrapped = !order.source().isQueue()
                && stored.envelope() != null
                && stored.deaths().isEmpty();
        return isWrapped ? stored.withEnvelope(null) : stored;
    }

    private @Nullable Message asRouted(ReplayOrder order, Message message, Queue destination) {
        // No exchange may delay the message again. The copy is not marked so, or consumers would get an x-delay header.
        Destinations reached = router.destinationsFrom(order.source().name(), message.afterDelay(), "");
        NotificationEnvelope envelope = reached.envelopes().get(destination);
        return reached.queues().contains(destination) ? wrap(message, envelope) : null;
    }

    /** @param sequence the message's number in a FIFO topic, or 0 */
    private @Nullable Message asSubscribed(ReplayOrder order, Message message, long sequence) {
        Exchange exchange = topology.exchange(order.source().name());
        TopicSubscription subscription = subscriptionOf(order);
        if (exchange == null
                || subscription == null
                || !exchange.subscriptions().matching(message).contains(subscription)) {
            return null;
        }
        return wrap(
                message,
                subscription.raw() ? null : subscription.envelopeFor(message).numbered(sequence));
    }

    private static Message wrap(Message message, @Nullable NotificationEnvelope envelope) {
        return envelope == null || message.envelope() != null ? message : message.withEnvelope(envelope);
    }
}
