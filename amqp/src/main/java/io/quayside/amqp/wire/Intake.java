package io.quayside.amqp.wire;

import io.quayside.core.vhost.Client;
import java.time.Duration;
import java.util.Optional;

/**
 * Room for the large messages that one connection is in the middle of sending. While the vhost has none, the
 * connection is not read.
 */
public final class Intake {
    /** A message up to this size needs no reservation. */
    public static final int SMALL_BYTES = 128 * 1024;

    private static final Duration RETRY = Duration.ofMillis(20);

    private final Wire wire;
    private final Client client;
    private final Runnable retry;
    private boolean retrying;

    /** @param retry decides again whether to read, and so calls {@link #hasRoomFor} */
    public Intake(Wire wire, Client client, Runnable retry) {
        this.wire = wire;
        this.client = client;
        this.retry = retry;
    }

    /** Why so much can never have room, if it cannot. */
    public Optional<String> objection(long bytes) {
        long limit = client.maxReservation();
        return bytes <= limit
                ? Optional.empty()
                : Optional.of("the messages being sent at once on this connection need more than " + limit + " bytes");
    }

    public boolean hasRoomFor(long bytes) {
        if (client.reserve(bytes)) {
            return true;
        }
        if (!retrying) {
            retrying = true;
            wire.after(RETRY, () -> {
                retrying = false;
                retry.run();
            });
        }
        return false;
    }
}
