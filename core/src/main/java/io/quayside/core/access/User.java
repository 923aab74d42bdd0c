package io.quayside.core.access;

import java.net.InetAddress;
import java.util.List;

/** @param loopbackOnly whether the user may connect from this machine alone */
public record User(String name, PasswordHash password, List<AccessKey> keys, boolean loopbackOnly) {
    public static final String GUEST = "guest";

    /** A signature is checked by making it again, so the secret itself is kept. */
    public record AccessKey(String id, String secret) {
        @Override
        public String toString() {
            return id;
        }
    }

    static User guest() {
        return new User(GUEST, PasswordHash.of(GUEST), List.of(new AccessKey(GUEST, GUEST)), true);
    }

    boolean mayConnectFrom(InetAddress address) {
        return !loopbackOnly || address.isLoopbackAddress();
    }
}
