package io.quayside.core.api;

import io.quayside.core.access.Principal;
import io.quayside.core.audit.Actor;
import io.quayside.core.report.ConnectionInfo;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A vhost, on this node or on another. Thread-safe. */
public interface Vhost {
    String name();

    /** Why publishers must wait now, or null if they need not. */
    @Nullable
    Alarm alarm();

    /**
     * Does not block. If the vhost cannot be reached or has stopped, the listener is told.
     *
     * @param info describes the connection in reports. Null for the server's own connections, which are not listed
     * @param executor the single thread that uses the connection, and on which its results arrive
     * @throws Refusal if the vhost is out of service
     */
    VhostConnection connect(
            Principal principal, @Nullable ConnectionInfo info, Executor executor, VhostConnection.Listener listener);

    /**
     * Asks as the server itself, with no check of permissions, and waits for the answer.
     *
     * @throws Refusal if the vhost refuses
     */
    default <R> R administer(Request<R> request) throws IOException {
        try (BlockingSession session = new BlockingSession(this, Principal.SERVER)) {
            return session.ask(request);
        }
    }

    /** As {@link #administer(Request)}, for a change that {@code actor} has asked for. */
    default <R> R administer(Request<R> request, Actor actor) throws IOException {
        try (BlockingSession session = new BlockingSession(this, Principal.SERVER, actor)) {
            return session.ask(request);
        }
    }
}
