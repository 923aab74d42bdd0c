package io.quayside.amqp.transport;

import java.time.Duration;

/**
 * Keeps one connection's publishing paused while its user is ahead of the user's rate limit. Use it only on the event
 * loop.
 */
public final class PublishPacer {
    /** A pause looks this often at whether the limit has changed. */
    private static final long STEP_MILLIS = 200;

    private final AmqpSocket socket;
    private final Runnable onResume;
    private long remainingMillis;

    public PublishPacer(AmqpSocket socket, Runnable onResume) {
        this.socket = socket;
        this.onResume = onResume;
    }

    public boolean isPaused() {
        return remainingMillis > 0;
    }

    /** Begins a pause, or lengthens the current one. Does nothing for 0. */
    public void pauseFor(long millis) {
        boolean begins = millis > 0 && !isPaused();
        remainingMillis = Math.max(remainingMillis, millis);
        if (begins) {
            step(socket.tenant().maxPublishRate());
        }
    }

    private void step(long rate) {
        long millis = Math.min(remainingMillis, STEP_MILLIS);
        socket.runAfter(Duration.ofMillis(millis), () -> {
            remainingMillis = rate == socket.tenant().maxPublishRate() ? remainingMillis - millis : 0;
            if (isPaused()) {
                step(rate);
            } else {
                onResume.run();
            }
        });
    }
}
