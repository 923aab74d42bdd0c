package io.quayside.core.access;

import org.jspecify.annotations.Nullable;

/**
 * Who has logged in, as plain data that can go to another node.
 *
 * @param grant null for a local user, whose tags and permissions are in the catalog
 */
public record Identity(String user, @Nullable Grant grant) {
    public static Identity local(String user) {
        return new Identity(user, null);
    }
}
