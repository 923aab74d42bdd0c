package io.quayside.bridge.pump;

import java.util.ArrayDeque;
import java.util.Deque;

/** Keeps the sends to a target within a number in any one second. Times are in milliseconds. */
final class SendThrottle {
    private static final long WINDOW_MILLIS = 1000;

    /** The times of the last second's sends, the oldest first. */
    private final Deque<Long> sentAt = new ArrayDeque<>();

    /** The earliest time for the next send, which is {@code now} if it need not wait. */
    long nextSendAt(long now, int maxPerSecond) {
        while (!sentAt.isEmpty() && (sentAt.getFirst() + WINDOW_MILLIS <= now || sentAt.size() > maxPerSecond)) {
            sentAt.removeFirst();
        }
        return sentAt.size() < maxPerSecond ? now : sentAt.getFirst() + WINDOW_MILLIS;
    }

    void recordSend(long now, int maxPerSecond) {
        if (maxPerSecond != BridgeTarget.UNTHROTTLED) {
            sentAt.addLast(now);
        }
    }
}
