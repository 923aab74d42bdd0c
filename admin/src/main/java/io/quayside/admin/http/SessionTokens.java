package io.quayside.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.Broker;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.access.Grant;
import io.quayside.core.access.Login;
import io.quayside.core.access.User;
import io.quayside.core.binary.Hmac;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Issues, checks and revokes bearer tokens. A login stores nothing, so it works on a full disk or without a quorum.
 * Thread-safe.
 */
final class SessionTokens {
    private static final String DOCUMENT = "revoked-tokens";
    private static final Duration TOKEN_LIFE = Duration.ofHours(12);

    /** Shorter, because the server does not learn that the directory has disabled a user or changed their groups. */
    private static final Duration DIRECTORY_TOKEN_LIFE = Duration.ofHours(1);

    /** A revoked token is remembered this long past its expiry, in case a node's clock is behind. */
    private static final Duration CLOCK_MARGIN = Duration.ofHours(1);

    private final Broker broker;
    private final String processId = UUID.randomUUID().toString();
    private volatile Decoded decoded = new Decoded(null, RevokedTokens.NONE);

    @SuppressWarnings("ArrayRecordComponent") // Compared by identity: the array is replaced when the document changes.
    private record Decoded(byte @Nullable [] document, RevokedTokens tokens) {}

    SessionTokens(Broker broker) {
        this.broker = broker;
    }

    SessionToken issue(Login login) {
        Grant grant = login.grant();
        Duration life = grant == null ? TOKEN_LIFE : DIRECTORY_TOKEN_LIFE;
        long expiresAt =
                Math.max(broker.clock().millis() + life.toMillis(), revoked().cutoff(login.name()) + 1);
        SessionToken token = new SessionToken(
                UUID.randomUUID(),
                expiresAt,
                knowsAllLogouts() ? "" : processId,
                login.name(),
                grant == null ? null : grant.scopes(),
                "");
        return token.withSignature(signature(token, login.user()));
    }

    boolean isValid(SessionToken token, User user) {
        return MessageDigest.isEqual(
                        token.signature().getBytes(UTF_8),
                        signature(token, user).getBytes(UTF_8))
                && token.expiresAt() > broker.clock().millis()
                && !revoked().contains(token);
    }

    /** @throws ApiException if this node is cut off, and so cannot know whether the token was revoked elsewhere */
    void requireCheckable(SessionToken token) {
        if (!token.issuer().equals(processId) && !knowsAllLogouts()) {
            throw ApiException.unavailable(
                    "This node is cut off from its cluster, and cannot check the token. Log in again with a password");
        }
    }

    /** Blocks until the revocation is stored. In a cluster that takes a quorum. */
    void revoke(SessionToken token) throws IOException {
        long forgetBefore = broker.clock().millis() - CLOCK_MARGIN.toMillis();
        broker.documents()
                .update(
                        DOCUMENT,
                        stored -> stored.map(RevokedTokens::decode)
                                .orElse(RevokedTokens.NONE)
                                .withoutExpiredBefore(forgetBefore)
                                .with(token)
                                .encode());
    }

    private boolean knowsAllLogouts() {
        return broker.cluster().map(ClusterAdmin::isRegisterCurrent).orElse(true);
    }

    private RevokedTokens revoked() {
        byte[] document = broker.documents().read(DOCUMENT).orElse(null);
        Decoded last = decoded;
        if (document != null && last.document() != document) {
            last = new Decoded(document, RevokedTokens.decode(document));
            decoded = last;
        }
        return last.tokens();
    }

    /**
     * The signature covers the password, so that changing the password ends the token. It also covers the server's id,
     * so that a backup restored elsewhere, which lacks the later logouts, honours none of the original's tokens.
     */
    private String signature(SessionToken token, User user) {
        String signed =
                String.join("\n", "console", broker.id(), user.password().encoded(), token.claims());
        return Base64.getEncoder().encodeToString(new Hmac(broker.secret()).of(signed.getBytes(UTF_8)));
    }
}
