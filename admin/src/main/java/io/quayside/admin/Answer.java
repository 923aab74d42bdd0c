package io.quayside.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.quayside.core.request.Refusal;
import org.jspecify.annotations.Nullable;

/** What the management API says back. */
record Answer(HttpResponseStatus status, @Nullable JsonNode body) {
    static final Answer DONE = new Answer(HttpResponseStatus.NO_CONTENT, null);

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    static Answer error(HttpResponseStatus status, String error, String reason) {
        return new Answer(status, object().put("error", error).put("reason", reason));
    }

    static Answer notAuthorised(String reason) {
        return error(HttpResponseStatus.UNAUTHORIZED, "not_authorised", reason);
    }

    static Answer of(Refusal refusal) {
        return switch (refusal.reason()) {
            case NOT_FOUND -> error(HttpResponseStatus.NOT_FOUND, "Object Not Found", refusal.text());
            case FORBIDDEN, IN_USE -> notAuthorised(refusal.text());
            default -> error(HttpResponseStatus.BAD_REQUEST, "bad_request", refusal.text());
        };
    }

    /** Writes it, and closes the connection. */
    @SuppressWarnings("FutureReturnValueIgnored") // It closes however the write goes.
    void send(ChannelHandlerContext context) {
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(body == null ? "" : body.toString(), UTF_8));
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, "application/json");
        if (status.equals(HttpResponseStatus.UNAUTHORIZED)) {
            response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Quayside\"");
        }
        HttpUtil.setContentLength(response, response.content().readableBytes());
        HttpUtil.setKeepAlive(response, false);
        context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }
}
