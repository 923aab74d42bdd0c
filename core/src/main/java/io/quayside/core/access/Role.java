package io.quayside.core.access;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Lets those whom it trusts act as a local user, with temporary credentials.
 *
 * @param vhost the vhost of a request that names no account
 */
public record Role(
        String name,
        String user,
        String vhost,
        List<String> trustedUsers,
        List<WebIdentity> trustedIdentities,
        int maxSessionSeconds) {
    /**
     * A workload as its issuer names it.
     *
     * @param subject in a role, a {@link Wildcard}
     */
    public record WebIdentity(String issuer, String audience, String subject) {}

    public boolean trusts(WebIdentity holder) {
        return trustedIdentities.stream()
                .anyMatch(trusted -> trusted.issuer().equals(holder.issuer())
                        && trusted.audience().equals(holder.audience())
                        && Wildcard.of(trusted.subject(), UnaryOperator.identity())
                                .matches(holder.subject()));
    }

    Role distrusting(Set<String> users) {
        return new Role(
                name,
                user,
                vhost,
                trustedUsers.stream()
                        .filter(trusted -> !users.contains(trusted))
                        .toList(),
                trustedIdentities,
                maxSessionSeconds);
    }
}
