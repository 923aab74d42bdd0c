package io.quayside.core.inspect;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.HeldMessage;
import io.quayside.core.api.HeldMessage.Hold;
import io.quayside.core.api.HeldMessage.Position;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.Request;
import io.quayside.core.api.Request.BrowsedHeld;
import io.quayside.core.dispatch.DeliveryFactory;
import io.quayside.core.dispatch.SelectorEvaluator;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.HeldScan;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.session.Call;
import io.quayside.core.session.ConnectionState;
import io.quayside.core.session.Lease;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.DiskReads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Shows a slice of a queue's leased or delayed messages, with who holds each and until when. It changes nothing. */
public record HeldBrowser(
        ResourceLookup lookup,
        Set<ConnectionState> connections,
        DiskReads reads,
        SelectorEvaluator selectors,
        DeliveryFactory deliveries) {
    private static final int ENTRIES_PER_SLICE = 512;
    private static final int BYTES_PER_SLICE = 256 * 1024;

    public void browse(Call<BrowsedHeld> call, Request.BrowseHeld request) {
        Queue queue = lookup.readableQueue(request.queue(), call.session());
        int limit =
                request.selector() == null ? Math.min(request.maxMessages() + 1, ENTRIES_PER_SLICE) : ENTRIES_PER_SLICE;
        HeldScan scan = new HeldScan(queue, request.leased(), request.from(), limit);
        complete(
                scan,
                () -> readBodies(
                        call, request, queue, scan.found(), scan.found().size() < limit));
    }

    private void complete(HeldScan scan, Runnable then) {
        Page page = scan.nextPage();
        if (page == null) {
            then.run();
        } else {
            reads.viewPage(page, scan::look, () -> {
                scan.finishPage();
                complete(scan, then);
            });
        }
    }

    /** @param isAll no entry follows those that were found */
    private void readBodies(
            Call<BrowsedHeld> call,
            Request.BrowseHeld request,
            Queue queue,
            NavigableMap<Position, Entry> found,
            boolean isAll) {
        NavigableMap<Position, Entry> slice = new TreeMap<>();
        long bytes = 0;
        for (Map.Entry<Position, Entry> each : found.entrySet()) {
            if (bytes < BYTES_PER_SLICE) {
                slice.put(each.getKey(), each.getValue());
                bytes += each.getValue().size();
            }
        }
        Position last = isAll && slice.size() == found.size() ? null : slice.lastKey();
        reads.readMessages(List.copyOf(slice.values()), bodies -> answer(call, request, queue, slice, bodies, last));
    }

    private void answer(
            Call<BrowsedHeld> call,
            Request.BrowseHeld request,
            Queue queue,
            NavigableMap<Position, Entry> slice,
            Map<Entry, Message> bodies,
            @Nullable Position last) {
        Map<Receipt, HeldMessage.Holder> holders = holders(queue, slice.values());
        List<HeldMessage> shown = new ArrayList<>();
        Position next = last;
        long bytes = 0;
        for (Map.Entry<Position, Entry> each : slice.entrySet()) {
            if (shown.size() == request.maxMessages()) {
                next = slice.lowerKey(each.getKey());
                break;
            }
            Entry entry = each.getValue();
            Message message = bodies.get(entry);
            if (message != null && selectors.selects(request.selector(), message, entry.failures())) {
                Delivery delivery = deliveries.of(queue, entry, message, DeliveryFactory.history(queue, entry));
                HeldMessage.Holder holder = holders.get(delivery.receipt());
                long until = each.getKey().until();
                shown.add(new HeldMessage(delivery, holdOf(request.leased(), until, holder), until, holder));
                bytes += entry.size();
            }
        }
        if (!call.session().closed) {
            call.session().connection.unwritten.add(bytes);
            call.answerAfterAll(new BrowsedHeld(shown, next), bytes);
        }
    }

    private static Hold holdOf(boolean leased, long until, HeldMessage.@Nullable Holder holder) {
        if (until != 0) {
            return leased ? Hold.TIMED_LEASE : Hold.DELAY;
        }
        return holder == null ? Hold.TRANSACTION : Hold.SESSION;
    }

    /** An entry does not know its session, which would cost memory for every delivery. So each session is asked. */
    private Map<Receipt, HeldMessage.Holder> holders(Queue queue, Collection<Entry> entries) {
        Set<Receipt> wanted = entries.stream()
                .filter(entry -> entry.state() == Entry.State.TAKEN)
                .map(entry -> new Receipt(queue.id(), entry.id(), entry.token()))
                .collect(Collectors.toSet());
        Map<Receipt, HeldMessage.Holder> holders = new HashMap<>();
        for (ConnectionState connection : wanted.isEmpty() ? Set.<ConnectionState>of() : connections) {
            for (SessionState session : connection.sessions.values()) {
                for (Receipt receipt : session.leases.size() < wanted.size() ? session.leases.keySet() : wanted) {
                    Lease lease = session.leases.get(receipt);
                    if (lease != null && wanted.contains(receipt)) {
                        holders.put(receipt, holder(connection, lease));
                    }
                }
            }
        }
        return holders;
    }

    private static HeldMessage.Holder holder(ConnectionState connection, Lease lease) {
        return new HeldMessage.Holder(
                connection.info == null ? "" : connection.info.name(),
                connection.principal.user(),
                connection.protocol(),
                lease.consumer instanceof PushConsumer consumer ? consumer.tag : "",
                lease.takenAt);
    }
}
