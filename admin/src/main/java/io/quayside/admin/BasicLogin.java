package io.quayside.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.access.User;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks who a connection's one request is from before its body is gathered, so that a stranger's takes no memory. */
final class BasicLogin extends ChannelInboundHandlerAdapter {
    private static final Pattern BASIC = Pattern.compile("(?i:Basic) +([A-Za-z0-9+/]+={0,2})");

    private final Gatekeeper gatekeeper;
    private @Nullable User user;
    private boolean finished;

    BasicLogin(Gatekeeper gatekeeper) {
        this.gatekeeper = gatekeeper;
    }

    /** For a request that has been let through. */
    User user() {
        return requireNonNull(user);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object part) {
        if (finished) {
            ReferenceCountUtil.release(part);
            return;
        }
        finished = part instanceof LastHttpContent;
        if (part instanceof HttpRequest request) {
            InetAddress from = ((InetSocketAddress) context.channel().remoteAddress()).getAddress();
            user = gatekeeper.unchecked().or(() -> logIn(request, from)).orElse(null);
            finished |= user == null && HttpUtil.is100ContinueExpected(request);
        }
        if (user != null) {
            context.fireChannelRead(part);
            return;
        }
        ReferenceCountUtil.release(part);
        // To close with the body unread could reset the connection before the client has seen why.
        if (finished) {
            Answer.notAuthorised("Log in with HTTP basic authentication").send(context);
        }
    }

    private Optional<User> logIn(HttpRequest request, InetAddress from) {
        Matcher basic = BASIC.matcher(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""));
        try {
            String[] parts = basic.matches()
                    ? new String(Base64.getDecoder().decode(basic.group(1)), UTF_8).split(":", 2)
                    : new String[0];
            return parts.length == 2 ? gatekeeper.logIn(parts[0], parts[1], from) : Optional.empty();
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }
}
