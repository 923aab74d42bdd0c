package io.quayside.core.engine;

import io.quayside.core.access.Principal;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.consume.ConsumeComponents;
import io.quayside.core.declare.DeclareComponents;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.report.VhostEventCounter;
import io.quayside.core.session.ClientIds;
import io.quayside.core.session.ConnectionState;
import io.quayside.core.session.PendingReceive;
import io.quayside.core.session.SessionState;
import io.quayside.core.txn.TransactionComponents;
import java.util.List;

/** Releases what a session or a connection holds when it ends. */
record SessionCloser(
        ClientIds clientIds,
        ConsumeComponents consume,
        DeclareComponents declare,
        TransactionComponents transactions,
        VhostEventCounter events) {
    void close(SessionState session, LeaseOutcome ofItsLeases) {
        if (session.mode != null && !session.closed) {
            events.count(VhostEvent.CHANNEL_CLOSED);
        }
        session.closed = true;
        session.connection.sessions.remove(session.id);
        transactions.local.rollBack(session);
        List.copyOf(session.receives).forEach(PendingReceive::cancel);
        List.copyOf(session.pushConsumers.keySet()).forEach(tag -> consume.consumers.cancel(session, tag));
        consume.leases.settle(session, List.copyOf(session.leases.keySet()), ofItsLeases);
        transactions.activeBranches.sessionClosed(session);
        declare.onDemand.deleteTemporaries(session);
    }

    void disconnect(ConnectionState connection) {
        release(connection);
        connection.unwritten.clear();
    }

    /** Ends a connection that its client has lost, now that the client has connected again. */
    void replace(ConnectionState lost) {
        lost.isReplaced = true;
        release(lost);
        lost.client.stop("its client has connected again");
    }

    /**
     * Ends a connection's sessions because the server stops. Its consumers neither left nor failed, so auto-delete queues
     * stay, and no message comes nearer to its delivery limit.
     */
    void disconnectForStop(ConnectionState connection) {
        connection.unwritten.clear();
        transactions.activeBranches.disconnected(connection, LeaseOutcome.RELEASED);
        for (SessionState session : List.copyOf(connection.sessions.values())) {
            List.copyOf(session.pushConsumers.values()).forEach(consume.consumers::remove);
            close(session, LeaseOutcome.RELEASED);
        }
    }

    private void release(ConnectionState connection) {
        clientIds.release(connection);
        // A message that a bridge could not pass on was never processed, so it must not come nearer to its delivery
        // limit.
        LeaseOutcome ofLeases = connection.principal == Principal.BRIDGE ? LeaseOutcome.RELEASED : LeaseOutcome.FAILED;
        transactions.activeBranches.disconnected(connection, ofLeases);
        List.copyOf(connection.sessions.values()).forEach(session -> close(session, ofLeases));
        List.copyOf(connection.exclusiveQueues).forEach(declare.queues::delete);
    }
}
