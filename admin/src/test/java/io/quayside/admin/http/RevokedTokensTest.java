package io.quayside.admin.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RevokedTokensTest {
    private static SessionToken token(String user, long expiresAt) {
        return new SessionToken(UUID.randomUUID(), expiresAt, "", user, null, "");
    }

    @Test
    void aFloodOfLogoutsTakesBoundedSpaceRevivesNoTokenAndEndsNoOtherUsers() {
        List<SessionToken> flood = LongStream.range(0, 10L * RevokedTokens.MAX_LISTED_PER_USER)
                .mapToObj(n -> token("flooder", 1000 + n * 7919 % 5000))
                .toList();
        RevokedTokens revoked = RevokedTokens.NONE;
        for (SessionToken token : flood) {
            revoked = revoked.with(token);
        }

        RevokedTokens stored = RevokedTokens.decode(revoked.encode());

        assertThat(revoked.encode()).hasSizeLessThan(32 * RevokedTokens.MAX_LISTED_PER_USER);
        assertThat(flood).allMatch(stored::contains);
        assertThat(stored.contains(token("other", 1000))).isFalse();
        assertThat(stored.contains(token("flooder", stored.cutoff("flooder") + 1)))
                .isFalse();
    }

    @Test
    void aTokenIsForgottenOnlyOnceItHasExpired() {
        SessionToken token = token("u", 1000);
        RevokedTokens revoked = RevokedTokens.NONE.with(token);

        assertThat(revoked.withoutExpiredBefore(1000).contains(token)).isTrue();
        assertThat(revoked.withoutExpiredBefore(1001).encode()).isEqualTo(RevokedTokens.NONE.encode());
    }
}
