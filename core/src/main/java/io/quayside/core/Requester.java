package io.quayside.core;

import io.quayside.core.audit.Actor;
import java.net.InetAddress;

/**
 * Who asks for a change of users or vhosts.
 *
 * @param from a loopback address only if the request is local. See {@link LockoutCheck}
 */
public record Requester(Actor actor, InetAddress from) {
    public static final Requester SERVER = new Requester(Actor.SERVER, InetAddress.getLoopbackAddress());
}
