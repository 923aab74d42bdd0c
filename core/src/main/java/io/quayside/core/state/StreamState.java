package io.quayside.core.state;

import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.fact.Fact;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.StreamLog;
import io.quayside.core.report.PositionReport;
import io.quayside.core.report.StreamReport;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What facts have built for a vhost's streams, beyond their logs: archives, the positions of queues, and replays. */
public final class StreamState {
    private static final int FINISHED_REPLAYS_KEPT = 20;

    private final Map<String, Queue> archives = new HashMap<>();
    private final Map<Long, StreamFact.PositionSet> positions = new LinkedHashMap<>();
    private final Map<UUID, ReplayTask> replays = new LinkedHashMap<>();

    /** The id of each subscription's latest replay. */
    private final Map<SubscriptionKey, UUID> subscriptionReplays = new HashMap<>();

    /** The exchanges and queues whose archives or positions may no longer be what their settings ask for. */
    private final Set<Resource> changed = new LinkedHashSet<>();

    private record SubscriptionKey(String exchange, String queue) {}

    void apply(StreamFact fact, TopologyState topology) {
        if (fact instanceof StreamFact.Appended appended) {
            topology.requireKnown(appended.queueId()).appendToLog(appended.messageId(), appended.at());
        } else if (fact instanceof StreamFact.Trimmed trimmed) {
            topology.requireKnown(trimmed.queueId()).log().trim(trimmed.firstOffset());
        } else if (fact instanceof StreamFact.Continued continued) {
            topology.requireKnown(continued.queueId()).log().continueAt(continued.nextOffset());
        } else if (fact instanceof StreamFact.PageKept page) {
            topology.requireKnown(page.queueId()).log().restore(page);
        } else if (fact instanceof StreamFact.PositionSet position) {
            positions.put(position.queueId(), position);
        } else if (fact instanceof StreamFact.ReplayRecorded recorded) {
            record(recorded.task());
        }
    }

    private void record(ReplayTask task) {
        replays.put(task.id(), task);
        if (task.isOfSubscription() && !task.isRunning()) {
            noteChange(task.order().source());
        }
        if (task.isOfSubscription()) {
            UUID earlier = subscriptionReplays.put(
                    new SubscriptionKey(
                            task.order().source().name(), task.order().destination()),
                    task.id());
            if (earlier != null && !earlier.equals(task.id())) {
                replays.remove(earlier);
            }
        } else if (!task.isRunning()) {
            List<ReplayTask> finished = replays.values().stream()
                    .filter(each -> !each.isRunning() && !each.isOfSubscription() && !each.equals(task))
                    .toList();
            if (finished.size() >= FINISHED_REPLAYS_KEPT) {
                replays.remove(finished.get(0).id());
            }
        }
    }

    void addToCheckpoint(List<Fact> facts, TopologyState topology) {
        LongPredicate isStored = queueId -> Optional.ofNullable(topology.queue(queueId))
                .map(queue -> queue.survivesRestart())
                .orElse(true);
        positions.values().stream()
                .filter(each -> isStored.test(each.queueId()))
                .forEach(facts::add);
        replays.values().stream()
                .filter(task -> isStored.test(task.destinationId()))
                .forEach(task -> facts.add(new StreamFact.ReplayRecorded(task)));
    }

    // Archives

    /** The hidden stream with an exchange's messages. It may have outlasted its exchange, or the policy that asked for it. */
    public @Nullable Queue archive(String exchange) {
        return archives.get(exchange);
    }

    public Map<String, StreamReport> reportArchives() {
        return archives.values().stream()
                .collect(Collectors.toMap(Queue::name, archive -> archive.log().report()));
    }

    void putArchive(Queue archive) {
        archives.values().remove(archive);
        archives.put(archive.name(), archive);
    }

    void forget(Queue queue) {
        archives.remove(queue.name(), queue);
        positions.remove(queue.id());
    }

    void noteChange(Resource resource) {
        changed.add(resource);
    }

    /** Each resource is returned once. */
    public List<Resource> takeChanged() {
        if (changed.isEmpty()) {
            return List.of();
        }
        List<Resource> taken = List.copyOf(changed);
        changed.clear();
        return taken;
    }

    // Positions

    public List<Long> queuesWithPositions() {
        return List.copyOf(positions.keySet());
    }

    /** Null unless the queue reads a stream. */
    public StreamFact.@Nullable PositionSet position(Queue queue) {
        return queue.rules().readsStream() ? positions.get(queue.id()) : null;
    }

    /** Null unless the queue reads a stream. */
    public @Nullable PositionReport reportPosition(Queue queue, TopologyState topology) {
        StreamFact.PositionSet position = position(queue);
        String name = queue.definition().text(QueueSetting.STREAM_SOURCE);
        return position == null || name == null
                ? null
                : new PositionReport(name, position.nextOffset(), lagOf(queue, topology));
    }

    long lagOf(Queue queue, TopologyState topology) {
        StreamFact.PositionSet position = position(queue);
        Queue stream = position == null ? null : topology.queue(position.streamId());
        if (position == null || stream == null) {
            return 0;
        }
        StreamLog log = stream.log();
        return Math.max(0, log.nextOffset() - Math.max(position.nextOffset(), log.firstOffset()));
    }

    // Replays

    /** The oldest comes first. */
    public Collection<ReplayTask> replays() {
        return Collections.unmodifiableCollection(replays.values());
    }

    public @Nullable ReplayTask replay(UUID id) {
        return replays.get(id);
    }

    /**
     * True if the subscription gets no new message, because its replay will bring that from the archive or has paused it.
     *
     * @param archive the archive that takes the new message, if any. A replay's pause ends with the archive that it read
     */
    public boolean suspends(TopicSubscription subscription, @Nullable Queue archive) {
        ReplayTask task = subscriptionReplays.isEmpty()
                ? null
                : replays.get(
                        subscriptionReplays.get(new SubscriptionKey(subscription.exchange(), subscription.queue())));
        return task != null
                && archive != null
                && archive.id() == task.sourceId()
                && (task.isRunning()
                        || (task.status() == ReplayTask.Status.COMPLETED
                                && task.order().until() != ReplayOrder.NO_END));
    }

    /** The first offset that the subscription has not had, if a replay is withholding new messages in this archive. */
    public OptionalLong firstWithheld(Queue archive, String queue) {
        ReplayTask task = replays.get(subscriptionReplays.get(new SubscriptionKey(archive.name(), queue)));
        return task != null && task.withholdsNewMessages() && task.sourceId() == archive.id()
                ? OptionalLong.of(task.skippingToWithheld().progress().nextOffset())
                : OptionalLong.empty();
    }

    /** True while a subscription has yet to get messages that only this archive has. */
    public boolean isReplayingToSubscription(Queue archive) {
        return replays.values().stream()
                .anyMatch(task -> task.withholdsNewMessages() && task.sourceId() == archive.id());
    }

    void forget(TopicSubscription subscription) {
        if (replays.remove(
                        subscriptionReplays.remove(new SubscriptionKey(subscription.exchange(), subscription.queue())))
                != null) {
            noteChange(Resource.exchange(subscription.exchange()));
        }
    }
}
