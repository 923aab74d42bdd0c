package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Body;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.MoveTask;
import io.quayside.core.request.MoveTask.Status;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.time.Timers;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks that move messages out of dead-letter queues, a slice at a time. A message leaves one queue and enters
 * the other in the batch that counts it, so a task goes on after a crash with nothing lost or doubled. A task waits
 * for room, whatever the destination does with its overflow.
 */
record Moving(
        Namespace names,
        Ledger ledger,
        Lookup lookup,
        Admission admission,
        Enqueuing enqueuing,
        Depot depot,
        Reads reads,
        Courier courier,
        Timers timers,
        RandomGenerator random,
        BooleanSupplier isAlarmed) {
    private static final int MESSAGES_A_SLICE = 1024;
    private static final int BYTES_A_SLICE = 1 << 20;
    private static final long WAIT_MILLIS = 1000;

    MoveTask start(Request.StartMove request, Holder asker) {
        Queue source = lookup.readableQueue(request.queue(), asker);
        if (!request.destination().isEmpty()) {
            lookup.queue(request.destination(), asker);
        }
        if (running(source).isPresent()) {
            throw new Refusal(
                    Refusal.Reason.CONFLICT,
                    "There is already a task running. Only one active task is allowed for a source queue arn at a given time.");
        }
        MoveTask task = new MoveTask(
                Message.randomUuid(random),
                request.destination(),
                request.perSecond(),
                timers.now(),
                source.readyCount(),
                0,
                Status.RUNNING,
                "");
        record(source, task);
        goOn(source, task.id(), 0);
        return task;
    }

    /** Nothing if no such task is running. */
    Optional<MoveTask> cancel(Request.CancelMove request, Holder asker) {
        Queue source = lookup.queue(request.queue(), asker);
        Optional<MoveTask> cancelled = running(source)
                .filter(task -> task.id().equals(request.id()))
                .map(task -> task.after(0, Status.CANCELLED));
        cancelled.ifPresent(task -> record(source, task));
        return cancelled;
    }

    void resume() {
        names.queues().forEach(source -> running(source).ifPresent(task -> goOn(source, task.id(), 0)));
    }

    private Optional<MoveTask> running(Queue source) {
        return names.aws().moves(source).stream().findFirst().filter(task -> task.status() == Status.RUNNING);
    }

    /** Not before the last slice is on disk, so that a task cannot outrun the journal. */
    private void goOn(Queue source, UUID id, long pauseMillis) {
        long due = timers.now() + pauseMillis;
        courier.whenCommitted(
                ledger.awaitAll(), () -> timers.at(Math.max(due, timers.now() + 1), () -> step(source, id)));
    }

    private void step(Queue source, UUID id) {
        running(source).filter(task -> task.id().equals(id)).ifPresent(task -> slice(source, task));
    }

    private void slice(Queue source, MoveTask task) {
        if (source.isDamaged()) {
            record(source, task.after(0, Status.DAMAGED));
            return;
        }
        if (isAlarmed.getAsBoolean()) {
            goOn(source, task.id(), WAIT_MILLIS);
            return;
        }
        long left = task.toMove() - task.moved();
        long most = Math.min(left, task.perSecond() == 0 ? MESSAGES_A_SLICE : task.perSecond());
        long moved = 0;
        Status status = Status.RUNNING;
        Queue full = null;
        for (long bytes = 0; moved < most && bytes < BYTES_A_SLICE; moved++) {
            Entry entry = next(source);
            Body body = entry == null ? null : depot.bodies().get(entry.id());
            if (entry == null || body == null) {
                break;
            }
            Message message = body.message().leaving(source.name());
            String name = task.destination().isEmpty() ? origin(message) : task.destination();
            Queue destination = name == null ? null : names.queueKnownAs(name);
            if (destination == null) {
                status = name == null ? Status.NO_ORIGIN : Status.NO_DESTINATION;
                break;
            }
            if (message.body().length > destination.rules().maxBodyBytes()) {
                status = Status.TOO_LARGE;
                break;
            }
            // Setting it aside first keeps it from the consumers that making room may serve.
            source.setAside(entry);
            if (!admission.hasRoomFor(destination, message.body().length)) {
                source.putBack(entry);
                full = destination;
                break;
            }
            ledger.settle(source, entry);
            enqueuing.store(
                    message.revived(Message.randomUuid(random), timers.now()),
                    List.of(destination),
                    Request.QUEUE_DEFAULT);
            bytes += entry.size();
        }
        boolean done = status == Status.RUNNING && (moved == left || source.readyCount() == 0);
        MoveTask now = task.after(moved, done ? Status.COMPLETED : status).waitingFor(full == null ? "" : full.name());
        if (!now.equals(task)) {
            record(source, now);
        }
        if (now.status() != Status.RUNNING) {
            return;
        }
        if (moved > 0) {
            goOn(source, task.id(), task.perSecond() == 0 ? 0 : moved * 1000 / task.perSecond());
        } else if (full != null) {
            full.whenRoomIsMade(timers.at(timers.now() + WAIT_MILLIS, () -> step(source, task.id())));
        } else {
            unblock(source, task.id());
        }
    }

    private static @Nullable String origin(Message message) {
        return message.deaths().isEmpty() ? null : message.deaths().get(0).queue();
    }

    /** From a FIFO queue it takes what a consumer could, so that nothing overtakes a message that is in flight. */
    private @Nullable Entry next(Queue source) {
        return source.rules().fifo() ? source.nextFor(this, false) : source.front();
    }

    /** Reads what the next slice needs, or waits for a group to be free. */
    private void unblock(Queue source, UUID id) {
        boolean fifo = source.rules().fifo();
        Entry front = next(source);
        Page page = fifo ? Optional.ofNullable(source.pageToRead()).orElseGet(source::sortAhead) : source.frontPage();
        if (front == null && page != null) {
            reads.page(page, () -> step(source, id));
        } else if (front != null && depot.bodies().get(front.id()) == null) {
            source.pin(front);
            reads.bodies(
                    () -> Stream.concat(Stream.of(front), fifo ? source.upcoming() : source.oldest()),
                    source,
                    unreadable -> {
                        reads.setAsideIfAmong(source, front, unreadable);
                        step(source, id);
                    });
        } else {
            goOn(source, id, WAIT_MILLIS);
        }
    }

    private void record(Queue source, MoveTask task) {
        ledger.record(
                new Fact.MoveRecorded(source.id(), task), source.definition().survivesRestart());
    }
}
