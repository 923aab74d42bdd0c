package io.quayside.admin.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Computes the response to one request and writes it. Runs on a worker thread, because both steps may block.
 *
 * @param onStatus is told the response's status before the client is
 */
record ApiResponseWriter(
        Channel channel, HttpRequest request, boolean keepAlive, Consumer<HttpResponseStatus> onStatus) {
    /** Forbids the console's pages to load anything from another origin, to run inline scripts or to be framed. */
    private static final Map<String, String> SECURITY_HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
            "X-Content-Type-Options", "nosniff",
            "Referrer-Policy", "same-origin",
            "Cache-Control", "no-store");

    interface ResponseSupplier {
        ApiResponse get() throws IOException;
    }

    /** The returned future completes when the whole response has been written. */
    ChannelFuture write(ResponseSupplier source) {
        ResponseStream out = null;
        try {
            ApiResponse answer = source.get();
            onStatus.accept(answer.status());
            out = new ResponseStream(channel, head(answer));
            answer.body().writeTo(out);
            return out.finish();
        } catch (IOException | RuntimeException e) {
            ApiException fault = ApiException.from(e);
            return out == null || !out.hasBegun() ? write(fault::toResponse) : channel.newFailedFuture(e);
        }
    }

    private HttpResponse head(ApiResponse answer) {
        HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, answer.status());
        SECURITY_HEADERS.forEach(head.headers()::set);
        answer.headers().forEach(head.headers()::set);
        // The console has its own login form, and a challenge would open the browser's login dialog over it.
        if (answer.status().equals(HttpResponseStatus.UNAUTHORIZED)
                && !request.headers().contains("X-Requested-With")) {
            head.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Quayside\"");
        }
        HttpUtil.setKeepAlive(head, keepAlive);
        return head;
    }
}
