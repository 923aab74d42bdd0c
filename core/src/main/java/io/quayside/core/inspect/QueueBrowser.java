package io.quayside.core.inspect;

import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.PeekedMessage;
import io.quayside.core.api.Request;
import io.quayside.core.api.Request.Browsed;
import io.quayside.core.dispatch.DeliveryFactory;
import io.quayside.core.dispatch.SelectorEvaluator;
import io.quayside.core.queue.CachedBody;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.ReadyRange;
import io.quayside.core.session.Call;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.state.DiskReads;
import io.quayside.core.state.MessageLocator;
import io.quayside.core.time.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Shows messages without changing them. A browse gets a slice of the ready messages, in their order. */
public record QueueBrowser(
        ResourceLookup lookup,
        DiskReads reads,
        SelectorEvaluator selectors,
        DeliveryFactory deliveries,
        StreamBrowser streams,
        Timers timers) {
    private static final int BYTES_PER_SLICE = 256 * 1024;

    public void peek(Call<Optional<PeekedMessage>> call, Request.Peek request) {
        Queue queue = lookup.readableQueue(request.queue(), call.session());
        new MessageSearch(call, queue, request.messageId(), reads, deliveries).start();
    }

    public void show(Call<Optional<Delivery>> call, Request.ShowMessage request) {
        Queue queue = lookup.readableQueue(request.queue(), call.session());
        if (queue.isStream()) {
            streams.show(call, request.handle(), queue);
            return;
        }
        MessageLocator.locate(
                reads,
                queue,
                request.handle(),
                (entry, message) -> call.answerAfterAll(
                        entry == null || message == null || entry.state() == Entry.State.PREPARED_SEND
                                ? Optional.empty()
                                : Optional.of(
                                        deliveries.of(queue, entry, message, DeliveryFactory.history(queue, entry)))));
    }

    public void browse(Call<Browsed> call, Request.Browse request) {
        Queue queue = lookup.readableQueue(request.queue(), call.session());
        if (queue.isStream()) {
            streams.browse(call, request, queue);
        } else {
            slice(call, request, queue);
        }
    }

    private void slice(Call<Browsed> call, Request.Browse request, Queue queue) {
        ReadyRange range = queue.ready().rangeAfter(request.from()::lastIdIn);
        if (range == null) {
            call.answerAfterAll(new Browsed(List.of(), 0, request.from(), true));
        } else if (range.pageToRead() != null) {
            reads.readPage(range.pageToRead(), () -> slice(call, request, queue));
        } else if (range.entries().isEmpty() || hasFirstBody(range)) {
            show(call, request, queue, range);
        } else {
            reads.readBodies(() -> range.entries().stream(), queue, unreadable -> {
                if (unreadable.contains(range.entries().get(0).id()) || hasFirstBody(range)) {
                    show(call, request, queue, range);
                } else {
                    slice(call, request, queue);
                }
            });
        }
    }

    private boolean hasFirstBody(ReadyRange range) {
        return reads.bodyInMemory(range.entries().get(0)) != null;
    }

    /** Skips the first entry if its body is still not in memory, because it has left the queue or cannot be read. */
    private void show(Call<Browsed> call, Request.Browse request, Queue queue, ReadyRange range) {
        List<Delivery> shown = new ArrayList<>();
        long passed = range.lastId();
        long bytes = 0;
        for (int i = 0; i < range.entries().size(); i++) {
            Entry entry = range.entries().get(i);
            CachedBody body = reads.bodyInMemory(entry);
            if (i > 0 && (body == null || shown.size() >= request.maxMessages() || bytes >= BYTES_PER_SLICE)) {
                passed = entry.id() - 1;
                break;
            }
            if (body != null
                    && entry.expiresAt() > timers.now()
                    && selectors.selects(request.selector(), body.message(), entry.failures())) {
                shown.add(deliveries.of(queue, entry, body.message(), DeliveryFactory.history(queue, entry)));
                bytes += entry.size();
            }
        }
        if (!call.session().closed) {
            call.session().connection.unwritten.add(bytes);
            BrowsePosition position = request.from().after(range.lane(), passed);
            call.answerAfterAll(
                    new Browsed(shown, range.lane(), position, queue.ready().rangeAfter(position::lastIdIn) == null),
                    bytes);
        }
    }
}
