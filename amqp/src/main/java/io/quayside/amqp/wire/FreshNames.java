package io.quayside.amqp.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.binary.Digests;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;

/** Names that the server makes up, in RabbitMQ's form. Nobody can guess one. */
public final class FreshNames {

    private static final SecureRandom RANDOM = new SecureRandom();

    private FreshNames() {}

    public static String startingWith(String prefix) {
        byte[] bytes = new byte[16];
        RANDOM.nextBytes(bytes);
        return spelled(prefix, bytes);
    }

    /** The same name for the same seed. */
    public static String grownFrom(String prefix, String seed) {
        return spelled(prefix, Arrays.copyOf(Digests.sha256(seed.getBytes(UTF_8)), 16));
    }

    private static String spelled(String prefix, byte[] bytes) {
        return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
