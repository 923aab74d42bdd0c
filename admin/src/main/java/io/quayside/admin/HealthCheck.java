package io.quayside.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.quayside.core.Broker;
import io.quayside.core.access.User;
import io.quayside.core.vhost.Vhost;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Answers RabbitMQ's health check for alarms: 200 while publishers are served, and 503 while they must wait. */
@SuppressWarnings("FutureReturnValueIgnored") // The connection closes after its one answer, however the write goes.
final class HealthCheck extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final String PATH = "/api/health/checks/alarms";
    private static final Pattern BASIC = Pattern.compile("(?i:Basic) +([A-Za-z0-9+/]+={0,2})");

    private final Broker broker;

    HealthCheck(Broker broker) {
        this.broker = broker;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        FullHttpResponse response =
                answer(request, ((InetSocketAddress) context.channel().remoteAddress()).getAddress());
        HttpUtil.setKeepAlive(response, false);
        context.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }

    private FullHttpResponse answer(FullHttpRequest request, InetAddress from) {
        if (broker.gatekeeper().unchecked().or(() -> logIn(request, from)).isEmpty()) {
            FullHttpResponse challenge = json(
                    HttpResponseStatus.UNAUTHORIZED,
                    "{\"error\":\"not_authorized\",\"reason\":\"Log in with HTTP basic authentication\"}");
            challenge.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Quayside\"");
            return challenge;
        }
        if (!request.method().equals(HttpMethod.GET)
                || !new QueryStringDecoder(request.uri()).rawPath().equals(PATH)) {
            return json(
                    HttpResponseStatus.NOT_FOUND,
                    "{\"error\":\"Object Not Found\",\"reason\":\"Only GET " + PATH + " is supported\"}");
        }
        return broker.accounts().stream()
                .flatMap(account -> broker.vhost(account.vhost()).map(Vhost::alarm).stream())
                .findFirst()
                .map(alarm -> json(
                        HttpResponseStatus.SERVICE_UNAVAILABLE,
                        "{\"status\":\"failed\",\"reason\":\"" + alarm.text() + "\"}"))
                .orElseGet(() -> json(HttpResponseStatus.OK, "{\"status\":\"ok\"}"));
    }

    private Optional<User> logIn(FullHttpRequest request, InetAddress from) {
        Matcher basic = BASIC.matcher(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""));
        try {
            String[] parts = basic.matches()
                    ? new String(Base64.getDecoder().decode(basic.group(1)), UTF_8).split(":", 2)
                    : new String[0];
            return parts.length == 2 ? broker.gatekeeper().logIn(parts[0], parts[1], from) : Optional.empty();
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }

    private static FullHttpResponse json(HttpResponseStatus status, String body) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(body, UTF_8));
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, "application/json");
        HttpUtil.setContentLength(response, response.content().readableBytes());
        return response;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
