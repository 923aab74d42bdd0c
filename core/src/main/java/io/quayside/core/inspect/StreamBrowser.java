package io.quayside.core.inspect;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.MessageHandle;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.Request;
import io.quayside.core.api.Request.Browsed;
import io.quayside.core.dispatch.DeliveryFactory;
import io.quayside.core.dispatch.SelectorEvaluator;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.session.Call;
import io.quayside.core.state.StreamCursor;
import io.quayside.core.state.StreamReads;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.StreamOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Shows a stream's messages. Where a queue's browser has a message's id, this has its offset plus one, because 0 stands
 * for the start.
 */
public final class StreamBrowser {
    private static final int BYTES_PER_SLICE = 256 * 1024;

    private final StreamReads reads;
    private final SelectorEvaluator selectors;
    private final DeliveryFactory deliveries;
    private final Timers timers;

    StreamBrowser(StreamReads reads, SelectorEvaluator selectors, DeliveryFactory deliveries, Timers timers) {
        this.reads = reads;
        this.selectors = selectors;
        this.deliveries = deliveries;
        this.timers = timers;
    }

    void browse(Call<Browsed> call, Request.Browse request, Queue stream) {
        read(stream, StreamOffset.at(request.from().lastIdIn(0)), cursor -> {
            List<Delivery> shown = new ArrayList<>();
            long bytes = 0;
            while (cursor.hasBuffered() && shown.size() < request.maxMessages() && bytes < BYTES_PER_SLICE) {
                RetainedMessage next = requireNonNull(cursor.peek());
                cursor.advance();
                if (selectors.selects(request.selector(), next.message(), 0)) {
                    shown.add(listed(stream, next));
                    bytes += next.message().size();
                }
            }
            if (!call.session().closed) {
                call.session().connection.unwritten.add(bytes);
                BrowsePosition position = request.from().after(0, cursor.place().offset());
                call.answerAfterAll(new Browsed(shown, 0, position, cursor.isAtEnd() || stream.isDamaged()), bytes);
            }
        });
    }

    void show(Call<Optional<Delivery>> call, MessageHandle handle, Queue stream) {
        long offset = handle.messageId() - 1;
        read(
                stream,
                StreamOffset.at(offset),
                cursor -> call.answerAfterAll(Optional.ofNullable(cursor.peek())
                        .filter(found -> found.offset() == offset && handle.queueId() == stream.id())
                        .map(found -> listed(stream, found))));
    }

    public void findOffset(Call<Long> call, StreamOffset start, Queue stream) {
        read(stream, start, cursor -> call.answerAfterAll(cursor.place().offset()));
    }

    private Delivery listed(Queue stream, RetainedMessage message) {
        return deliveries.of(stream, message, new Receipt(stream.id(), message.offset() + 1, 0), 0);
    }

    /** Gives {@code then} a cursor that has a message at hand, unless there is none to read. */
    private void read(Queue stream, StreamOffset start, Consumer<StreamCursor> then) {
        new Reading(stream, start, then).attempt();
    }

    private final class Reading {
        private final Queue stream;
        private final StreamCursor cursor;
        private final Consumer<StreamCursor> then;

        Reading(Queue stream, StreamOffset start, Consumer<StreamCursor> then) {
            this.stream = stream;
            this.then = then;
            this.cursor =
                    reads.open(stream.log(), stream.log().resolve(start), () -> timers.at(timers.now(), this::attempt));
        }

        void attempt() {
            if (!cursor.isClosed() && (cursor.peek() != null || cursor.isAtEnd() || stream.isDamaged())) {
                then.accept(cursor);
                cursor.close();
            }
        }
    }
}
