package io.quayside.core.vhost;

import io.quayside.core.queue.Body;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.Stretch;
import io.quayside.core.request.Bookmark;
import io.quayside.core.request.Delivery;
import io.quayside.core.request.Request;
import io.quayside.core.request.Request.Browsed;
import io.quayside.core.time.Timers;
import java.util.ArrayList;
import java.util.List;

/** Shows ready messages in their order, a slice for each request, and leaves them as they are. */
record Browsing(
        Ledger ledger,
        Lookup lookup,
        Depot depot,
        Reads reads,
        Selection selection,
        Deliveries deliveries,
        Timers timers) {
    private static final int BYTES_A_SLICE = 256 * 1024;

    void browse(Call<Browsed> call, Request.Browse request) {
        slice(call, request, lookup.readableQueue(request.queue(), call.holder()));
    }

    private void slice(Call<Browsed> call, Request.Browse request, Queue queue) {
        Stretch stretch = queue.stretchAfter(request.from()::in);
        if (stretch == null) {
            call.answerAfterAll(new Browsed(List.of(), request.from(), true), ledger);
        } else if (stretch.pageToRead() != null) {
            reads.page(stretch.pageToRead(), () -> slice(call, request, queue));
        } else if (stretch.entries().isEmpty() || hasFirstBody(stretch)) {
            show(call, request, queue, stretch);
        } else {
            reads.bodies(() -> stretch.entries().stream(), queue, unreadable -> {
                if (unreadable.contains(stretch.entries().get(0).id()) || hasFirstBody(stretch)) {
                    show(call, request, queue, stretch);
                } else {
                    slice(call, request, queue);
                }
            });
        }
    }

    private boolean hasFirstBody(Stretch stretch) {
        return depot.bodies().get(stretch.entries().get(0).id()) != null;
    }

    /** The first is passed over if it is not in memory, because it has left the queue or cannot be read. */
    private void show(Call<Browsed> call, Request.Browse request, Queue queue, Stretch stretch) {
        List<Delivery> shown = new ArrayList<>();
        long passed = stretch.upTo();
        long bytes = 0;
        for (int i = 0; i < stretch.entries().size(); i++) {
            Entry entry = stretch.entries().get(i);
            Body body = depot.bodies().get(entry.id());
            if (i > 0 && (body == null || shown.size() >= request.maxMessages() || bytes >= BYTES_A_SLICE)) {
                passed = entry.id() - 1;
                break;
            }
            if (body != null
                    && entry.expiresAt() > timers.now()
                    && selection.selects(request.selector(), body.message(), entry.failures())) {
                shown.add(deliveries.of(queue, entry, body.message(), Deliveries.history(queue, entry)));
                bytes += entry.size();
            }
        }
        if (!call.holder().closed) {
            call.holder().mailbox.unwritten.add(bytes);
            Bookmark bookmark = request.from().after(stretch.lane(), passed);
            call.answer(
                    new Browsed(shown, bookmark, queue.stretchAfter(bookmark::in) == null), ledger.awaitAll(), bytes);
        }
    }
}
