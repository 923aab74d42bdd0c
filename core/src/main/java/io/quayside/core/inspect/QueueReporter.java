package io.quayside.core.inspect;

import io.quayside.core.api.Request;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.DepthRates;
import io.quayside.core.report.EventCounter;
import io.quayside.core.report.EventCounts;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.QueueReport;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.QueueConsumers;
import io.quayside.core.state.DiskReads;
import io.quayside.core.state.TopologyState;
import io.quayside.core.time.Timers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes queues a slice at a time, so that a report on a hundred thousand queues holds up no delivery. */
public record QueueReporter(
        String vhost, TopologyState topology, ConsumerRegistry registry, DiskReads reads, Timers timers) {
    private static final int QUEUES_PER_SLICE = 1024;

    public void start(Request.ReportQueues request, Consumer<List<QueueReport>> then) {
        List<Queue> queues = request.only() == null
                ? topology.listedQueues()
                : Stream.ofNullable(topology.queue(request.only())).toList();
        reportSlice(new ArrayDeque<>(queues), request.withAges(), new ArrayList<>(), then);
    }

    private void reportSlice(
            Deque<Queue> left, boolean withAges, List<QueueReport> done, Consumer<List<QueueReport>> then) {
        Runnable again = () -> reportSlice(left, withAges, done, then);
        for (int i = 0; i < QUEUES_PER_SLICE && !left.isEmpty(); i++) {
            Queue queue = left.remove();
            if (withAges && queue.readyCount() > 0 && !queue.ready().knowsOldestArrival()) {
                findOldestArrival(queue, () -> {
                    done.add(report(queue));
                    timers.at(timers.now(), again);
                });
                return;
            }
            done.add(report(queue));
        }
        if (left.isEmpty()) {
            then.accept(done);
        } else {
            timers.at(timers.now() + 1, again);
        }
    }

    /**
     * The arrival time is in the message, which may be on disk. The queue remembers it while that message stays the
     * oldest.
     */
    private void findOldestArrival(Queue queue, Runnable then) {
        Page page = queue.ready().oldestPage();
        if (page != null && page.isOnDiskOnly()) {
            reads.readPage(page, () -> findOldestArrival(queue, then));
            return;
        }
        reads.readMessages(Stream.ofNullable(queue.ready().oldest()).toList(), found -> {
            found.forEach((entry, message) -> queue.ready().noteOldestArrival(entry.id(), message.arrivedAt()));
            then.run();
        });
    }

    private QueueReport report(Queue queue) {
        long now = timers.now();
        QueueConsumers consumers = registry.find(queue);
        Collection<PushConsumer> subscriptions = consumers == null ? List.of() : consumers.pushConsumers;
        Optional<EventCounter> tally = queue.counterIfAny();
        Set<Protocol> consuming = new TreeSet<>(Protocol.BY_LABEL);
        subscriptions.forEach(consumer -> consuming.add(consumer.session.connection.protocol()));
        tally.ifPresent(counted -> consuming.addAll(counted.recentConsumers(now)));
        return new QueueReport(
                vhost,
                queue.definition(),
                queue.rules(),
                topology.policies().applyingTo(queue.definition()),
                queue.readyCount() + topology.lagOf(queue),
                queue.leasedCount(),
                queue.count(Entry.State.DELAYED),
                topology.backlogs().count(queue),
                queue.isDamaged(),
                queue.readyBytes(),
                queue.ready().oldestArrival(),
                subscriptions.size(),
                consumers == null ? 0 : consumers.receives.size(),
                tally.map(EventCounter::lastPolledAt).orElse(0L),
                consumers == null || consumers.owner == null ? null : consumers.owner.info,
                tally.map(counted -> counted.read(now)).orElse(EventCounts.NONE),
                tally.map(counted -> counted.recentProducers(now)).orElse(List.of()),
                List.copyOf(consuming),
                queue.leasedBytes(),
                tally.map(counted -> counted.depthRates(queue.readyCount(), queue.leasedCount(), now))
                        .orElse(DepthRates.NONE),
                tally.map(counted -> counted.idleSince(now)).orElse(0L),
                (int) subscriptions.stream()
                        .filter(consumer -> isActive(consumer) && consumer.capacity() > 0)
                        .count(),
                tagOfFirst(subscriptions, consumer -> consumer.exclusive),
                queue.rules().singleActiveConsumer() ? tagOfFirst(subscriptions, QueueReporter::isActive) : null,
                queue.isPaused(),
                queue.isStream() ? queue.log().report() : null,
                topology.streams().reportPosition(queue, topology));
    }

    static boolean isActive(PushConsumer consumer) {
        return !consumer.consumers.excludes(consumer);
    }

    private static @Nullable String tagOfFirst(Collection<PushConsumer> consumers, Predicate<PushConsumer> which) {
        return consumers.stream()
                .filter(which)
                .map(consumer -> consumer.tag)
                .findFirst()
                .orElse(null);
    }
}
