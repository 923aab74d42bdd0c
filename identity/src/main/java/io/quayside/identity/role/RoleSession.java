package io.quayside.identity.role;

import io.quayside.core.access.Role;
import java.time.Instant;

/**
 * One assumption of a role.
 *
 * @param name chosen by the caller
 */
public record RoleSession(String role, String name, Caller caller, String keyId, Instant expiry) {
    /** Who has assumed the role. */
    public sealed interface Caller {
        boolean isTrustedBy(Role role);
    }

    public record LocalUser(String name) implements Caller {
        @Override
        public boolean isTrustedBy(Role role) {
            return role.trustedUsers().contains(name);
        }
    }

    public record Workload(Role.WebIdentity identity) implements Caller {
        @Override
        public boolean isTrustedBy(Role role) {
            return role.trusts(identity);
        }
    }
}
