package io.quayside.admin.http;

import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quayside.core.access.Login;
import io.quayside.core.audit.AuditTrail;
import io.quayside.core.memory.MemoryClaim;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Calls routes without a connection, for work that outlasts the request that asked for it. Each call is authorised and
 * audited as if that request's client had made it, so the work ends when the client's login or role does.
 */
public record InProcessCalls(ApiRoutes routes, ApiAuthenticator authenticator, AuditTrail trail) {
    /** Blocks. A failure is an error response, as it is for a client. */
    public ApiResponse call(ApiRequest origin, HttpMethod method, String uri, byte[] json, MemoryClaim memory) {
        HttpRequest request = new DefaultHttpRequest(HttpVersion.HTTP_1_1, method, uri);
        request.headers().set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON);
        QueryStringDecoder target = new QueryStringDecoder(uri);
        Consumer<HttpResponseStatus> audit = CallAuditor::ignore;
        ApiResponse response;
        try {
            ApiRoutes.Match match = routes.find(method.name(), target.rawPath());
            audit = new CallAuditor(trail).begin(origin.actor(), match, target.rawPath());
            Login login = authenticator
                    .revalidate(
                            origin.login(), origin.request(), origin.source().address())
                    .orElseThrow(() -> ApiException.notAuthorised("Log in again"));
            match.role().require(login.user());
            response = match.handler()
                    .handle(new ApiRequest(
                            login, origin.source(), request, match.path(), target.parameters(), json, memory));
        } catch (IOException | RuntimeException e) {
            response = ApiException.from(e).toResponse();
        }
        audit.accept(response.status());
        return response;
    }
}
