package io.quayside.identity.ldap;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/**
 * Makes sockets whose TLS handshake has finished. UnboundID puts no time limit on the handshake, so with the JDK's factory
 * it would wait for ever for a server that accepts connections and then says nothing.
 */
final class LdapsSocketFactory extends SocketFactory {
    private final SSLContext trust;
    private final int timeoutMillis;

    LdapsSocketFactory(SSLContext trust, int timeoutMillis) {
        this.trust = trust;
        this.timeoutMillis = timeoutMillis;
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        SSLSocket socket = (SSLSocket) trust.getSocketFactory().createSocket();
        try {
            socket.connect(new InetSocketAddress(host, port), timeoutMillis);
            socket.setSoTimeout(timeoutMillis);
            socket.startHandshake();
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException("UnboundID resolves the host itself");
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException("UnboundID chooses no local address");
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException("UnboundID chooses no local address");
    }
}
