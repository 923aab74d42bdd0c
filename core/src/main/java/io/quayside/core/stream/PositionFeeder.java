package io.quayside.core.stream;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.declare.QueueManager;
import io.quayside.core.fact.StreamFact;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.queue.StreamLog;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.session.QueueConsumers;
import io.quayside.core.session.ResourceLookup;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.StreamCursor;
import io.quayside.core.state.VhostContext;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.StreamOffset;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds each queue that names a stream as its source. Such a queue is a stored position: it holds the next few messages, so
 * that any client can take them with its usual leases. A message enters the queue in the batch that moves the position, so
 * a crash neither skips nor repeats one.
 */
public final class PositionFeeder {
    private static final Logger LOG = LoggerFactory.getLogger(PositionFeeder.class);
    private static final int READY_MESSAGES = 1000;
    private static final int READY_BYTES = 1 << 20;
    private static final int MESSAGES_PER_SLICE = 1000;
    private static final int MESSAGES_PER_TURN = 4000;
    private static final long RECHECK_MILLIS = 1000;

    private final VhostContext vhost;
    private final ResourceLookup lookup;
    private final ConsumerRegistry consumers;
    private final QueueManager queues;
    private final MessageCopier copier;
    private final Map<Queue, Feed> feeds = new HashMap<>();
    private final Set<Feed> due = new LinkedHashSet<>();

    private final class Feed {
        final Queue queue;
        final Queue stream;
        final StreamCursor cursor;
        Timers.@Nullable Timer timer;

        Feed(Queue queue, Queue stream, StreamLog.Start start) {
            this.queue = queue;
            this.stream = stream;
            this.cursor = vhost.streamReads().open(stream.log(), start, () -> due.add(this));
        }
    }

    PositionFeeder(
            VhostContext vhost,
            ResourceLookup lookup,
            ConsumerRegistry consumers,
            QueueManager queues,
            MessageCopier copier) {
        this.vhost = vhost;
        this.lookup = lookup;
        this.consumers = consumers;
        this.queues = queues;
        this.copier = copier;
    }

    /** @param names of the streams, and of the queues that read one, that have been declared or deleted */
    void review(List<String> names) {
        List<Queue> declared = names.stream()
                .flatMap(name -> Stream.ofNullable(vhost.topology().queue(name)))
                .toList();
        if (declared.size() < names.size()) {
            List.copyOf(feeds.values()).stream()
                    .filter(feed -> feed.queue.isRetired() || feed.stream.isRetired())
                    .forEach(this::stop);
        }
        declared.forEach(this::startIfPossible);
        if (declared.stream().anyMatch(Queue::isStream)) {
            vhost.topology()
                    .streams()
                    .queuesWithPositions()
                    .forEach(id -> startIfPossible(vhost.topology().requireKnown(id)));
        }
    }

    private void startIfPossible(Queue queue) {
        Queue stream = sourceOf(queue);
        if (stream == null || queue.isRetired() || feeds.containsKey(queue)) {
            return;
        }
        StreamFact.PositionSet position = vhost.topology().streams().position(queue);
        if (position == null) {
            Value stated = queue.definition().stated(QueueSetting.STREAM_OFFSET);
            moveTo(
                    queue,
                    stream,
                    Optional.ofNullable(stated).flatMap(StreamOffset::parse).orElse(StreamOffset.NEXT));
        } else if (position.streamId() != stream.id()) {
            // The stream has been deleted and made again, so the queue has seen none of its messages.
            moveTo(queue, stream, StreamOffset.FIRST);
        } else {
            start(queue, stream, new StreamLog.Start(position.nextOffset(), position.notBefore()));
        }
    }

    private @Nullable Queue sourceOf(Queue queue) {
        String name = queue.definition().text(QueueSetting.STREAM_SOURCE);
        Queue source = name == null ? null : vhost.topology().queue(name);
        return source != null && source.isStream() ? source : null;
    }

    /** Answers with the number of ready and delayed messages that were removed from the queue. */
    public long seek(Request.SeekPosition request, SessionState session) {
        Queue queue = lookup.queue(request.queue(), session);
        Queue stream = sourceOf(queue);
        if (stream == null) {
            throw new Refusal(Refusal.Reason.INVALID, lookup.describe(queue) + " does not read a stream");
        }
        long removed = queues.purge(queue, false);
        moveTo(queue, stream, request.to());
        vhost.recorder()
                .auditor()
                .recordSeek(
                        queue,
                        requireNonNull(vhost.topology().streams().position(queue))
                                .nextOffset());
        return removed;
    }

