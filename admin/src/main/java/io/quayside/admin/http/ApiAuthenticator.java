package io.quayside.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.quayside.core.Broker;
import io.quayside.core.access.Authenticator;
import io.quayside.core.access.User;
import io.quayside.core.audit.Actor;
import io.quayside.core.report.Protocol;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Authenticates a request, by its password or by the bearer token that the console stores in place of a password. */
public final class ApiAuthenticator {
    private static final Pattern AUTHORIZATION = Pattern.compile("(\\w+) +([A-Za-z0-9+/]+={0,2})");

    private final Broker broker;
    private final SessionTokens tokens;

    public ApiAuthenticator(Broker broker) {
        this.broker = broker;
        this.tokens = new SessionTokens(broker);
    }

    /** Returns a bearer token. A caller that presents a token gets it back, since a second would survive its logout. */
    public String logIn(ApiRequest call) {
        return token(call.request()).orElseGet(() -> tokens.issue(call.user())).toBase64();
    }

    /** Revokes the token that authenticated the request. */
    public void logOut(ApiRequest call) throws IOException {
        if (broker.authenticator().anonymousUser().isEmpty()) {
            tokens.revoke(token(call.request())
                    .orElseThrow(() -> ApiException.badRequest("send the token to end as 'Authorization: Bearer'")));
        }
    }

    CompletableFuture<Optional<User>> authenticate(HttpRequest request, InetAddress from) {
        Authenticator authenticator = broker.authenticator();
        Optional<User> anyone = authenticator.anonymousUser();
        if (anyone.isPresent()) {
            return CompletableFuture.completedFuture(anyone);
        }
        String[] basic = nameAndPassword(request);
        if (basic.length == 2) {
            return authenticator.logIn(basic[0], basic[1], from);
        }
        return CompletableFuture.completedFuture(token(request)
                .flatMap(token -> authenticator
                        .preauthenticatedUser(token.user(), from)
                        .filter(user -> tokens.isValid(token, user))));
    }

    /** For a request that {@link #authenticate} found no user for. A request without credentials has not tried to log in. */
    void recordRefusal(HttpRequest request, InetAddress peer, InetAddress from) {
        String[] basic = nameAndPassword(request);
        if (basic.length == 2) {
            broker.audit()
                    .recordRefusedLogin(
                            Actor.of(basic[0], peer, Protocol.MANAGEMENT),
                            broker.authenticator().whyLoginFailed(basic[0], from));
        } else if (request.headers().contains(HttpHeaderNames.AUTHORIZATION)) {
            String claimed = token(request).map(SessionToken::user).orElse("");
            broker.audit()
                    .recordRefusedLogin(
                            Actor.of(claimed, peer, Protocol.MANAGEMENT),
                            "the Authorization header has neither a password nor a valid token");
        }
    }

    /** Returns the user's current record, or empty if the user was deleted, the password changed or the token ended. */
    Optional<User> revalidate(User user, HttpRequest request) {
        Optional<SessionToken> token = token(request);
        token.ifPresent(tokens::requireCheckable);
        return broker.authenticator()
                .anonymousUser()
                .or(() -> Optional.ofNullable(broker.catalog().users().get(user.name()))
                        .filter(now ->
                                now.password().encoded().equals(user.password().encoded()))
                        .filter(now -> token.isEmpty() || tokens.isValid(token.get(), now)));
    }

    /** Has two elements only if the request has well-formed basic authentication. */
    private static String[] nameAndPassword(HttpRequest request) {
        return credentials(request, "Basic").orElse("").split(":", 2);
    }

    /** Always empty on a server that checks no credentials. */
    private Optional<SessionToken> token(HttpRequest request) {
        return broker.authenticator().anonymousUser().isPresent()
                ? Optional.empty()
                : credentials(request, "Bearer").flatMap(SessionToken::parse);
    }

    /** Returns the part of the Authorization header that follows the scheme, decoded from base64. */
    private static Optional<String> credentials(HttpRequest request, String scheme) {
        Matcher header = AUTHORIZATION.matcher(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""));
        if (!header.matches() || !header.group(1).equalsIgnoreCase(scheme)) {
            return Optional.empty();
        }
        try {
            return Optional.of(new String(Base64.getDecoder().decode(header.group(2)), UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }
}
