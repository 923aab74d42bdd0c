package io.quayside.core.engine;

import io.quayside.core.access.Principal;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.PeerBroker;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.session.Call;
import io.quayside.core.session.ReplyQueue;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.NotInMemoryException;
import io.quayside.core.state.TopologyAuditor;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs one call through its row of the table: checks the permission, calls the handler, and deals with a refusal. */
record RequestDispatcher(
        RequestTable table, VhostComponents parts, BackgroundWork background, SessionCloser closer, Executor writer) {
    /**
     * What the call's connection must wait for before it goes on.
     *
     * @param repeats the call has not been decided, and is tried again afterwards
     */
    record Pause(CompletionStage<?> until, boolean repeats) {}

    /**
     * Returns null unless the connection must wait for the vhost's {@link PeerBroker}, or for its audit events to be passed on.
     *
     * @param hasFetched the peer's changes have been fetched since the call arrived
     * @throws NotInMemoryException if the call must be tried again after a read from disk
     */
    @Nullable
    Pause handle(Call<?> call, boolean hasFetched) {
        SessionState session = call.session();
        if ((session.closed || session.connection.isReplaced) && !(call.request() instanceof Request.CloseSession)) {
            return null;
        }
        RequestTable.Row<?, ?> row = table.rowOf(call.request());
        // A bridge never waits for the peer, because a bridge does the work that it would wait for.
        PeerBroker peer = call.principal() == Principal.BRIDGE ? null : parts.sessions.peerLink.peer();
        try {
            if (!call.principal().isServer()) {
                row.authorize(
                        new Authorizer(parts.vhost.topology(), parts.sessions.lookup, call.principal(), call.granted()),
                        call.request());
            }
            if (!row.isFastPath()) {
                background.catchUp();
                session.register();
            }
            if (peer != null && row.changesTopology()) {
                return !hasFetched && wouldCreateMissing(row, call) ? fetchFrom(peer) : handleAndShare(row, call, peer);
            }
            long eventsBefore = auditor().recordedCount();
            handle(row, call);
            return auditor().recordedCount() > eventsBefore ? pauseForEvents() : null;
        } catch (Refusal refusal) {
            if (peer != null && !hasFetched && refusal.reason() == Refusal.Reason.NOT_FOUND) {
                return fetchFrom(peer);
            }
            if (row.destroys() || refusal.reason() == Refusal.Reason.FORBIDDEN) {
                auditor()
                        .recordRefusal(
                                session.connection.actor,
                                call.request().getClass().getSimpleName(),
                                refusal.text());
            }
            refuse(call, refusal);
        }
        return null;
    }

    private void handle(RequestTable.Row<?, ?> row, Call<?> call) {
        if (row.isFastPath()) {
            row.handle(call);
        } else {
            auditor().runAs(call.session().connection.actor, () -> {
                row.handle(call);
                parts.streams.review();
            });
        }
    }

    private @Nullable Pause pauseForEvents() {
        CompletionStage<?> relief = auditor().backpressure().relief();
        return relief == null ? null : new Pause(relief, false);
    }

    private TopologyAuditor auditor() {
        return parts.vhost.recorder().auditor();
    }

    private boolean wouldCreateMissing(RequestTable.Row<?, ?> row, Call<?> call) {
        return row.createdIfMissing(call.request())
                .filter(resource -> !parts.sessions.lookup.existsAnywhere(resource))
                .isPresent();
    }

    private static Pause fetchFrom(PeerBroker peer) {
        return new Pause(peer.fetchChanges(), true);
    }

    /** Once the client has its answer, it may have others publish on the peer, so the change must be there first. */
    private Pause handleAndShare(RequestTable.Row<?, ?> row, Call<?> call, PeerBroker peer) {
        ReplyQueue replies = call.session().replies;
        replies.hold();
        try {
            handle(row, call);
        } catch (Refusal | NotInMemoryException notDecided) {
            replies.endHold();
            throw notDecided;
        }
        return new Pause(
                peer.share(call.request()).whenCompleteAsync((done, failure) -> replies.endHold(), writer), false);
    }

    private void refuse(Call<?> call, Refusal refusal) {
        call.refuse(refusal, parts.vhost.recorder().awaitAll());
        switch (call.session().afterRefusal) {
            case CONTINUE -> {}
            case ABORT_TRANSACTION -> parts.transactions.local.abort(call.session());
            case CLOSE -> closer.close(call.session(), LeaseOutcome.FAILED);
        }
    }
}
