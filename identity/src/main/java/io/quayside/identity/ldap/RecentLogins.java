package io.quayside.identity.ldap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.access.Identity;
import io.quayside.core.binary.Hmac;
import io.quayside.core.message.Value;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Remembers successful logins for a minute, because the management API logs in with every request, and an application
 * opens many connections at once. Passwords are kept only as keyed digests. Thread-safe.
 */
final class RecentLogins {
    private static final Duration LIFE = Duration.ofMinutes(1);
    private static final int MAX_ENTRIES = 4096;

    private final InstantSource clock;
    private final Hmac digests;

    /** Ordered from oldest to newest. */
    private final Map<Key, Attempt> attempts = new LinkedHashMap<>();

    private record Key(String name, Value.Binary password) {}

    private record Attempt(Instant expiry, CompletableFuture<Identity> outcome) {}

    RecentLogins(InstantSource clock) {
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        this.digests = new Hmac(key);
        this.clock = clock;
    }

    /** Clients that log in at the same time with the same password share one call of {@code check}. */
    synchronized CompletableFuture<Identity> get(
            String name, String password, Supplier<CompletableFuture<Identity>> check) {
        Instant now = clock.instant();
        forgetOldest(now);
        Key key = new Key(name, new Value.Binary(digests.of(password.getBytes(UTF_8))));
        Attempt attempt = attempts.get(key);
        if (attempt == null || attempt.outcome().isCompletedExceptionally()) {
            attempt = new Attempt(now.plus(LIFE), check.get());
            attempts.remove(key);
            attempts.put(key, attempt);
        }
        return attempt.outcome();
    }

    private void forgetOldest(Instant now) {
        Iterator<Attempt> oldest = attempts.values().iterator();
        while (oldest.hasNext() && (!oldest.next().expiry().isAfter(now) || attempts.size() >= MAX_ENTRIES)) {
            oldest.remove();
        }
    }
}
