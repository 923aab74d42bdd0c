package io.quayside.core.vhost;

import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Placement;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps the messages of open transactions, and commits each transaction in one batch. */
record Transactions(
        Lookup lookup,
        Routing routing,
        Publishing publishing,
        Admission admission,
        Settling settling,
        MemoryAccount memory) {
    /**
     * The last quarter of the budget is for connections below this, so that one large transaction cannot stop all
     * others.
     */
    private static final long SMALL_BYTES = 1 << 20;

    private static final double PART_FOR_LARGE = 0.75;

    private static final int MESSAGE_OVERHEAD_BYTES = 320;
    private static final int TARGET_BYTES = 64;

    record Staged(Call<Placement> call, Request.Stage request, Destinations destinations) {
        Request.Publish publish() {
            return request.publish();
        }

        List<Queue> queues() {
            return destinations.queues();
        }

        long bytes() {
            return publish().message().size() + MESSAGE_OVERHEAD_BYTES + (long) queues().size() * TARGET_BYTES;
        }
    }

    void stage(Call<Placement> call, Request.Stage request) {
        Holder holder = call.holder();
        requireUnspoiled(holder);
        Staged staged = checked(
                new Staged(call, request, publishing.route(request.publish().message(), holder)));
        holder.staged.add(staged);
        holder.mailbox.stagedBytes += staged.bytes();
        memory.add(staged.bytes());
        if (memory.bytes() > memory.allowance() * (holder.mailbox.stagedBytes > SMALL_BYTES ? PART_FOR_LARGE : 1)) {
            int count = takeStaged(holder).size();
            throw new Refusal(
                    Refusal.Reason.TOO_LARGE,
                    "the transaction is too large: open transactions have used up their memory at its message "
                            + count);
        }
    }

    void commit(Holder holder, List<Request.Settle> settlements) {
        requireUnspoiled(holder);
        List<Staged> messages = holder.staged.stream().map(this::stillRouted).toList();
        publishing.duplicates().requireInMemory(messages);
        takeStaged(holder);
        requireRoom(messages);
        messages.forEach(staged -> publishing.place(staged.call(), staged.publish(), staged.destinations()));
        settlements.forEach(settle -> settling.settle(holder, settle.receipts(), settle.outcome()));
    }

    void rollBack(Holder holder) {
        takeStaged(holder);
    }

    private static void requireUnspoiled(Holder holder) {
        if (holder.spoiled) {
            throw new Refusal(Refusal.Reason.CONFLICT, "a part of the transaction has been refused");
        }
    }

    private List<Staged> takeStaged(Holder holder) {
        List<Staged> staged = holder.staged;
        holder.staged = new ArrayList<>();
        long bytes = staged.stream().mapToLong(Staged::bytes).sum();
        holder.mailbox.stagedBytes -= bytes;
        memory.add(-bytes);
        return staged;
    }

    /** If one of its queues has been deleted since, it goes where a message sent now would. */
    private Staged stillRouted(Staged staged) {
        return staged.queues().stream().noneMatch(Queue::isRetired)
                ? staged
                : checked(new Staged(
                        staged.call(),
                        staged.request(),
                        routing.destinationsOf(
                                staged.publish().message(),
                                staged.call().holder().mailbox.clientId())));
    }

    private static Staged checked(Staged staged) {
        Route route = staged.publish().message().route();
        if (staged.request().mandatory() && staged.queues().isEmpty()) {
            throw new Refusal(
                    Refusal.Reason.NOT_FOUND,
                    "no queue takes a message for '" + route.key() + "' at exchange '" + route.exchange() + "'");
        }
        return staged;
    }

    private void requireRoom(List<Staged> messages) {
        Map<Queue, List<Message>> arriving = new LinkedHashMap<>();
        for (Staged staged : messages) {
            staged.queues().stream()
                    .filter(queue -> queue.rules().isBounded())
                    .forEach(queue -> arriving.computeIfAbsent(queue, first -> new ArrayList<>())
                            .add(staged.publish().message()));
        }
        arriving.forEach((queue, together) -> {
            if (admission.refusesAny(queue, together)) {
                throw new Refusal(
                        Refusal.Reason.CONFLICT,
                        "partial tx completion refused: " + lookup.describe(queue)
                                + " is full, so nothing was committed");
            }
        });
    }
}
