package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.queue.Body;
import io.quayside.core.queue.Cursor;
import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Delivery;
import io.quayside.core.request.Delivery.History;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.request.Subscriber;
import io.quayside.core.time.Timers;
import io.quayside.core.vhost.Taker.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides who gets which message, and leases it to them. */
final class Dispatcher {
    private static final int DELIVERIES_A_TURN = 4096;
    private static final int MOST_DELIVERIES_A_LINE = 1024;
    private static final int LEAST_DELIVERIES_A_LINE = 16;
    private static final long DELIVERY_OVERHEAD_BYTES = 128;

    private final Ledger ledger;
    private final Lines lines;
    private final Depot depot;
    private final Reads reads;
    private final Timers timers;
    private final RandomGenerator random;
    private final Deadlines deadlines;

    private final Deliveries deliveries;
    private final Attempts attempts;
    private final Choosing choosing;
    private final Monitor monitor;

    private boolean stopped;

    /** The next entry, with all that is needed to deliver it. */
    private record Offer(Entry entry, Body body, History history) {
        long bytes() {
            return entry.size() + DELIVERY_OVERHEAD_BYTES;
        }
    }

    Dispatcher(
            Ledger ledger,
            Lines lines,
            Depot depot,
            Reads reads,
            Timers timers,
            RandomGenerator random,
            Deadlines deadlines,
            Deliveries deliveries,
            Attempts attempts,
            Choosing choosing,
            Monitor monitor) {
        this.monitor = monitor;
        this.ledger = ledger;
        this.lines = lines;
        this.depot = depot;
        this.reads = reads;
        this.timers = timers;
        this.random = random;
        this.deadlines = deadlines;

        this.deliveries = deliveries;
        this.attempts = attempts;
        this.choosing = choosing;
    }

    /** Nothing is delivered from now on. */
    void stop() {
        stopped = true;
    }

    /** The more queues have something to deliver, the shorter each one's turn, so that a quiet queue's comes soon. */
    void work() {
        int share = Math.min(
                MOST_DELIVERIES_A_LINE,
                Math.max(LEAST_DELIVERIES_A_LINE, DELIVERIES_A_TURN / (lines.stirredCount() + 1)));
        for (int left = DELIVERIES_A_TURN; left > 0 && lines.anyStirred(); ) {
            Line line = lines.nextStirred();
            int served = 0;
            while (served < share && serveNext(line)) {
                served++;
            }
            line.stirred = false;
            if (served == share) {
                lines.stir(line);
            } else if (!line.impatient.isEmpty() && isDry(line)) {
                List.copyOf(line.impatient).forEach(this::sendAway);
            }
            left -= served + 1;
        }
    }

    private static boolean isDry(Line line) {
        return line.queue.hasNothingForNewcomers()
                && (!line.reading || line.queue.claimantsWithOffers().isEmpty());
    }

    /** Gives a queue's consumers all that they can take at this moment. */
    void serveNow(Queue queue) {
        Line line = lines.find(queue);
        for (boolean more = line != null; more; ) {
            more = serveNext(requireNonNull(line));
        }
    }

    /** Returns whether it is worth going on with this line. */
    private boolean serveNext(Line line) {
        Taker taker = line.next();
        if (taker == null || stopped) {
            return false;
        }
        if (line.shutsOut(taker)) {
            line.stepOut(taker);
            sendAwayIfImpatient(taker);
            return true;
        }
        if (taker.holder.mailbox.unwritten.isFull()) {
            line.stepOut(taker);
            taker.holder.mailbox.stalled.add(taker);
            return true;
        }
        if (taker instanceof Subscription subscription && subscription.room() == 0) {
            line.stepOut(taker);
            subscription.finishDrain();
            return true;
        }
        if (taker instanceof Subscription subscription && !mayLease(taker, subscription.leases)) {
            lines.waitForMemory(taker);
            subscription.finishDrain();
            return true;
        }
        Entry next = taker.next();
        if (next != null && !taker.holder.mailbox.hasRoomFor(next.size())) {
            lines.waitForMemory(taker);
            sendAwayIfImpatient(taker);
            return true;
        }
        Offer offer = offer(taker, next);
        if (offer == null) {
            return restIfChoosy(taker);
        }
        if (taker instanceof Subscription subscription) {
            pushIfChosen(subscription, offer);
        } else {
            fill((Pull) taker, offer);
        }
        return true;
    }

