package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which connections go by which client id. */
final class ClientIds {
    private final Map<String, Set<Mailbox>> byId = new HashMap<>();

    /** Returns the connection that this one takes the place of, if there is one. */
    Optional<Mailbox> claim(Mailbox claimant, Request.Identify identity) {
        Optional<Mailbox> rival = byId.getOrDefault(identity.clientId(), Set.of()).stream()
                .findFirst()
                .filter(other ->
                        identity.sole() || requireNonNull(other.identity).sole());
        if (rival.isPresent() && !isEarlierSelf(rival.get(), claimant, identity)) {
            throw new Refusal(
                    Refusal.Reason.CONFLICT,
                    "the client id '" + identity.clientId() + "' is in use by another connection");
        }
        claimant.identity = identity;
        byId.computeIfAbsent(identity.clientId(), first -> new LinkedHashSet<>())
                .add(claimant);
        return rival;
    }

    void release(Mailbox mailbox) {
        byId.computeIfPresent(mailbox.clientId(), (id, mailboxes) -> {
            mailboxes.remove(mailbox);
            return mailboxes.isEmpty() ? null : mailboxes;
        });
    }

    private static boolean isEarlierSelf(Mailbox rival, Mailbox claimant, Request.Identify identity) {
        return !identity.instance().isEmpty()
                && identity.equals(rival.identity)
                && rival.principal.user().equals(claimant.principal.user());
    }
}
