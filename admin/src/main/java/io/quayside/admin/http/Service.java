package io.quayside.admin.http;

import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryClaim;
import java.util.concurrent.Executor;

/** What all connections to the management port share. */
public final class Service {
    /** So much of a call is not charged, and so ordinary calls never lack room. */
    private static final int ORDINARY_CALL_BYTES = 128 << 10;

    final Routes routes;
    final Logins logins;
    final Turns turns;

    private final MemoryAccount memory;
    private final int maxMessageBytes;

    /** @param threads runs the calls, which may block */
    public Service(Routes routes, Logins logins, Executor threads, MemoryAccount memory, int maxMessageBytes) {
        this.memory = memory;
        this.routes = routes;
        this.logins = logins;
        this.turns = new Turns(threads);
        this.maxMessageBytes = maxMessageBytes;
    }

    MemoryClaim newClaim() {
        return new MemoryClaim(memory, ORDINARY_CALL_BYTES);
    }

    /** Parsed, JSON takes several times its size. */
    int maxBodyBytes(Routes.Match match) {
        return match.takesLargeBody() ? maxMessageBytes / 2 : ORDINARY_CALL_BYTES;
    }
}
