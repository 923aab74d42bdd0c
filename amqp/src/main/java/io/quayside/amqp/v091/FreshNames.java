package io.quayside.amqp.v091;

import java.security.SecureRandom;
import java.util.Base64;

/** Names that the server makes up, in RabbitMQ's form. Nobody can guess one. */
final class FreshNames {
    private static final SecureRandom RANDOM = new SecureRandom();

    private FreshNames() {}

    static String startingWith(String prefix) {
        byte[] bytes = new byte[16];
        RANDOM.nextBytes(bytes);
        return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
