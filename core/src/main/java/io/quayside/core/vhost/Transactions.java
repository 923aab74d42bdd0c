package io.quayside.core.vhost;

import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Placement;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** Keeps the messages of open transactions, and commits each transaction in one batch. */
record Transactions(
        Namespace names,
        Lookup lookup,
        Routing routing,
        Publishing publishing,
        Admission admission,
        Settling settling,
        Depot depot) {
    /** What a connection may always have staged, so that one large transaction cannot stop everybody's. */
    private static final long ASSURED_BYTES = 1 << 20;

    private static final int MESSAGE_OVERHEAD_BYTES = 320;
    private static final int TARGET_BYTES = 64;

    record Staged(Call<Placement> call, Request.Publish publish, List<Queue> queues) {
        long bytes() {
            return publish.message().size() + MESSAGE_OVERHEAD_BYTES + (long) queues.size() * TARGET_BYTES;
        }
    }

    void stage(Call<Placement> call, Request.Publish publish) {
        Holder holder = call.holder();
        Staged staged = new Staged(call, publish, publishing.route(publish.message()));
        holder.staged.add(staged);
        holder.mailbox.stagedBytes += staged.bytes();
        if (!depot.stage(staged.bytes()) && holder.mailbox.stagedBytes > ASSURED_BYTES) {
            int count = rollBack(holder).size();
            throw new Refusal(
                    Refusal.Reason.TOO_LARGE,
                    "the transaction is too large: open transactions have used up their memory at its message "
                            + count);
        }
    }

    void commit(Holder holder, List<Request.Settle> settlements) {
        List<Staged> messages = rollBack(holder).stream().map(this::stillRouted).toList();
        requireRoom(messages);
        messages.forEach(staged -> publishing.place(staged.call(), staged.publish(), staged.queues()));
        settlements.forEach(settle -> settling.settle(holder, settle.receipts(), settle.outcome()));
    }

    /** Returns what was staged. */
    List<Staged> rollBack(Holder holder) {
        List<Staged> staged = holder.staged;
        holder.staged = new ArrayList<>();
        long bytes = staged.stream().mapToLong(Staged::bytes).sum();
        holder.mailbox.stagedBytes -= bytes;
        depot.stage(-bytes);
        return staged;
    }

    /** If one of its queues has been deleted since, it goes where a message sent now would. */
    private Staged stillRouted(Staged staged) {
        return staged.queues().stream().allMatch(queue -> names.queue(queue.id()) != null)
                ? staged
                : new Staged(
                        staged.call(),
                        staged.publish(),
                        routing.queuesFor(staged.publish().message()));
    }

    private void requireRoom(List<Staged> messages) {
        Map<Queue, LongSummaryStatistics> bodies = new LinkedHashMap<>();
        for (Staged staged : messages) {
            staged.queues().stream()
                    .filter(queue -> queue.rules().isBounded())
                    .forEach(queue -> bodies.computeIfAbsent(queue, first -> new LongSummaryStatistics())
                            .accept(staged.publish().message().body().length));
        }
        bodies.forEach((queue, added) -> {
            if (admission.refuses(queue, added.getCount(), added.getSum()) && !admission.isAwaited(queue)) {
                throw new Refusal(
                        Refusal.Reason.CONFLICT,
                        "partial tx completion refused: " + lookup.describe(queue)
                                + " is full, so nothing was committed");
            }
        });
    }
}
