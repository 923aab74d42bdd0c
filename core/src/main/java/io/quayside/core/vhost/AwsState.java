package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.MoveTask;
import io.quayside.core.topology.Door;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Listing;
import io.quayside.core.topology.Policies;
import io.quayside.core.topology.Profile;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What facts have built for SQS and SNS alone: the directories, profiles, memos and move tasks. */
final class AwsState {
    private static final int MOVES_KEPT = 10;

    final Directory<QueueDefinition> queues = new Directory<>();
    final Directory<ExchangeDefinition> exchanges = new Directory<>();
    final Memos memos;

    private final Policies policies;
    private final Map<Resource, Profile> profiles = new HashMap<>();

    /** By their source's id, the latest first. */
    private final Map<Long, Deque<MoveTask>> moves = new HashMap<>();

    AwsState(Policies policies, Depot depot) {
        this.memos = new Memos(depot);
        this.policies = policies;
    }

    Profile profile(Resource resource) {
        return profiles.getOrDefault(resource, Profile.EMPTY);
    }

    Map<Resource, Profile> profiles() {
        return new HashMap<>(profiles);
    }

    List<MoveTask> moves(Queue source) {
        Deque<MoveTask> tasks = moves.get(source.id());
        return tasks == null ? List.of() : List.copyOf(tasks);
    }

    void apply(Fact.Profiled profiled) {
        Resource resource = profiled.resource();
        profiles.put(resource, profiled.profile());
        if (resource.isQueue()) {
            queues.own(resource.name()).ifPresent(listing -> list(listing.definition()));
        } else {
            exchanges.own(resource.name()).ifPresent(listing -> list(listing.definition()));
        }
    }

    void apply(Fact.MoveRecorded recorded) {
        Deque<MoveTask> tasks = moves.computeIfAbsent(recorded.queueId(), first -> new ArrayDeque<>());
        tasks.removeIf(task -> task.id().equals(recorded.task().id()));
        tasks.addFirst(recorded.task());
        if (tasks.size() > MOVES_KEPT) {
            tasks.removeLast();
        }
    }

    /** No other connection can use an exclusive queue, but whoever knows its name may send a direct reply. */
    void list(QueueDefinition queue) {
        if (queue.maker() != Door.NONE && (!queue.exclusive() || queue.takesReplies())) {
            queues.put(new Listing<>(queue.resource(), queue, policies.guiseOf(queue), profile(queue.resource())));
        }
    }

    void list(ExchangeDefinition exchange) {
        exchanges.put(
                new Listing<>(exchange.resource(), exchange, policies.guiseOf(exchange), profile(exchange.resource())));
    }

    /** Gives the new name all that was known under the old. */
    void rename(QueueDefinition from, QueueDefinition to) {
        Optional.ofNullable(profiles.remove(from.resource())).ifPresent(kept -> profiles.put(to.resource(), kept));
        memos.rename(from.resource(), to.resource());
        queues.remove(from.name());
        list(to);
    }

    void forget(Queue queue) {
        moves.remove(queue.id());
        forget(queue.definition().resource());
    }

    void forget(Resource resource) {
        (resource.isQueue() ? queues : exchanges).remove(resource.name());
        profiles.remove(resource);
        memos.forget(resource);
    }

    /** What each belongs to must be in the checkpoint already. */
    void keep(List<Fact> facts, Namespace names) {
        profiles.forEach((resource, profile) -> {
            if (names.stores(resource)) {
                facts.add(new Fact.Profiled(resource, profile));
            }
        });
        moves.forEach((queueId, tasks) -> {
            if (names.known(queueId).definition().survivesRestart()) {
                tasks.descendingIterator().forEachRemaining(task -> facts.add(new Fact.MoveRecorded(queueId, task)));
            }
        });
        memos.keep(facts, names::stores);
    }
}
