package io.quayside.amqp.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.access.Gatekeeper;
import io.quayside.core.access.User;
import java.util.Optional;

/** A user's name and password, as a SASL mechanism carries them. */
public record Login(String user, String password) {
    /** Reads PLAIN's response: an identity to act as, which is not used, then the name and the password. */
    public static Optional<Login> plain(byte[] response) {
        String[] parts = new String(response, UTF_8).split("\0", 3);
        return parts.length == 3 ? Optional.of(new Login(parts[1], parts[2])) : Optional.empty();
    }

    public Optional<User> check(Gatekeeper gatekeeper, Wire wire) {
        return gatekeeper.logIn(user, password, wire.peer());
    }

    @Override
    public String toString() {
        return user;
    }
}
