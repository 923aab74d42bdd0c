package io.quayside.core.vhost;

import io.quayside.core.fact.Fact;
import io.quayside.core.request.Refusal;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.Policy;
import java.util.Collection;

/** Decides on requests that set and clear policies, and brings running timers into line with them. */
record Governing(Namespace names, Ledger ledger, IdleQueues idleQueues, Collection<Mailbox> clients, Timers timers) {
    void set(Policy policy) {
        if (!policy.unsupportedKeys().isEmpty()) {
            throw new Refusal(
                    Refusal.Reason.INVALID,
                    policy.id() + " has unsupported keys: " + String.join(", ", policy.unsupportedKeys()));
        }
        Declarations.check(policy);
        record(policy);
        review();
    }

    /** The policy must have been checked, and a {@link #review} must follow. */
    void record(Policy policy) {
        if (!policy.equals(names.policy(policy.id()))) {
            ledger.recordTopology(new Fact.PolicySet(policy), true);
        }
    }

    void clear(Policy.Id id) {
        if (names.policy(id) == null) {
            throw new Refusal(Refusal.Reason.NOT_FOUND, "no " + id);
        }
        ledger.recordTopology(new Fact.PolicyCleared(id), true);
        review();
    }

    void review() {
        names.queues().forEach(idleQueues::review);
        clients.stream()
                .flatMap(client -> client.sessions.values().stream())
                .forEach(session -> session.leases.values().forEach(lease -> lease.watch(session, timers)));
    }
}
