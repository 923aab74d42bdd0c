package io.quayside.core.fact;

import io.quayside.core.api.ReplayTask;

/** A fact about streams, beyond the {@link Fact.Enqueued} that adds a message to one. */
public sealed interface StreamFact extends Fact.OfStream {
    /** An entry that was delayed, or part of a prepared branch, becomes its stream's next message. */
    record Appended(long queueId, long messageId, long at) implements StreamFact {}

    /** Retention removes the pages that end before this offset. */
    record Trimmed(long queueId, long firstOffset) implements StreamFact {}

    /** The stream's next message gets this offset. A checkpoint has it, and so has a salvage after a lost message. */
    record Continued(long queueId, long nextOffset) implements StreamFact {}

    /** In a checkpoint: a stored page of a stream. */
    record PageKept(
            long queueId,
            long pageId,
            long firstOffset,
            int count,
            long bytes,
            long lowestId,
            long highestId,
            long firstAt,
            long lastAt)
            implements StreamFact {}

    /**
     * A queue that reads a stream takes its next message from here.
     *
     * @param notBefore messages that arrived earlier are passed over
     */
    record PositionSet(long queueId, long streamId, long nextOffset, long notBefore) implements StreamFact {}

    /** A new replay, or the progress of one. */
    record ReplayRecorded(ReplayTask task) implements StreamFact {}
}
