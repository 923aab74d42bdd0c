package io.quayside.core.stream;

import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.api.ReplayTask.Status;
import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.queue.StreamLog;
import io.quayside.core.session.ReplyDispatcher;
import io.quayside.core.state.StreamCursor;
import io.quayside.core.state.VhostContext;
import io.quayside.core.time.Timers;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies one replay's messages, a slice at a time. A slice's copies and its progress share a batch, so a replay goes on after
 * a crash with nothing skipped or repeated. It waits for room in its destination, whatever that queue's overflow mode is.
 */
final class ReplayRunner {
    // A slice is short, because every other client of the vhost waits for it, and for its sync.
    private static final int MESSAGES_PER_SLICE = 256;
    private static final int BYTES_PER_SLICE = 256 << 10;
    private static final int SLICES_PER_SECOND_AT_A_RATE = 10;
    private static final long WAIT_MILLIS = 1000;
    private static final Map<String, Value> MARK = Map.of(ReplayOrder.MARK, new Value.Bool(true));

    private final VhostContext vhost;
    private final ReplyDispatcher replies;
    private final ReplaySelection selection;
    private final MessageCopier copier;
    private final Consumer<ReplayTask> recorder;
    private final UUID id;
    private @Nullable StreamCursor cursor;

    /** Runs the next slice. Whatever the runner waits for brings this timer forward. */
    private Timers.@Nullable Timer timer;

    private enum Step {
        PASSED,
        COPIED,
        WAITS_FOR_READ,
        WAITS_FOR_ROOM,
        TOO_LARGE,
        ENDED
    }

    ReplayRunner(
            VhostContext vhost,
            ReplyDispatcher replies,
            ReplaySelection selection,
            MessageCopier copier,
            Consumer<ReplayTask> recorder,
            UUID id) {
        this.vhost = vhost;
        this.replies = replies;
        this.selection = selection;
        this.copier = copier;
        this.recorder = recorder;
        this.id = id;
    }

    /** The next slice waits until the last is on disk, so that a replay cannot outrun the journal. */
    void scheduleSlice(long pauseMillis) {
        long due = vhost.timers().now() + pauseMillis;
        replies.whenAllCommitted(() -> vhost.timers().at(due, this::run));
    }

    private void run() {
        timer = null;
        ReplayTask task = vhost.topology().streams().replay(id);
        if (task == null || !task.isRunning()) {
            close();
            return;
        }
        Queue source = vhost.topology().queue(task.sourceId());
        Queue destination = vhost.topology().queue(task.destinationId());
        if (source == null || source.isDamaged()) {
            end(task, task.progress(), source == null ? Status.NO_SOURCE : Status.DAMAGED);
        } else if (destination == null || destination.isRetired()) {
            end(task, task.progress(), Status.NO_DESTINATION);
        } else if (vhost.alarm().current() != null || selection.awaitsConfirmation(task)) {
            waitForChange();
        } else {
            if (cursor == null || cursor.place().offset() < task.progress().nextOffset()) {
                close();
                StreamLog.Start start = new StreamLog.Start(
                        task.progress().nextOffset(), task.order().since());
                cursor = vhost.streamReads()
                        .open(
                                source.log(),
                                start,
                                () -> Optional.ofNullable(timer).ifPresent(Timers.Timer::bringForward));
            }
            slice(task, cursor, destination);
        }
    }

    private void slice(ReplayTask task, StreamCursor from, Queue destination) {
        int perSecond = task.order().perSecond();
        long most = perSecond == 0 ? MESSAGES_PER_SLICE : Math.max(1, perSecond / SLICES_PER_SECOND_AT_A_RATE);
        long reachedAt = task.progress().reachedAt();
        long copied = 0;
        Step step = Step.PASSED;
        for (long passed = 0, bytes = 0;
                passed < MESSAGES_PER_SLICE && copied < most && bytes < BYTES_PER_SLICE;
                passed++) {
            RetainedMessage next = from.peek();
            step = step(task, from, next, destination);
            if (next == null || (step != Step.PASSED && step != Step.COPIED)) {
                break;
            }
            from.advance();
            copied += step == Step.COPIED ? 1 : 0;
            bytes += next.message().size();
            reachedAt = next.appendedAt();
        }
        ReplayTask.Progress progress = new ReplayTask.Progress(
                from.place().offset(),
                reachedAt,
                task.progress().replayed() + copied,
                task.progress().missed() + from.takeMissed());
        if (step == Step.ENDED || step == Step.TOO_LARGE) {
            end(task, progress, step == Step.ENDED ? Status.COMPLETED : Status.TOO_LARGE);
            return;
        }
        if (!progress.equals(task.progress())) {
            recorder.accept(task.after(progress, Status.RUNNING));
        }
        if (copied > 0 || step == Step.PASSED) {
            scheduleSlice(perSecond == 0 ? 0 : copied * 1000 / perSecond);
        } else if (step == Step.WAITS_FOR_ROOM) {
            destination.whenRoomIsMade(waitForChange());
        } else {
            waitForChange();
        }
    }

    private Step step(ReplayTask task, StreamCursor from, @Nullable RetainedMessage next, Queue destination) {
        ReplayOrder order = task.order();
        boolean isPastEnd = task.isOfSubscription()
                ? from.isAtEnd() && !mayGetMoreMessages(task)
                : from.place().offset() >= task.endOffset();
        if (isPastEnd || (next != null && next.appendedAt() > order.until())) {
            return Step.ENDED;
        } else if (next == null) {
            return Step.WAITS_FOR_READ;
        }
        Message message = selection.select(order, next, destination);
        if (message == null) {
            return Step.PASSED;
        } else if (message.body().length > destination.rules().maxBodyBytes()) {
            // The queue would not have kept it as a new message either, and the subscription must get those behind it.
            return task.withholdsNewMessages() ? Step.PASSED : Step.TOO_LARGE;
        } else if (!copier.hasRoom(destination, message) || !copier.hasRoomInVhost(message)) {
            return Step.WAITS_FOR_ROOM;
        }
        // The copy has an id of its own, so that no client takes it for a redelivery of a message that it has finished.
        copier.copy(message.withUuid(Message.randomUuid(vhost.random())).annotated(MARK), destination);
        return Step.COPIED;
    }

    /**
     * A subscription gets no new message during its replay. A delayed or prepared message enters the archive's log late, and
     * would never reach the subscriber if the replay had ended by then. Neither would a message from before an end that is
     * still to come.
     */
    private boolean mayGetMoreMessages(ReplayTask task) {
        Queue archive = vhost.topology().requireKnown(task.sourceId());
        long until = task.order().until();
        return until == ReplayOrder.NO_END
                ? archive.upcomingAndReadyCount() > 0
                : vhost.timers().now() < until;
    }

    private Timers.Timer waitForChange() {
        timer = vhost.timers().at(vhost.timers().now() + WAIT_MILLIS, this::run);
        return timer;
    }

    private void end(ReplayTask task, ReplayTask.Progress progress, Status status) {
        close();
        recorder.accept(task.after(progress, status));
    }

    private void close() {
        Optional.ofNullable(cursor).ifPresent(StreamCursor::close);
    }
}
