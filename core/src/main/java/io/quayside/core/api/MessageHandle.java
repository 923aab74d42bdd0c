package io.quayside.core.api;

import io.quayside.core.message.Message;

/**
 * Says where a listed message is, so that it can be found again without a search of its queue.
 *
 * @param fingerprint of its UUID. After a crash, a transient message's id may have passed to a later message
 * @param hiddenUntil when its delay or its timed lease ends, or 0
 */
public record MessageHandle(long queueId, long messageId, int fingerprint, long hiddenUntil) {
    public static MessageHandle of(Delivery listed, long hiddenUntil) {
        Receipt receipt = listed.receipt();
        return new MessageHandle(
                receipt.queueId(),
                receipt.messageId(),
                Message.fingerprint(listed.message().uuid()),
                hiddenUntil);
    }
}
