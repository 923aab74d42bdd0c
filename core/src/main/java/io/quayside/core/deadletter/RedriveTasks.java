package io.quayside.core.deadletter;

import io.quayside.core.api.RedriveTask;
import io.quayside.core.api.RedriveTask.Status;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Message;
import io.quayside.core.publish.Enqueuer;
import io.quayside.core.publish.QueueAdmission;
import io.quayside.core.queue.CachedBody;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.ReplyDispatcher;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.VhostContext;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks that move messages out of dead-letter queues, a slice at a time. A message leaves one queue and enters
 * the other in the batch that counts it, so a task resumes after a crash with nothing lost or duplicated. A task waits
 * for room in its destination, whatever that queue's overflow mode is.
 */
public record RedriveTasks(
        VhostContext vhost,
        ResourceLookup lookup,
        ReplyDispatcher replies,
        QueueAdmission admission,
        Enqueuer enqueuer) {
    private static final int MESSAGES_PER_SLICE = 1024;
    private static final int BYTES_PER_SLICE = 1 << 20;
    private static final long WAIT_MILLIS = 1000;

    public RedriveTask start(Request.StartRedrive request, SessionState session) {
        Queue source = lookup.refuseStream(lookup.readableQueue(request.queue(), session), "a redrive");
        if (!request.destination().isEmpty()) {
            lookup.refuseIfPosition(lookup.queue(request.destination(), session));
        }
        if (running(source).isPresent()) {
            throw new Refusal(
                    Refusal.Reason.REDRIVE_RUNNING, "a redrive task is already running for " + lookup.describe(source));
        }
        RedriveTask task = new RedriveTask(
                Message.randomUuid(vhost.random()),
                request.destination(),
                request.perSecond(),
                vhost.timers().now(),
                source.readyCount(),
                0,
                Status.RUNNING,
                "");
        record(source, task);
        vhost.recorder().auditor().recordRedrive("redrive.started", source, task.destination());
        scheduleSlice(new RedriveCursor(source, task.id()), 0);
        return task;
    }

    /** Empty if no such task is running. */
    public Optional<RedriveTask> cancel(Request.CancelRedrive request, SessionState session) {
        Queue source = lookup.queue(request.queue(), session);
        Optional<RedriveTask> cancelled = running(source)
                .filter(task -> task.id().equals(request.id()))
                .map(task -> task.after(0, Status.CANCELLED));
        cancelled.ifPresent(task -> {
            record(source, task);
            vhost.recorder().auditor().recordRedrive("redrive.cancelled", source, task.destination());
        });
        return cancelled;
    }

    public List<RedriveTask> list(String queue, SessionState session) {
        return vhost.topology().redrives().of(lookup.queue(queue, session));
    }

    public void resume() {
        vhost.topology()
                .queues()
                .forEach(source ->
                        running(source).ifPresent(task -> scheduleSlice(new RedriveCursor(source, task.id()), 0)));
    }

    private Optional<RedriveTask> running(Queue source) {
        return vhost.topology().redrives().of(source).stream()
                .findFirst()
                .filter(task -> task.status() == Status.RUNNING);
    }

    /** The next slice waits until the last slice is on disk, so that a task cannot outrun the journal. */
    private void scheduleSlice(RedriveCursor cursor, long pauseMillis) {
        long due = vhost.timers().now() + pauseMillis;
        replies.whenAllCommitted(() ->
                vhost.timers().at(Math.max(due, vhost.timers().now() + 1), () -> step(cursor)));
    }

    private void step(RedriveCursor cursor) {
        running(cursor.source)
                .filter(task -> task.id().equals(cursor.taskId))
                .ifPresentOrElse(task -> slice(cursor, task), cursor::close);
    }

    private void slice(RedriveCursor cursor, RedriveTask task) {
        Queue source = cursor.source;
        if (source.isDamaged()) {
            cursor.close();
            record(source, task.after(0, Status.DAMAGED));
            return;
        }
        if (vhost.alarm().current() != null) {
            scheduleSlice(cursor, WAIT_MILLIS);
            return;
        }
        long left = task.toMove() - task.moved();
        long most = Math.min(left, task.perSecond() == 0 ? MESSAGES_PER_SLICE : task.perSecond());
        long moved = 0;
        Status status = Status.RUNNING;
        Queue full = null;
        for (long bytes = 0, tried = 0;
                moved < most
                        && moved + cursor.skipped() < left
                        && tried < MESSAGES_PER_SLICE
                        && bytes < BYTES_PER_SLICE;
                tried++) {
            Entry entry = cursor.next();
            CachedBody body = entry == null ? null : vhost.reads().bodyInMemory(entry);
            if (entry == null || body == null) {
                break;
            }
            Message message = body.message().deliveredFrom(source.name());
            String name = task.destination().isEmpty() ? origin(message) : task.destination();
            Queue destination = name == null ? null : vhost.topology().queueByNameOrAlias(name);
            if (destination == null && task.destination().isEmpty()) {
                cursor.skip(entry, name == null ? Status.NO_ORIGIN : Status.NO_DESTINATION);
                continue;
            } else if (destination == null) {
                status = Status.NO_DESTINATION;
                break;
            }
            if (message.body().length > destination.rules().maxBodyBytes()) {
                status = Status.TOO_LARGE;
                break;
            }
            // hasRoomFor may deliver messages, so hide this entry first.
            source.setAside(entry);
            if (!admission.hasRoomFor(destination, message.body().length)) {
                source.putBack(entry);
                full = destination;
                break;
            }
            vhost.recorder().settle(source, entry);
            enqueuer.store(
                    message.redriven(
                            Message.randomUuid(vhost.random()), vhost.timers().now()),
                    List.of(destination),
                    Request.QUEUE_DEFAULT);
            bytes += entry.size();
            moved++;
        }
        boolean done = status == Status.RUNNING && (moved + cursor.skipped() >= left || cursor.isAtEnd());
        RedriveTask now =
                task.after(moved, done ? cursor.ending() : status).waitingFor(full == null ? "" : full.name());
        if (!now.equals(task)) {
            record(source, now);
        }
        if (now.status() != Status.RUNNING) {
            cursor.close();
            return;
        }
        if (moved > 0) {
            scheduleSlice(cursor, task.perSecond() == 0 ? 0 : moved * 1000 / task.perSecond());
        } else if (full != null) {
            full.whenRoomIsMade(vhost.timers().at(vhost.timers().now() + WAIT_MILLIS, () -> step(cursor)));
        } else {
            readOrWait(cursor);
        }
    }

    static @Nullable String origin(Message message) {
        return message.deaths().isEmpty() ? null : message.deaths().get(0).queue();
    }

    /** Reads the page or body that the next slice needs, or waits for a FIFO group to be free. */
    private void readOrWait(RedriveCursor cursor) {
        Queue source = cursor.source;
        Entry front = cursor.next();
        Page page = cursor.pageToRead();
        if (front == null && page != null) {
            vhost.reads().readPage(page, () -> step(cursor));
        } else if (front != null && vhost.reads().bodyInMemory(front) == null) {
            source.pin(front);
            vhost.reads()
                    .readBodies(() -> Stream.concat(Stream.of(front), cursor.following(front)), source, unreadable -> {
                        vhost.reads().setAsideIfUnreadable(source, front, unreadable);
                        step(cursor);
                    });
        } else {
            scheduleSlice(cursor, front == null ? WAIT_MILLIS : 0);
        }
    }

    private void record(Queue source, RedriveTask task) {
        vhost.recorder().record(new Fact.RedriveRecorded(source.id(), task), source.survivesRestart());
    }
}
