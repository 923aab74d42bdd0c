package io.quayside.core.access;

import java.net.InetAddress;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** @param tags RabbitMQ's, such as {@code administrator} */
public record User(String name, PasswordHash password, List<String> tags, List<AccessKey> keys) {
    public static final String GUEST = "guest";
    public static final String ADMINISTRATOR_TAG = "administrator";
    static final AccessKey GUEST_KEY = new AccessKey(GUEST, GUEST, Catalog.DEFAULT_VHOST);

    /**
     * A signature is checked by making it again, so the secret itself is kept.
     *
     * @param vhost the account of a request that names none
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

    /** Everybody knows the guest's password. */
    boolean mayConnectFrom(InetAddress address) {
        return !name.equals(GUEST) || address.isLoopbackAddress();
    }

    /** This user in place of {@code earlier}. Keys stay unless new ones are given, or the guest has been locked. */
    User replacing(User earlier) {
        List<AccessKey> kept = earlier.keys.stream()
                .filter(key -> !key.equals(GUEST_KEY) || (!password.isSlow() && password.matches(GUEST)))
                .toList();
        return keys.isEmpty() ? new User(name, password, tags, kept) : this;
    }
}