    /** That one cursor has nothing says nothing of the others in the line. */
    private boolean restIfChoosy(Taker taker) {
        Cursor cursor = taker.cursor();
        if (cursor == null) {
            return false;
        }
        taker.line.rest(taker);
        if (cursor.next(taker) == null && cursor.pageToRead() == null) {
            sendAwayIfImpatient(taker);
        }
        return true;
    }

    private boolean mayLease(Taker taker, int leasesHeld) {
        if (taker.terms == Terms.SETTLED || leasesHeld < depot.leasesAllowedEach()) {
            return true;
        }
        // One that has come back takes no more memory by going out again.
        Entry next = taker.next();
        return next != null && next.wasDelivered();
    }

    private void pushIfChosen(Subscription subscription, Offer offer) {
        Choosing.Choice choice =
                choosing.takeOrPass(subscription, offer.entry(), offer.body().message());
        if (choice.isTaken()) {
            push(subscription, offer, choice.claim());
            subscription.line.releaseOldIdleGroups();
        }
        subscription.line.sendToBack(subscription);
    }

    private void push(Subscription subscription, Offer offer, Affinity.@Nullable Claim claim) {
        take(subscription, offer);
        Delivery delivery = lease(subscription, offer, 0, claim);
        Subscriber subscriber = subscription.subscriber;
        subscription.holder.outbox.add(
                position(subscription.line, offer), offer.bytes(), () -> subscriber.deliver(delivery));
        subscription.delivered++;
        subscription.holder.served(subscription);
    }

    private void fill(Pull pull, Offer first) {
        Queue queue = pull.line.queue;
        pull.withdraw();
        boolean timed = pull.terms == Terms.UNTIL_DEADLINE;
        int leasesHeld = timed ? queue.count(Entry.State.LEASED) : pull.holder.leases.size();
        if (!mayLease(pull, leasesHeld)) {
            String text = "memory holds no more leases on queue '" + queue.name() + "' until some are settled";
            pull.call.refuse(new Refusal(Refusal.Reason.EXHAUSTED, text), 0);
            return;
        }
        // All are taken before any is leased, since the rest of a group waits behind a lease.
        List<Offer> offers = new ArrayList<>();
        long bytes = 0;
        Offer offer = first;
        do {
            take(pull, offer);
            offers.add(offer);
            bytes += offer.bytes();
            offer = offers.size() < pull.maxMessages ? offer(pull, pull.next()) : null;
        } while (offer != null && bytes + offer.bytes() <= pull.maxBytes);
        List<Delivery> leased = offers.stream()
                .map(each -> lease(pull, each, pull.leaseMillis, null))
                .toList();
        if (!pull.attemptId.isEmpty()) {
            attempts.remember(
                    queue,
                    pull.attemptId,
                    leased.stream().map(Delivery::receipt).toList(),
                    pull.leaseMillis);
        }
        long position = timed ? ledger.awaitAll() : position(pull.line, first);
        pull.call.answer(new Request.Fetched(leased, queue.readyCount()), position, bytes);
    }

    private void sendAwayIfImpatient(Taker taker) {
        if (taker.line.impatient.contains(taker)) {
            sendAway(taker);
        }
    }

    private void sendAway(Taker taker) {
        if (taker instanceof Subscription subscription) {
            subscription.finishDrain();
        } else if (taker instanceof Pull pull) {
            pull.withdraw();
            pull.call.answer(new Request.Fetched(List.of(), 0), ledger.awaitAll());
        }
    }

