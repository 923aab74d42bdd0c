package io.quayside.core.vhost;

import io.quayside.core.access.Principal;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.request.Alarm;
import io.quayside.core.request.Request;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A vhost, wherever its writer runs. Its calls wait for their answers. */
public interface VhostHandle {
    String name();

    /** Why publishers must wait now, if they must. */
    @Nullable
    Alarm alarm();

    Visit visit(Principal principal, Session.AfterRefusal afterRefusal);

    /** The caller must close it. */
    Snapshot snapshot() throws IOException;

    default Visit visit(Principal principal) {
        return visit(principal, Session.AfterRefusal.CARRY_ON);
    }

    /**
     * Asks as the server itself, with no check of permissions.
     *
     * @throws Refusal if that is the answer
     */
    default <R> R administer(Request<R> request) throws IOException {
        try (Visit visit = visit(Principal.SERVER)) {
            return visit.ask(request);
        }
    }
}
