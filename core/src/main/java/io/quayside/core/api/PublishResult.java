package io.quayside.core.api;

import java.util.UUID;

/**
 * The answer to a publish. For a duplicate, the id and the sequence number are those of the original message.
 *
 * @param sequence rises with each message of a FIFO queue or topic, and means nothing elsewhere
 * @param refusingQueue the name of a queue that was full or had the message already, or empty
 */
public record PublishResult(PublishOutcome outcome, UUID messageId, long sequence, String refusingQueue) {
    public PublishResult(PublishOutcome outcome, UUID messageId, long sequence) {
        this(outcome, messageId, sequence, "");
    }
}
