package io.quayside.admin.http;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/** What all connections to the management port share. */
public final class Service {
    final Routes routes;
    final Logins logins;
    final Turns turns;

    private final AtomicLong takenBytes = new AtomicLong();
    private final int maxMessageBytes;

    /** @param threads runs the calls, which may block */
    public Service(Routes routes, Logins logins, Executor threads, int maxMessageBytes) {
        this.routes = routes;
        this.logins = logins;
        this.turns = new Turns(threads);
        this.maxMessageBytes = maxMessageBytes;
    }

    Room newRoom() {
        return new Room(takenBytes, maxMessageBytes);
    }

    /** Parsed, JSON takes several times its size. */
    int maxBodyBytes(Routes.Match match) {
        return match.takesLargeBody() ? maxMessageBytes / 2 : Room.FREE_BYTES;
    }
}
