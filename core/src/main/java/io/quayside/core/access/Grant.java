package io.quayside.core.access;

import java.util.List;

/**
 * What an identity provider says that a user may do. The catalog has no entry for such a user.
 *
 * @param scopes as {@link Scopes} reads them
 * @param expiresAt in milliseconds since 1970, or {@link #NEVER}
 */
public record Grant(Source source, List<String> scopes, long expiresAt) {
    public static final long NEVER = Long.MAX_VALUE;

    public enum Source {
        TOKEN,
        DIRECTORY
    }
}