    /** A delivery that no fact records waits only for its enqueue, and for the queue's exposure. */
    private static long position(Line line, Offer offer) {
        return offer.entry().isJournaled()
                ? Math.max(offer.body().position(), line.exposedAt)
                : offer.body().position();
    }

    private void take(Taker taker, Offer offer) {
        taker.line.queue.take(offer.entry(), Receipt.token(timers.now(), random.nextInt()), taker);
    }

    private Delivery lease(Taker taker, Offer offer, long leaseMillis, Affinity.@Nullable Claim claim) {
        Queue queue = taker.line.queue;
        Entry entry = offer.entry();
        if (taker.terms == Terms.UNTIL_DEADLINE) {
            ledger.lease(queue, entry, leaseMillis);
        }
        Delivery delivery = deliveries.of(queue, entry, offer.body().message(), offer.history());
        if (taker.terms == Terms.SETTLED) {
            ledger.settle(queue, entry);
        } else if (taker.terms == Terms.UNTIL_SESSION_ENDS) {
            taker.holder.hold(delivery.receipt(), new Lease(taker, timers.now(), claim), timers);
        }
        taker.holder.mailbox.unwritten.add(offer.bytes());
        monitor.delivered(taker, delivery);
        return delivery;
    }

    /** Null if nothing can go out now. Whatever stands in the way stirs the line again when it has passed. */
    private @Nullable Offer offer(Taker taker, @Nullable Entry entry) {
        Line line = taker.line;
        sortAhead(line);
        if (entry == null) {
            readPage(line, taker.cursor());
            return null;
        }
        if (hasExpired(entry, taker)) {
            Page page = line.queue.pageOf(entry);
            if (page != null) {
                deadlines.urge(page);
            }
            return null;
        }
        Body body = depot.bodies().get(entry.id());
        if (body == null) {
            readBodies(line, entry, taker.cursor());
            return null;
        }

        return new Offer(entry, body, Deliveries.history(line.queue, entry));
    }

    /**
     * In its last instant a message still goes to someone who was waiting when it came, which is all that a TTL of 0
     * allows.
     */
    private boolean hasExpired(Entry entry, Taker taker) {
        boolean awaited = !entry.wasDelivered() && entry.id() > taker.lastMessageBefore;
        return entry.expiresAt() < timers.now() || (entry.expiresAt() == timers.now() && !awaited);
    }

    /** Groups further back get their turns only once their pages have been seen. Deliveries go on meanwhile. */
    private void sortAhead(Line line) {
        Page page = line.sorting ? null : line.queue.sortAhead();
        if (page != null) {
            line.sorting = true;
            reads.pageForDelivery(page, () -> {
                line.sorting = false;
                sortAhead(line);
                lines.stir(line);
            });
        }
    }

    private void readPage(Line line, @Nullable Cursor cursor) {
        Page page = cursor == null ? line.queue.pageToRead() : cursor.pageToRead();
        if (page != null && !line.reading) {
            line.reading = true;
            reads.pageForDelivery(page, () -> doneReading(line));
        }
    }

    private void readBodies(Line line, Entry first, @Nullable Cursor cursor) {
        if (!line.reading) {
            line.reading = true;
            // Or, with memory very short, the page and the body could each leave while the other is read. A search pins
            // only when that has happened, since it leaves most of what it reads in the queue.
            if (cursor == null || line.lastSought == first.id()) {
                line.queue.pin(first);
            }
            line.lastSought = first.id();
            reads.bodies(
                    () -> Stream.concat(
                            Stream.of(first), cursor == null ? line.queue.upcoming() : cursor.following(first)),
                    line,
                    unreadable -> {
                        reads.setAsideIfAmong(line.queue, first, unreadable);
                        doneReading(line);
                    });
        }
    }

    private void doneReading(Line line) {
        line.reading = false;
        line.wake();
        lines.stir(line);
    }
}
