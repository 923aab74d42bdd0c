package io.quayside.net;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.AttributeKey;
import io.quayside.core.access.Identity;
import io.quayside.core.message.Value;
import io.quayside.core.report.ConnectionInfo;
import io.quayside.core.report.Protocol;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/**
 * A client's connection, as seen by the node that accepted it.
 *
 * @param tlsVersion empty for a plain connection
 * @param certifiedName the subject of the client's certificate, if it presented a trusted one
 * @param user the user that the accepting node has authenticated, if any
 */
public record ClientOrigin(
        InetSocketAddress peer,
        InetSocketAddress local,
        String tlsVersion,
        Optional<String> certifiedName,
        Optional<Identity> user) {
    private static final AttributeKey<ClientOrigin> FORWARDED = AttributeKey.valueOf(ClientOrigin.class, "forwarded");

    private static final AttributeKey<ClientOrigin> PROXIED = AttributeKey.valueOf(ClientOrigin.class, "proxied");

    /** Call this only after any TLS handshake has finished. */
    public static ClientOrigin of(Channel channel) {
        ClientOrigin forwarded = channel.attr(FORWARDED).get();
        if (forwarded != null) {
            return forwarded;
        }
        Optional<SSLSession> tls = Optional.ofNullable(channel.pipeline().get(SslHandler.class))
                .map(handler -> handler.engine().getSession());
        ClientOrigin proxied = channel.attr(PROXIED).get();
        return new ClientOrigin(
                proxied == null ? (InetSocketAddress) channel.remoteAddress() : proxied.peer(),
                (InetSocketAddress) channel.localAddress(),
                tls.map(SSLSession::getProtocol).orElse(proxied == null ? "" : proxied.tlsVersion()),
                tls.flatMap(ClientOrigin::subject),
                Optional.empty());
    }

    private static Optional<String> subject(SSLSession session) {
        try {
            return Optional.of(session.getPeerPrincipal().getName());
        } catch (SSLPeerUnverifiedException showedNone) {
            return Optional.empty();
        }
    }

    /** The connection's {@linkplain ConnectionInfo#name name}, unless it has closed. Thread-safe. */
    static Optional<String> nameOf(Channel channel) {
        ClientOrigin stated =
                channel.attr(isForwarded(channel) ? FORWARDED : PROXIED).get();
        SocketAddress from = stated == null ? channel.remoteAddress() : stated.peer();
        SocketAddress to = stated == null ? channel.localAddress() : stated.local();
        return from instanceof InetSocketAddress peer && to instanceof InetSocketAddress local
                ? Optional.of(ConnectionInfo.name(end(peer), end(local)))
                : Optional.empty();
    }

    public static boolean isForwarded(Channel channel) {
        return channel.attr(FORWARDED).get() != null;
    }

    /** Marks {@code channel}, a tunnel from another node, as carrying this client. */
    public void attachTo(Channel channel) {
        channel.attr(FORWARDED).set(this);
    }

    /** Marks {@code channel}, a connection from a trusted proxy, as carrying this client. */
    void attachAsProxied(Channel channel) {
        channel.attr(PROXIED).set(this);
    }

    public ClientOrigin loggedInAs(Identity identity) {
        return new ClientOrigin(peer, local, tlsVersion, certifiedName, Optional.of(identity));
    }

    public boolean isSecure() {
        return !tlsVersion.isEmpty();
    }

    public ConnectionInfo connectionInfo(
            Protocol protocol, long now, Map<String, Value> properties, Map<String, Value> terms) {
        return new ConnectionInfo(protocol, end(peer), end(local), tlsVersion, now, properties, terms);
    }

    private static ConnectionInfo.Endpoint end(InetSocketAddress address) {
        return new ConnectionInfo.Endpoint(address.getAddress(), address.getPort());
    }
}
