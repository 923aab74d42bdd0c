package io.quayside.core.access;

import java.net.InetAddress;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** @param tags RabbitMQ's, such as {@code administrator} */
public record User(String name, PasswordHash password, List<String> tags, List<AccessKey> keys) {
    public static final String GUEST = "guest";
    public static final String ADMINISTRATOR_TAG = "administrator";

    /** The tags that grant something. */
    public static final List<String> TAGS =
            List.of("management", "policymaker", "monitoring", ADMINISTRATOR_TAG, "impersonator");

    static final AccessKey GUEST_KEY = new AccessKey(GUEST, GUEST, Catalog.DEFAULT_VHOST);

    /**
     * The secret itself is stored, because a signature is checked by computing it again.
     *
     * @param vhost the vhost of a request that names no account
     */
    public record AccessKey(String id, String secret, String vhost) {
        @Override
        public String toString() {
            return id;
        }
    }

    static User guest() {
        return new User(GUEST, PasswordHash.of(GUEST), List.of(ADMINISTRATOR_TAG), List.of(GUEST_KEY));
    }

    public boolean isAdministrator() {
        return tags.contains(ADMINISTRATOR_TAG);
    }

    /** Whether this is an administrator who can log in to the management API. HTTP cannot send a name with a colon. */
    public boolean canAdminister() {
        return isAdministrator() && !password.encoded().isEmpty() && !name.contains(":");
    }

    public boolean isPolicymaker() {
        return isAdministrator() || tags.contains("policymaker");
    }

    public boolean isMonitor() {
        return isAdministrator() || tags.contains("monitoring");
    }

    /** Whether the management API is open to this user at all. */
    public boolean isManager() {
        return isMonitor() || isPolicymaker() || tags.contains("management");
    }

    /** Whether this user's messages may name another user as their sender. */
    boolean isImpersonator() {
        return tags.contains("impersonator");
    }

    public User withKey(AccessKey key) {
        return new User(
                name,
                password,
                tags,
                Stream.concat(keys.stream(), Stream.of(key)).toList());
    }

    public User withoutKeys(Predicate<AccessKey> which) {
        return new User(
                name, password, tags, keys.stream().filter(which.negate()).toList());
    }

    /** The guest may connect only from this machine, because everybody knows its password. */
    boolean mayConnectFrom(InetAddress address) {
        return !name.equals(GUEST) || address.isLoopbackAddress();
    }

    /**
     * This user as a replacement for {@code earlier}. The earlier keys stay unless new keys are given. The guest's
     * well-known key goes once its password has changed.
     */
    User replacing(User earlier) {
        List<AccessKey> kept = earlier.keys.stream()
                .filter(key -> !key.equals(GUEST_KEY) || (!password.isSlow() && password.matches(GUEST)))
                .toList();
        return keys.isEmpty() ? new User(name, password, tags, kept) : this;
    }
}
