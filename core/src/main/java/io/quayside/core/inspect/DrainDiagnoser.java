package io.quayside.core.inspect;

import io.quayside.core.api.Alarm;
import io.quayside.core.api.Refusal;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.report.DrainObstacle;
import io.quayside.core.report.DrainObstacle.Kind;
import io.quayside.core.report.EventCounter;
import io.quayside.core.report.QueueReport;
import io.quayside.core.selector.Selector;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.QueueConsumers;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.state.VhostContext;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Says why a queue's messages are not leaving it, from the same state by which deliveries are decided. */
public record DrainDiagnoser(VhostContext vhost, ResourceLookup lookup, ConsumerRegistry registry) {
    private static final int MAX_CONSUMER_OBSTACLES = 10;

    private record Cause(Kind kind, String detail) {}

    public List<DrainObstacle> diagnose(String name) {
        Queue queue = vhost.topology().queue(name);
        if (queue == null) {
            throw new Refusal(Refusal.Reason.NOT_FOUND, "no " + lookup.describe(Resource.queue(name)));
        }
        List<DrainObstacle> found = new ArrayList<>();
        Alarm alarm = vhost.alarm().current();
        if (alarm != null) {
            found.add(new DrainObstacle(Kind.ALARM, 0, alarm.text(), ""));
        }
        if (queue.isDamaged() || queue.isPaused()) {
            found.add(new DrainObstacle(queue.isDamaged() ? Kind.DAMAGED : Kind.PAUSED, queue.readyCount(), "", ""));
        } else if (queue.readyCount() > 0) {
            found.addAll(ofReady(queue));
        } else {
            addIfAny(found, Kind.UNACKNOWLEDGED, queue.count(Entry.State.TAKEN) + queue.count(Entry.State.LEASED));
        }
        addIfAny(found, Kind.IN_PREPARED_BRANCH, queue.count(Entry.State.PREPARED_RECEIVE));
        addIfAny(found, Kind.DELAYED, queue.count(Entry.State.DELAYED));
        addIfAny(found, Kind.DEAD_LETTERS_WAITING, vhost.topology().backlogs().count(queue));
        return found;
    }

    private static void addIfAny(List<DrainObstacle> found, Kind kind, long messages) {
        if (messages > 0) {
            found.add(new DrainObstacle(kind, messages, "", ""));
        }
    }

    private List<DrainObstacle> ofReady(Queue queue) {
        List<DrainObstacle> found = new ArrayList<>();
        QueueConsumers consumers = registry.find(queue);
        long polledAt = queue.counterIfAny().map(EventCounter::lastPolledAt).orElse(0L);
        boolean hasClients = consumers != null && !(consumers.pushConsumers.isEmpty() && consumers.receives.isEmpty());
        if (!hasClients && vhost.timers().now() - polledAt > QueueReport.POLL_MEMORY_MILLIS) {
            addIfAny(found, Kind.NO_CONSUMER, queue.readyCount());
        }
        if (queue.ready().hasNothingForNewConsumers()) {
            addIfAny(found, Kind.GROUPS_HELD, queue.readyCount());
        }
        if (consumers != null) {
            found.addAll(ofConsumers(consumers));
        }
        return found;
    }

    /** Consumers with the same cause are counted together. */
    private List<DrainObstacle> ofConsumers(QueueConsumers consumers) {
        Map<Cause, List<PushConsumer>> byCause = new LinkedHashMap<>();
        for (PushConsumer consumer : consumers.pushConsumers) {
            causeFor(consumer)
                    .ifPresent(cause -> byCause.computeIfAbsent(cause, first -> new ArrayList<>())
                            .add(consumer));
        }
        return byCause.entrySet().stream()
                .limit(MAX_CONSUMER_OBSTACLES)
                .map(alike -> {
                    ConnectionInfo example = alike.getValue().get(0).connection().info;
                    return new DrainObstacle(
                            alike.getKey().kind(),
                            alike.getValue().size(),
                            alike.getKey().detail(),
                            example == null ? "" : example.name());
                })
                .toList();
    }

    private Optional<Cause> causeFor(PushConsumer consumer) {
        Selector selector = consumer.options.selector();
        if (consumer.consumers.excludes(consumer)) {
            return Optional.of(new Cause(Kind.STANDING_BY, ""));
        } else if (consumer.credit <= consumer.delivered) {
            return Optional.of(new Cause(Kind.NO_CREDIT, ""));
        } else if (consumer.capacity() == 0) {
            boolean isOwn = consumer.options.prefetch() > 0 && consumer.leases >= consumer.options.prefetch();
            return Optional.of(new Cause(
                    Kind.PREFETCH_FULL,
                    Integer.toString(isOwn ? consumer.options.prefetch() : consumer.session.sharedPrefetch)));
        } else if (consumer.connection().unwritten.isFull()) {
            return Optional.of(new Cause(Kind.NOT_READING, ""));
        } else if (registry.isWaitingForMemory(consumer)) {
            return Optional.of(new Cause(Kind.NO_MEMORY, ""));
        } else if (consumer.consumers.hasPassedAll(consumer)
                && !consumer.queue.ready().hasNothingForNewConsumers()) {
            return Optional.of(
                    selector == null
                            ? new Cause(Kind.MESSAGES_SKIPPED, "")
                            : new Cause(Kind.SELECTOR_MATCHES_NOTHING, selector.text()));
        }
        return Optional.empty();
    }
}
