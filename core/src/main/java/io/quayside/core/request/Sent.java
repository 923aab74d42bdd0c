package io.quayside.core.request;

import java.util.UUID;

/**
 * A message that was taken. For a duplicate, it is the one that came first.
 *
 * @param sequence rises with each message of a FIFO queue or topic
 */
public record Sent(UUID messageId, long sequence) {}