    /** A purge also passes the messages that have not yet entered the queue. Returns their number. */
    public long skipBacklog(Queue queue) {
        Feed feed = feeds.get(queue);
        if (feed == null) {
            return 0;
        }
        long lag = vhost.topology().lagOf(queue);
        moveTo(queue, feed.stream, StreamOffset.NEXT);
        return lag;
    }

    private void moveTo(Queue queue, Queue stream, StreamOffset wanted) {
        Optional.ofNullable(feeds.get(queue)).ifPresent(this::stop);
        StreamLog.Start start = stream.log().resolve(wanted);
        record(queue, stream, start);
        start(queue, stream, start);
    }

    private void record(Queue queue, Queue stream, StreamLog.Start place) {
        vhost.recorder()
                .record(
                        new StreamFact.PositionSet(queue.id(), stream.id(), place.offset(), place.notBefore()),
                        queue.survivesRestart());
    }

    private void start(Queue queue, Queue stream, StreamLog.Start start) {
        Feed feed = new Feed(queue, stream, start);
        feeds.put(queue, feed);
        due.add(feed);
    }

    private void stop(Feed feed) {
        feeds.remove(feed.queue);
        due.remove(feed);
        feed.cursor.close();
        Optional.ofNullable(feed.timer).ifPresent(Timers.Timer::cancel);
    }

    boolean hasWork() {
        return !due.isEmpty();
    }

    void work() {
        for (int left = MESSAGES_PER_TURN, feedsLeft = due.size();
                left > 0 && feedsLeft > 0 && !due.isEmpty();
                feedsLeft--) {
            Feed next = due.iterator().next();
            due.remove(next);
            left -= 1 + feed(next);
        }
    }

    /** Returns how many of the stream's messages it has passed. */
    private int feed(Feed feed) {
        Queue queue = feed.queue;
        StreamLog.Start before = feed.cursor.place();
        boolean isStarved = isStarved(queue);
        boolean hasRoom =
                vhost.alarm().current() == null && !feed.stream.isDamaged() && (isStarved || isBelow(queue, 0.5));
        int passed = 0;
        for (; hasRoom && passed < MESSAGES_PER_SLICE && feed.cursor.peek() != null; passed++) {
            hasRoom = pass(feed, requireNonNull(feed.cursor.peek())) && (isStarved || isBelow(queue, 1));
        }
        StreamFact.PositionSet stored =
                requireNonNull(vhost.topology().streams().position(queue));
        if (passed > 0 && stored.nextOffset() != feed.cursor.place().offset()) {
            record(queue, feed.stream, feed.cursor.place());
        }
        long missed = feed.cursor.takeMissed();
        if (missed > 0) {
            LOG.warn(
                    "The {} has missed {} messages from offset {}: its stream no longer has them",
                    lookup.describe(queue),
                    missed,
                    before.offset());
        }
        if (!hasRoom) {
            waitForRoom(feed);
        } else if (passed == MESSAGES_PER_SLICE) {
            due.add(feed);
        }
        return passed;
    }

    /** Returns false, and stays at the message, if the limit of the queue or of its vhost leaves no room for it. */
    private boolean pass(Feed feed, RetainedMessage next) {
        if (copier.isWanted(feed.queue, next.message())) {
            // An empty queue takes a message of any size, which would otherwise block the rest for ever.
            if (feed.queue.upcomingAndReadyCount() + feed.queue.leasedCount() > 0
                    && !copier.hasRoom(feed.queue, next.message())) {
                return false;
            }
            // The usual few messages are exempt, so that the streams of a full vhost can still be read.
            if (!isBelow(feed.queue, 1) && !copier.hasRoomInVhost(next.message())) {
                return false;
            }
            copier.copy(next.withOffset(), feed.queue);
        }
        feed.cursor.advance();
        return true;
    }

    private static boolean isBelow(Queue queue, double fraction) {
        return queue.readyCount() + queue.count(Entry.State.DELAYED) < fraction * READY_MESSAGES
                && queue.readyBytes() < fraction * READY_BYTES;
    }

    /** Consumers with selectors, or of a FIFO queue, may be able to take none of the messages that are ready. */
    private boolean isStarved(Queue queue) {
        QueueConsumers ofQueue = consumers.find(queue);
        return ofQueue != null && queue.readyCount() > 0 && ofQueue.isStarved();
    }

    private void waitForRoom(Feed feed) {
        Optional.ofNullable(feed.timer).ifPresent(Timers.Timer::cancel);
        feed.timer = vhost.timers().at(vhost.timers().now() + RECHECK_MILLIS, () -> due.add(feed));
        feed.queue.whenRoomIsMade(feed.timer);
    }
}
