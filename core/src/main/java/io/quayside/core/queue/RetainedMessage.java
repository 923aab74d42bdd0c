package io.quayside.core.queue;

import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.core.topology.StreamOffset;
import java.util.Map;

/**
 * A message in its place in a stream.
 *
 * @param position the journal position that must be committed before the message may be shown
 */
public record RetainedMessage(long offset, long appendedAt, long id, Message message, long position) {
    /** The message as a consumer gets it. */
    public Message withOffset() {
        return message.annotated(Map.of(StreamOffset.KEY, Value.of(offset)));
    }
}
