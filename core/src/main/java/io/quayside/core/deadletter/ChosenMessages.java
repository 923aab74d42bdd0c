package io.quayside.core.deadletter;

import io.quayside.core.api.Alarm;
import io.quayside.core.api.MessageHandle;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.RemovalOutcome;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.publish.Enqueuer;
import io.quayside.core.publish.QueueAdmission;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.Call;
import io.quayside.core.session.SessionComponents;
import io.quayside.core.state.MessageLocator;
import io.quayside.core.state.VhostContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes or moves the messages that an operator has chosen, one after another, so that moved ones keep their order. */
public record ChosenMessages(
        VhostContext vhost, SessionComponents sessions, QueueAdmission admission, Enqueuer enqueuer) {
    private static final int MESSAGES_PER_SLICE = 64;
    private static final int BYTES_PER_SLICE = 1 << 20;

    /** What is done with an entry that no consumer holds. */
    private interface Removal {
        RemovalOutcome apply(Queue source, Entry entry, @Nullable Message message);
    }

    /** One request, and its outcomes so far. */
    private record Job(
            Call<List<RemovalOutcome>> call,
            Queue source,
            List<MessageHandle> handles,
            Removal removal,
            List<RemovalOutcome> outcomes) {}

    public void delete(Call<List<RemovalOutcome>> call, Request.DeleteChosen request) {
        start(call, request.queue(), request.handles(), (source, entry, message) -> {
            vhost.recorder().settle(source, entry);
            return RemovalOutcome.DONE;
        });
    }

    public void move(Call<List<RemovalOutcome>> call, Request.MoveChosen request) {
        Alarm alarm = vhost.alarm().current();
        if (alarm != null) {
            throw new Refusal(Refusal.Reason.EXHAUSTED, "no message can be moved while the server is " + alarm.text());
        } else if (!request.destination().isEmpty() && !request.destination().equals(request.queue())) {
            sessions.lookup.refuseIfPosition(sessions.lookup.queue(request.destination(), call.session()));
        }
        Message replacement = request.replacement();
        if (replacement != null) {
            admission.requireRoomInVhost(call.principal(), replacement.size());
        }
        start(
                call,
                request.queue(),
                request.handles(),
                (source, entry, message) -> message == null
                        ? RemovalOutcome.UNREADABLE
                        : moveOne(request, source, entry, message.deliveredFrom(source.name())));
    }

    private RemovalOutcome moveOne(Request.MoveChosen request, Queue source, Entry entry, Message message) {
        String name = request.destination().isEmpty() ? RedriveTasks.origin(message) : request.destination();
        Queue destination = name == null ? null : vhost.topology().queueByNameOrAlias(name);
        if (destination == null || destination.isDamaged()) {
            return name == null ? RemovalOutcome.NO_ORIGIN : RemovalOutcome.NO_DESTINATION;
        }
        Message moved = request.replacement() == null
                ? message.redriven(
                        Message.randomUuid(vhost.random()), vhost.timers().now())
                : request.replacement().withRoute(message.firstRoute());
        if (!destination.equals(source) && !destination.hasRoomFor(moved.body().length)) {
            return RemovalOutcome.DESTINATION_FULL;
        }
        vhost.recorder().settle(source, entry);
        enqueuer.store(moved, List.of(destination), Request.QUEUE_DEFAULT);
        return RemovalOutcome.DONE;
    }

    private void start(Call<List<RemovalOutcome>> call, String queue, List<MessageHandle> handles, Removal removal) {
        next(
                new Job(
                        call,
                        sessions.lookup.refuseStream(
                                sessions.lookup.readableQueue(queue, call.session()), "removing messages"),
                        handles,
                        removal,
                        new ArrayList<>()),
                0);
    }

    private void next(Job job, long bytesInSlice) {
        if (job.outcomes().size() == job.handles().size()) {
            sessions.consumers.schedule(job.source());
            job.call().answerAfterAll(job.outcomes());
            return;
        }
        MessageLocator.locate(
                vhost.reads(), job.source(), job.handles().get(job.outcomes().size()), (entry, message) -> {
                    job.outcomes().add(outcomeOf(job, entry, message));
                    long bytes = bytesInSlice + (entry == null ? 0 : entry.size());
                    if (bytes < BYTES_PER_SLICE && job.outcomes().size() % MESSAGES_PER_SLICE != 0) {
                        next(job, bytes);
                    } else {
                        // The next slice waits for the disk, so that moved bodies do not pile up in memory.
                        sessions.replies.whenAllCommitted(
                                () -> vhost.timers().at(vhost.timers().now(), () -> next(job, 0)));
                    }
                });
    }

    private static RemovalOutcome outcomeOf(Job job, @Nullable Entry entry, @Nullable Message message) {
        if (entry == null || job.source().isRetired()) {
            return RemovalOutcome.GONE;
        }
        return switch (entry.state()) {
            case READY, DELAYED -> job.removal().apply(job.source(), entry, message);
            case TAKEN, LEASED, PREPARED_RECEIVE -> RemovalOutcome.LEASED;
            case PREPARED_SEND, REJECTED, SET_ASIDE -> RemovalOutcome.GONE;
        };
    }
}
