package io.quayside.core.vhost;

import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.Flows;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.QueueReport;
import io.quayside.core.report.Tally;
import io.quayside.core.request.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Describes queues, a slice at a time, so that a hundred thousand hold up no delivery. */
final class QueueSurvey {
    private static final int QUEUES_A_SLICE = 1024;

    private final Reporting reporting;
    private final Lines lines;

    private final Reads reads;

    QueueSurvey(Reporting reporting, Lines lines, Reads reads) {
        this.reporting = reporting;
        this.lines = lines;

        this.reads = reads;
    }

    void start(Request.ReportQueues request, Consumer<List<QueueReport>> then) {
        Namespace names = reporting.names();
        List<Queue> queues = request.only() == null
                ? names.listedQueues()
                : Stream.ofNullable(names.queue(request.only())).toList();
        goOn(new ArrayDeque<>(queues), request.withAges(), new ArrayList<>(), then);
    }

    private void goOn(Deque<Queue> left, boolean withAges, List<QueueReport> done, Consumer<List<QueueReport>> then) {
        Runnable again = () -> goOn(left, withAges, done, then);
        for (int i = 0; i < QUEUES_A_SLICE && !left.isEmpty(); i++) {
            Queue queue = left.remove();
            if (withAges && queue.readyCount() > 0 && !queue.knowsOldestArrival()) {
                findOldestArrival(queue, () -> {
                    done.add(report(queue));
                    reporting.timers().at(reporting.timers().now(), again);
                });
                return;
            }
            done.add(report(queue));
        }
        if (left.isEmpty()) {
            then.accept(done);
        } else {
            reporting.timers().at(reporting.timers().now() + 1, again);
        }
    }

    /** The time is in the message, which may be on disk. It is remembered for as long as that stays the oldest. */
    private void findOldestArrival(Queue queue, Runnable then) {
        Page page = queue.oldestPage();
        if (page != null && page.isOnDiskOnly()) {
            reads.page(page, () -> findOldestArrival(queue, then));
            return;
        }
        reads.messages(Stream.ofNullable(queue.oldestReady()).toList(), found -> {
            found.forEach((entry, message) -> queue.noteOldestArrival(entry.id(), message.arrivedAt()));
            then.run();
        });
    }

    private QueueReport report(Queue queue) {
        long now = reporting.timers().now();
        Line line = lines.find(queue);
        Collection<Subscription> subscriptions = line == null ? List.of() : line.subscriptions;
        Optional<Tally> tally = queue.tallyIfAny();
        Set<Protocol> consuming = EnumSet.noneOf(Protocol.class);
        subscriptions.forEach(subscription -> consuming.add(subscription.holder.mailbox.protocol()));
        tally.ifPresent(counted -> consuming.addAll(counted.recentConsumers(now)));
        return new QueueReport(
                reporting.vhost(),
                queue.definition(),
                queue.rules(),
                reporting.names().policies().applyingTo(queue.definition()),
                queue.readyCount(),
                queue.leasedCount(),
                queue.count(Entry.State.DELAYED),
                reporting.names().backlogs().count(queue),
                queue.isDamaged(),
                queue.readyBytes(),
                queue.oldestArrival(),
                subscriptions.size(),
                line == null ? 0 : line.pulls.size(),
                tally.map(Tally::lastPolledAt).orElse(0L),
                line == null || line.owner == null ? null : line.owner.visitor,
                tally.map(counted -> counted.read(now)).orElse(Flows.NONE),
                tally.map(counted -> counted.recentProducers(now)).orElse(List.of()),
                List.copyOf(consuming));
    }
}
