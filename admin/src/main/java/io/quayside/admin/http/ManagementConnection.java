package io.quayside.admin.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quayside.core.access.Login;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.access.User;
import io.quayside.core.audit.Actor;
import io.quayside.core.report.Protocol;
import io.quayside.net.ClientOrigin;
import io.quayside.net.HttpConnection;
import io.quayside.net.HttpRequestSource;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP connection to the management port. A request is authenticated before its body is read, so an anonymous
 * client's body takes little or no memory.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and its handler is told.
public final class ManagementConnection extends HttpConnection {
    private static final Duration BODY_TIMEOUT = Duration.ofMinutes(2);

    private final ManagementContext shared;

    /** Set from the moment that the current request has passed its checks until it is answered. */
    private @Nullable Authorization authorization;

    /** Is told the status of the current request's response. */
    private Consumer<HttpResponseStatus> audit = CallAuditor::ignore;

    /** @param login null on a route that needs no login */
    private record Authorization(
            ApiRoutes.Match match, @Nullable Login login, HttpRequestSource source) {
        /** Whose turn the request waits for. Each route without a login has its own, since some wait for an identity provider. */
        Object caller() {
            return login == null ? List.of(match.route()) : login.name();
        }
    }

    public ManagementConnection(Channel channel, ManagementContext shared) {
        super(channel, shared.newClaim(), /* readsWhileServing= */ false);
        this.shared = shared;
    }

    @Override
    protected void onHead(HttpRequest request) {
        HttpRequestSource source = HttpRequestSource.of(ClientOrigin.of(channel), request.headers(), shared.proxies);
        CompletableFuture<Login> login = shared.authenticator.authenticate(request, source.address());
        login.handleAsync(
                        (accepted, refusal) -> {
                            onAuthenticated(request, login, source);
                            return accepted;
                        },
                        channel.eventLoop())
                .whenComplete((accepted, fault) -> Optional.ofNullable(fault).ifPresent(this::fail));
    }

    private void onAuthenticated(HttpRequest request, CompletableFuture<Login> login, HttpRequestSource source) {
        try {
            authorization = authorize(request, login, source);
        } catch (ApiException error) {
            reject(() -> send(request, error::toResponse));
            return;
        }
        readBody(new BodyLimits(
                shared.maxBodyBytes(authorization.match()),
                0,
                BODY_TIMEOUT,
                authorization.login() != null || authorization.match().role() == ApiRole.LOGGING_IN));
    }

    /** @param outcome of the login, which has completed */
    private Authorization authorize(HttpRequest request, CompletableFuture<Login> outcome, HttpRequestSource source) {
        refuseOtherSites(request);
        String rawPath = new QueryStringDecoder(request.uri()).rawPath();
        ApiRoutes.Match match = shared.routes.find(request.method().name(), rawPath);
        if (match.role() == ApiRole.ANYONE
                || match.role() == ApiRole.LOGGING_IN
                || (match.role() == ApiRole.SCRAPER && source.address().isLoopbackAddress())) {
            return new Authorization(match, null, source);
        }
        Login login;
        try {
            login = outcome.join();
        } catch (CompletionException failure) {
            throw shared.authenticator.refuse(request, source.client(), LoginRefusedException.from(failure));
        }
        User user = login.user();
        audit = shared.auditor.begin(Actor.of(user.name(), source.client(), Protocol.MANAGEMENT), match, rawPath);
        match.role().require(user);
        // An operator must get in when the server is full. The connection then stays on the unauthenticated budget.
        permit.admit(user.name(), null);
        return new Authorization(match, login, source);
    }

    /** A browser adds a remembered login to any page's request, so requests from other sites' pages must fail. */
    private static void refuseOtherSites(HttpRequest request) {
        // An identity provider sends the browser back to the console with a query.
        boolean isLinkToConsole = request.method().equals(HttpMethod.GET)
                && new QueryStringDecoder(request.uri()).rawPath().equals("/");
        if (HttpRequestSource.isFromAnotherSite(request.headers()) && !isLinkToConsole) {
            throw new ApiException(
                    HttpResponseStatus.FORBIDDEN, "forbidden", "requests from another site's pages are refused");
        }
    }

    @Override
    protected void onRequest(HttpRequest request, byte[] content) {
        Authorization granted = requireNonNull(authorization);
        send(request, () -> callHandler(request, content, granted));
    }

    /** Checks the user again, who may have been deleted, demoted or logged out while the body arrived. */
    private ApiResponse callHandler(HttpRequest request, byte[] content, Authorization granted) throws IOException {
        ApiRoutes.Match match = granted.match();
        Login login = granted.login();
        if (login != null) {
            login = shared.authenticator
                    .revalidate(login, request, granted.source().address())
                    .orElseThrow(() -> ApiException.notAuthorised("Log in again"));
            match.role().require(login.user());
        }
        return match.handler()
                .handle(new ApiRequest(
                        login, granted.source(), request, match.path(), query(request), content, memory));
    }

    private static Map<String, List<String>> query(HttpRequest request) {
        try {
            return new QueryStringDecoder(request.uri(), UTF_8, true, 64, true).parameters();
        } catch (IllegalArgumentException e) {
            throw ApiException.badRequest("the query is not properly percent-encoded");
        }
    }

    @Override
    protected void onBodyError(HttpRequest request, BodyError error) {
        int maxBytes = shared.maxBodyBytes(requireNonNull(authorization).match());
        ApiException exception = switch (error) {
            case TOO_LARGE ->
                new ApiException(
                        HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
                        "bad_request",
                        "this request can have at most " + maxBytes + " bytes, encoded");
            case TOO_SLOW ->
                new ApiException(
                        HttpResponseStatus.REQUEST_TIMEOUT, "bad_request", "a body must arrive within two minutes");
            case NO_MEMORY -> ApiException.shortOfMemory();
        };
        send(request, exception::toResponse);
    }

    @Override
    protected void onMalformed(HttpRequest request, String reason) {
        send(request, ApiException.badRequest("the request is not valid HTTP: " + reason)::toResponse);
    }

    /** Computes and writes the response on a worker thread. */
    private void send(HttpRequest request, ApiResponseWriter.ResponseSupplier response) {
        Object caller = authorization == null ? ApiRole.ANYONE : authorization.caller();
        authorization = null;
        ApiResponseWriter writer = new ApiResponseWriter(channel, request, isKeepAlive(), audit);
        audit = CallAuditor::ignore;
        shared.executor.run(caller, () -> {
            ChannelFuture written = channel.newFailedFuture(new IOException("there is no answer"));
            try {
                written = writer.write(response);
            } finally {
                written.addListener(outcome -> {
                    if (!outcome.isSuccess()) {
                        closeAfterResponse();
                    }
                    finishRequest();
                });
            }
        });
    }
}
