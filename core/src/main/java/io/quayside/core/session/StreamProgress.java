package io.quayside.core.session;

import io.quayside.core.queue.StreamLog;
import io.quayside.core.state.StreamCursor;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;

/** A push consumer's place in a stream, with the messages that it has given back and will get again. */
public final class StreamProgress {
    /** Starting a new cursor costs less than passing this many messages. */
    private static final int MAX_PASSED_MESSAGES = 1000;

    private final Function<StreamLog.Start, StreamCursor> cursorAt;

    /** The number of failed deliveries of each message that has been given back, by offset. */
    private final NavigableMap<Long, Integer> givenBack = new TreeMap<>();

    private StreamCursor cursor;
    private long firstUnreadOffset;
    private boolean mustRewind;

    public StreamProgress(StreamLog.Start start, Function<StreamLog.Start, StreamCursor> cursorAt) {
        this.cursorAt = cursorAt;
        this.cursor = cursorAt.apply(start);
        this.firstUnreadOffset = start.offset();
    }

    /** A cursor that is at, or shortly before, the next message to deliver. */
    public StreamCursor cursor() {
        long wanted = givenBack.isEmpty() ? firstUnreadOffset : givenBack.firstKey();
        if (mustRewind || wanted - cursor.place().offset() > MAX_PASSED_MESSAGES) {
            mustRewind = false;
            cursor.close();
            cursor = cursorAt.apply(new StreamLog.Start(wanted, 0));
        }
        return cursor;
    }

    /** Moves past the cursor's message. Returns its number of failed deliveries, or nothing if it is not to be delivered again. */
    public OptionalInt advancePast(long offset) {
        cursor.advance();
        Integer failures = offset >= firstUnreadOffset ? Integer.valueOf(0) : givenBack.get(offset);
        firstUnreadOffset = Math.max(firstUnreadOffset, offset + 1);
        if (!givenBack.isEmpty()) {
            // Retention may have removed earlier ones.
            givenBack.headMap(offset, true).clear();
        }
        return failures == null ? OptionalInt.empty() : OptionalInt.of(failures);
    }

    public void giveBack(long offset, int failures) {
        givenBack.put(offset, failures);
        mustRewind = true;
    }

    void close() {
        cursor.close();
    }
}
