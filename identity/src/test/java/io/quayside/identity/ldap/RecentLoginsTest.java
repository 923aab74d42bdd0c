package io.quayside.identity.ldap;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.access.Identity;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RecentLoginsTest {
    private final AtomicLong seconds = new AtomicLong();
    private final AtomicInteger checks = new AtomicInteger();
    private final RecentLogins recent = new RecentLogins(() -> Instant.ofEpochSecond(seconds.get()));

    private CompletableFuture<Identity> logIn(String password) {
        return recent.get("ada", password, () -> {
            checks.incrementAndGet();
            return password.equals("right")
                    ? CompletableFuture.completedFuture(Identity.local("ada"))
                    : CompletableFuture.failedFuture(LdapLookup.wrongCredentials("ada", "wrong"));
        });
    }

    @Test
    void onlyASuccessIsRememberedAndOnlyForAMinute() {
        assertThat(logIn("right")).isCompleted();
        seconds.set(59);
        assertThat(logIn("right")).isCompleted();
        assertThat(checks).hasValue(1);

        assertThat(logIn("wrong")).isCompletedExceptionally();
        assertThat(logIn("wrong")).isCompletedExceptionally();
        assertThat(checks).hasValue(3);

        seconds.set(60);
        assertThat(logIn("right")).isCompleted();
        assertThat(checks).hasValue(4);
    }
}
