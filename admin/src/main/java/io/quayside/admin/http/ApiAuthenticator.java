package io.quayside.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.quayside.core.Broker;
import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Login;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.audit.Actor;
import io.quayside.core.report.Protocol;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Authenticates a request: by its password, by an OAuth 2 token, or by the session token that the console stores in place
 * of a password.
 */
public final class ApiAuthenticator {
    private static final Pattern AUTHORIZATION = Pattern.compile("(\\w+) +(\\S+)");

    private final Broker broker;
    private final SessionTokens tokens;

    public ApiAuthenticator(Broker broker) {
        this.broker = broker;
        this.tokens = new SessionTokens(broker);
    }

    /** Returns a bearer token. A caller that presents one gets it back, since a second would survive its logout. */
    public String logIn(ApiRequest call) {
        if (call.login().isByToken()) {
            throw ApiException.badRequest("an OAuth 2 token needs no session: send it as 'Authorization: Bearer'");
        }
        return sessionToken(call.request())
                .orElseGet(() -> tokens.issue(call.login()))
                .toBase64();
    }

    /** Revokes the session token that authenticated the request. */
    public void logOut(ApiRequest call) throws IOException {
        if (broker.authenticator().anonymousUser().isEmpty()) {
            tokens.revoke(sessionToken(call.request())
                    .orElseThrow(() -> ApiException.badRequest("send the session's token as 'Authorization: Bearer'")));
        }
    }

    /** The future fails with a {@link LoginRefusedException}. */
    CompletableFuture<Login> authenticate(HttpRequest request, InetAddress from) {
        Authenticator authenticator = broker.authenticator();
        String[] basic = credentials(request, "Basic")
                .flatMap(ApiAuthenticator::fromBase64)
                .orElse("")
                .split(":", 2);
        Optional<String> bearer = credentials(request, "Bearer");
        Optional<String> accessToken = bearer.filter(authenticator::isToken);
        if (basic.length == 2) {
            return authenticator.logIn(basic[0], basic[1], from);
        } else if (accessToken.isPresent()) {
            return authenticator.logIn("", accessToken.get(), from);
        }
        Optional<SessionToken> session = sessionToken(request);
        if (bearer.isPresent() && session.isEmpty() && authenticator.takesTokens()) {
            return CompletableFuture.failedFuture(new LoginRefusedException(
                    LoginRefusedException.Kind.INVALID_TOKEN, "", "the token is not a signed JWT"));
        }
        return authenticator
                .anonymousLogin()
                .or(() -> session.flatMap(token -> authenticator
                        .preauthenticated(token.identity(), from)
                        .filter(login -> tokens.isValid(token, login.user()))))
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> CompletableFuture.failedFuture(new LoginRefusedException(
                        LoginRefusedException.Kind.WRONG_CREDENTIALS,
                        session.map(SessionToken::user).orElse(""),
                        "the Authorization header has neither a password nor a valid token")));
    }

    /** Records the refusal, and returns the error for the client. A request without credentials has not tried to log in. */
    ApiException refuse(HttpRequest request, InetAddress client, LoginRefusedException refusal) {
        if (request.headers().contains(HttpHeaderNames.AUTHORIZATION)) {
            broker.audit().recordRefusedLogin(Actor.of(refusal.user(), client, Protocol.MANAGEMENT), refusal.reason());
        }
        return refusal.reasonForClient()
                .map(reason -> refusal.kind() == LoginRefusedException.Kind.UNAVAILABLE
                        ? ApiException.unavailable(reason)
                        : ApiException.notAuthorised("Log in again: " + reason))
                .orElseGet(() -> ApiException.notAuthorised("Log in with HTTP basic authentication"));
    }

    /** Returns the login as it is now, or empty if the user was deleted, the password changed or the token ended. */
    Optional<Login> revalidate(Login login, HttpRequest request, InetAddress from) {
        Optional<SessionToken> token = sessionToken(request);
        token.ifPresent(tokens::requireCheckable);
        return broker.authenticator()
                .anonymousLogin()
                .or(() -> broker.authenticator()
                        .preauthenticated(login.identity(), from)
                        .filter(now -> !now.hasExpired())
                        .filter(now -> now.user()
                                .password()
                                .encoded()
                                .equals(login.user().password().encoded()))
                        .filter(now -> token.isEmpty() || tokens.isValid(token.get(), now.user())));
    }

    /** Always empty on a server that checks no credentials. */
    private Optional<SessionToken> sessionToken(HttpRequest request) {
        return broker.authenticator().anonymousUser().isPresent()
                ? Optional.empty()
                : credentials(request, "Bearer")
                        .flatMap(ApiAuthenticator::fromBase64)
                        .flatMap(SessionToken::parse);
    }

    /** Returns the part of the Authorization header that follows the scheme. */
    private static Optional<String> credentials(HttpRequest request, String scheme) {
        Matcher header = AUTHORIZATION.matcher(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""));
        return header.matches() && header.group(1).equalsIgnoreCase(scheme)
                ? Optional.of(header.group(2))
                : Optional.empty();
    }

    private static Optional<String> fromBase64(String text) {
        try {
            return Optional.of(new String(Base64.getDecoder().decode(text), UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }
}
