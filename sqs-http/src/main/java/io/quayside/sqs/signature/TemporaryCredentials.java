package io.quayside.sqs.signature;

import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Identity;
import io.quayside.core.access.Login;
import io.quayside.core.access.Role;
import io.quayside.core.access.User;
import io.quayside.identity.role.RoleSession;
import io.quayside.identity.role.RoleSessionTokens;
import io.quayside.sqs.api.AwsError;
import io.quayside.sqs.api.AwsException;
import java.net.InetAddress;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Checks the session tokens of one connection's requests. */
final class TemporaryCredentials {
    private final Authenticator authenticator;
    private final RoleSessionTokens tokens;
    private final InstantSource clock;

    /** Cached, because a client sends one token for an hour. Whether it is still valid is checked every time. */
    private @Nullable ReadToken last;

    private record ReadToken(String text, RoleSession session, String secret) {}

    TemporaryCredentials(Authenticator authenticator, RoleSessionTokens tokens, InstantSource clock) {
        this.authenticator = authenticator;
        this.tokens = tokens;
        this.clock = clock;
    }

    /** The request's signature must then be checked against the signer's key. */
    RequestSigner signer(String keyId, String token, InetAddress from) {
        ReadToken read = read(token);
        RoleSession session = read.session();
        if (!session.keyId().equals(keyId)) {
            throw invalid("It belongs to another access key.");
        } else if (!session.expiry().isAfter(clock.instant())) {
            throw new AwsException(AwsError.EXPIRED_TOKEN, "The security token included in the request is expired");
        }
        Role role = authenticator
                .catalog()
                .roles()
                .find(session.role())
                .filter(session.caller()::isTrustedBy)
                .orElseThrow(() -> invalid("Its role has been deleted, or no longer trusts whoever assumed it."));
        Login user = authenticator
                .preauthenticated(Identity.local(role.user()), from)
                .orElseThrow(() -> invalid("Its role's user may connect from the server's own machine only."));
        return new RequestSigner(user.user(), new User.AccessKey(keyId, read.secret(), role.vhost()), session);
    }

    private ReadToken read(String token) {
        if (last == null || !last.text().equals(token)) {
            RoleSession session = tokens.read(token)
                    .orElseThrow(() -> invalid("This server has not issued it. A permanent access key takes none."));
            last = new ReadToken(token, session, tokens.secretOf(session));
        }
        return last;
    }

    private static AwsException invalid(String why) {
        return new AwsException(AwsError.UNKNOWN_KEY, "The security token included in the request is invalid. " + why);
    }
}
