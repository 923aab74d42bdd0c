package io.quayside.amqp.v10;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.netty.buffer.ByteBufUtil;
import io.quayside.mapping.amqp091.FieldTables;
import java.net.URLDecoder;
import java.util.List;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Terminus;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/** What a link's source or target names: a JMS destination, or one of RabbitMQ 4's addresses. */
sealed interface Address {
    /** @param madeOnUse whether the queue is declared if it is missing, as JMS applications expect */
    record OfQueue(String name, boolean madeOnUse) implements Address {}

    /**
     * @param key null to take each message's own
     * @param isTopic whether the sender is a JMS publisher, to whom a message that nobody takes is no failure
     */
    record OfExchange(String name, @Nullable String key, boolean isTopic) implements Address {}

    static Address of(Terminus terminus) {
        String address = terminus.getAddress();
        if (terminus.getDynamic()) {
            throw LinkFault.notSupported("temporary destinations");
        }
        if (address == null || address.isEmpty()) {
            throw LinkFault.notSupported("links without an address");
        }
        Symbol[] capabilities = requireNonNullElse(terminus.getCapabilities(), new Symbol[0]);
        boolean isTopic = List.of(capabilities).contains(Symbol.valueOf("topic"));
        if (!address.startsWith("/")) {
            return isTopic ? new OfExchange(name(address), null, true) : new OfQueue(name(address), true);
        }
        String[] parts = address.split("/", -1);
        if (parts.length == 3 && parts[1].equals("queues")) {
            return new OfQueue(decoded(parts[2]), false);
        }
        if ((parts.length == 3 || parts.length == 4) && parts[1].equals("exchanges") && !parts[2].isEmpty()) {
            return new OfExchange(decoded(parts[2]), parts.length == 4 ? decoded(parts[3]) : null, isTopic);
        }
        throw new LinkFault(
                AmqpError.INVALID_FIELD, "the address is none of NAME, /queues/NAME and /exchanges/NAME/KEY");
    }

    private static String decoded(String segment) {
        try {
            return name(URLDecoder.decode(segment.replace("+", "%2B"), UTF_8));
        } catch (IllegalArgumentException e) {
            throw new LinkFault(AmqpError.INVALID_FIELD, "the address is not properly percent-encoded");
        }
    }

    /** Names and keys are the same at every door, so none may be longer than AMQP 0-9-1 can say. */
    static String name(String name) {
        if (ByteBufUtil.utf8Bytes(name) > FieldTables.MAX_SHORT_STRING_BYTES) {
            throw new LinkFault(AmqpError.INVALID_FIELD, "a name or routing key is longer than 255 bytes");
        }
        return name;
    }
}
