package io.quayside.core.audit;

import io.quayside.core.report.Protocol;
import java.net.InetAddress;

/**
 * Who did something.
 *
 * @param user for a refused login, the name that was claimed
 * @param host the address of the client's socket
 * @param protocol a protocol's name for people
 */
public record Actor(String user, String host, String protocol) {
    /** The server itself, at a start or on a timer. */
    public static final Actor SERVER = new Actor("", "", "server");

    public static Actor of(String user, InetAddress host, Protocol protocol) {
        return new Actor(user, host.getHostAddress(), protocol.label());
    }
}
