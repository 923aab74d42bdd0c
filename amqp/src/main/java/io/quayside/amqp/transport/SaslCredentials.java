package io.quayside.amqp.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;

/** A user name and password from a SASL response. */
public record SaslCredentials(String user, String password) {
    /** A PLAIN response has an authorisation identity, which is ignored, then the user name and the password. */
    public static Optional<SaslCredentials> parsePlain(byte[] response) {
        String[] parts = new String(response, UTF_8).split("\0", 3);
        return parts.length == 3 ? Optional.of(new SaslCredentials(parts[1], parts[2])) : Optional.empty();
    }

    @Override
    public String toString() {
        return user;
    }
}
