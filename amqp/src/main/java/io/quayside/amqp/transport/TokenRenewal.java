package io.quayside.amqp.transport;

import static java.util.Objects.requireNonNull;

import io.quayside.core.access.Grant;
import io.quayside.core.access.Login;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Ends one open connection when its token expires, unless the client has sent a new token by then. */
public final class TokenRenewal {
    private final SaslAuthenticator authenticator;
    private final Login login;
    private final String vhost;
    private final Consumer<String> close;
    private @Nullable Future<?> expiry;

    /** @param close closes the connection for the given reason, on the connection's thread */
    public TokenRenewal(SaslAuthenticator authenticator, Login login, String vhost, Consumer<String> close) {
        this.authenticator = authenticator;
        this.login = login;
        this.vhost = vhost;
        this.close = close;
        scheduleExpiry();
    }

    /** A token that is refused, or that shuts its user out of the vhost, closes the connection. */
    public void renew(String token, Runnable onRenewed) {
        Grant before = login.grant();
        authenticator
                .socket()
                .afterLogin(
                        authenticator.recorded(
                                authenticator.broker().authenticator().renew(login, token)),
                        renewed -> {
                            if (before == null || !login.isByToken() || apply(before)) {
                                onRenewed.run();
                            }
                        },
                        refusal -> close.accept("the new token was refused: "
                                + refusal.reasonForClient().orElse("")));
    }

    /** Returns false if the connection had to be closed. */
    private boolean apply(Grant before) {
        Optional<String> shutOut = login.principal(vhost).refusalReason();
        if (shutOut.isPresent()) {
            authenticator.recordRefusal(login.name(), shutOut.get());
            close.accept(shutOut.get());
            return false;
        }
        if (!Set.copyOf(requireNonNull(login.grant()).scopes()).containsAll(before.scopes())) {
            authenticator.broker().cancelUnauthorizedConsumers(vhost);
        }
        scheduleExpiry();
        return true;
    }

    private void scheduleExpiry() {
        if (expiry != null) {
            expiry.cancel(false);
        }
        Grant grant = login.grant();
        if (grant != null && login.isByToken()) {
            Duration left = Duration.ofMillis(
                    grant.expiresAt() - authenticator.broker().clock().millis());
            expiry = authenticator.socket().schedule(left, this::closeIfExpired);
        }
    }

    /** The timer and the wall clock may disagree, and a renewal may have been applied on another thread. */
    private void closeIfExpired() {
        if (login.hasExpired()) {
            close.accept("the token of user '" + login.name() + "' has expired");
        } else {
            scheduleExpiry();
        }
    }
}
