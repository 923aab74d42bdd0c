package io.quayside.bridge.migration.topology;

import io.quayside.bridge.local.LocalTarget;
import io.quayside.bridge.migration.remote.BindingKey;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.routing.snapshot.RoutingSnapshot;
import io.quayside.core.topology.PeerQueues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Routes copies with and without RabbitMQ's new bindings, and delivers the difference. */
final class MissedRoutes {
    private final Brokers brokers;
    private final QueuePairing pairing;
    private final Set<BindingKey> honoured;

    /** The new bindings that have been made here, by the last message that was routed without them. */
    private final NavigableMap<Long, List<BindingKey>> madeHere = new TreeMap<>();

    private @Nullable RoutingSnapshot routingThen;
    private @Nullable Long routingThenKey;

    private record MissedMessage(Message message, String queue) {}

    MissedRoutes(Brokers brokers, QueuePairing pairing, Set<BindingKey> honoured, Map<BindingKey, Long> boundAfter) {
        this.brokers = brokers;
        this.pairing = pairing;
        this.honoured = honoured;
        boundAfter.forEach((key, lastMessageId) -> {
            if (!honoured.contains(key)) {
                madeHere.computeIfAbsent(lastMessageId, first -> new ArrayList<>())
                        .add(key);
            }
        });
    }

    /** A message that the queue here does not take goes to the queue on RabbitMQ. */
    void deliver(List<Delivery> copies) throws IOException {
        List<MissedMessage> forHere = new ArrayList<>();
        List<MissedMessage> forRabbit = new ArrayList<>();
        for (Delivery copy : copies) {
            for (String queue : missedQueues(copy)) {
                (pairing.paired().contains(queue) ? forHere : forRabbit).add(new MissedMessage(copy.message(), queue));
            }
        }
        List<PublishResult> results = brokers.session.askAll(
                forHere.stream().map(MissedRoutes::toQueueHere).toList());
        IntStream.range(0, forHere.size())
                .filter(i -> results.get(i).outcome() != PublishOutcome.ACCEPTED
                        && results.get(i).outcome() != PublishOutcome.DUPLICATE)
                .forEach(i -> forRabbit.add(forHere.get(i)));
        brokers.session.askAll(forRabbit.stream().map(this::toRabbit).toList());
    }

    private Set<String> missedQueues(Delivery copy) {
        Set<String> queues = pairing.routingThere().queuesOf(copy.message());
        queues.removeAll(routingAt(copy.receipt().messageId()).queuesOf(copy.message()));
        queues.retainAll(pairing.there().keySet());
        return queues;
    }

    /** Copies come in order, so only the last result is kept. */
    private RoutingSnapshot routingAt(long messageId) {
        Long key = madeHere.lowerKey(messageId);
        if (routingThen == null || !Objects.equals(key, routingThenKey)) {
            routingThenKey = key;
            routingThen = brokers.routingThere(Stream.concat(
                            honoured.stream(),
                            madeHere.headMap(messageId).values().stream().flatMap(List::stream))
                    .flatMap(binding ->
                            Stream.ofNullable(brokers.there.bindings().get(binding)))
                    .toList());
        }
        return routingThen;
    }

    private static Request.Publish toQueueHere(MissedMessage missed) {
        return new Request.Publish(
                missed.message(),
                PublishOptions.DEFAULT.to(new PublishOptions.Target.ListedQueues(Set.of(missed.queue()))));
    }

    private Request.Publish toRabbit(MissedMessage missed) {
        Route route = pairing.routeTo(List.of(missed.queue()), missed.message());
        return LocalTarget.put(PeerQueues.UNROUTED, missed.message().withRoute(route));
    }
}
