package io.quayside.amqp.v10;

import io.netty.buffer.ByteBufUtil;
import io.quayside.amqp.transport.GeneratedNames;
import io.quayside.core.binary.PercentEncoding;
import io.quayside.core.topology.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Terminus;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/**
 * The address of a link or a message: a JMS destination, or one of RabbitMQ's address forms.
 *
 * @param key the routing or binding key of an exchange address, or null
 * @param isJms true for a JMS destination, which is created on first use. A message to a JMS topic is accepted even
 *     if no queue takes it
 */
record LinkAddress(Resource resource, @Nullable String key, boolean isJms) {
    /** ActiveMQ's prefixes, which are equally long. */
    private static final String QUEUE_SCHEME = "queue://";

    private static final String TOPIC_SCHEME = "topic://";
    private static final Symbol SEED = Symbol.valueOf("quayside:seed");

    /** @param exists whether a queue or exchange of that very name exists */
    static LinkAddress of(Terminus terminus, Predicate<Resource> exists) {
        return terminus.getDynamic() ? temporary(terminus) : of(terminus.getAddress(), isTopic(terminus), exists);
    }

    static LinkAddress of(@Nullable String address, boolean isTopic, Predicate<Resource> exists) {
        if (address == null || address.isEmpty()) {
            throw new Amqp10Exception(AmqpError.INVALID_FIELD, "there is no address");
        } else if (address.startsWith("/")) {
            return ofPath(address, isTopic);
        }
        LinkAddress plain = destination(address, isTopic);
        boolean hasScheme = (address.startsWith(QUEUE_SCHEME) || address.startsWith(TOPIC_SCHEME))
                && address.length() > QUEUE_SCHEME.length();
        return hasScheme && !exists.test(plain.resource())
                ? destination(address.substring(QUEUE_SCHEME.length()), address.startsWith(TOPIC_SCHEME))
                : plain;
    }

    private static LinkAddress destination(String name, boolean isTopic) {
        return new LinkAddress(isTopic ? Resource.exchange(name(name)) : Resource.queue(name(name)), null, true);
    }

    private static LinkAddress ofPath(String address, boolean isTopic) {
        String[] parts = address.split("/", -1);
        if (parts.length == 3 && parts[1].equals("queues")) {
            return new LinkAddress(Resource.queue(decoded(parts[2])), null, false);
        } else if ((parts.length == 3 || parts.length == 4) && parts[1].equals("exchanges") && !parts[2].isEmpty()) {
            return new LinkAddress(
                    Resource.exchange(decoded(parts[2])), parts.length == 4 ? decoded(parts[3]) : null, isTopic);
        }
        return ofOlderPath(List.of(parts).subList(1, parts.length), isTopic)
                .orElseThrow(() -> new Amqp10Exception(
                        AmqpError.INVALID_FIELD, "the address is none of NAME, /queues/NAME and /exchanges/NAME/KEY"));
    }

    /** The forms of RabbitMQ 3, in which only a slash is percent-encoded. */
    private static Optional<LinkAddress> ofOlderPath(List<String> segments, boolean isTopic) {
        List<String> names = segments.stream()
                .skip(1)
                .map(segment -> name(segment.replace("%2F", "/")))
                .toList();
        String last = names.isEmpty() ? "" : names.get(names.size() - 1);
        return Optional.ofNullable(
                switch (segments.get(0) + "/" + names.size()) {
                    case "queue/0" -> new LinkAddress(Resource.exchange(""), null, false);
                    case "queue/1" -> last.isEmpty() ? null : destination(last, false);
                    case "amq/2" ->
                        names.get(0).equals("queue") ? new LinkAddress(Resource.queue(last), null, false) : null;
                    case "topic/1" -> new LinkAddress(Resource.exchange("amq.topic"), last, isTopic);
                    case "exchange/1" -> new LinkAddress(Resource.exchange(last), null, isTopic);
                    case "exchange/2" -> new LinkAddress(Resource.exchange(names.get(0)), last, isTopic);
                    default -> null;
                });
    }

    /**
     * Names a temporary destination. A client that supplies a secret seed gets the same name after it reconnects, and
     * no other client can get that name.
     */
    private static LinkAddress temporary(Terminus terminus) {
        Map<?, ?> properties = terminus.getDynamicNodeProperties();
        String name = properties != null && properties.get(SEED) instanceof String seed
                ? GeneratedNames.fromSeed(Resource.SERVER_NAMED_PREFIX, seed)
                : GeneratedNames.random(Resource.SERVER_NAMED_PREFIX);
        return destination(name, isTopic(terminus));
    }

    /** False for an address that is malformed. */
    static boolean namesExchange(Terminus terminus, Predicate<Resource> exists) {
        try {
            return !of(terminus, exists).isQueue();
        } catch (Amqp10Exception malformed) {
            return false;
        }
    }

    private static boolean isTopic(Terminus terminus) {
        return Capability.TOPIC.isIn(terminus.getCapabilities())
                || Capability.TEMPORARY_TOPIC.isIn(terminus.getCapabilities());
    }

    private static String decoded(String segment) {
        return name(PercentEncoding.decode(segment)
                .orElseThrow(() ->
                        new Amqp10Exception(AmqpError.INVALID_FIELD, "the address is not properly percent-encoded")));
    }

    /** All protocols share names and keys, so none may exceed AMQP 0-9-1's limit of 255 bytes. */
    static String name(String name) {
        if (ByteBufUtil.utf8Bytes(name) > Resource.MAX_NAME_BYTES) {
            throw new Amqp10Exception(AmqpError.INVALID_FIELD, "a name or routing key is longer than 255 bytes");
        }
        return name;
    }

    static String pathOfQueue(String queue) {
        return "/queues/" + encoded(queue);
    }

    static String pathOf(String exchange, @Nullable String key) {
        return "/exchanges/" + encoded(exchange) + (key == null ? "" : "/" + encoded(key));
    }

    private static String encoded(String segment) {
        return segment.replace("%", "%25").replace("/", "%2F");
    }

    String name() {
        return resource.name();
    }

    boolean isQueue() {
        return resource.isQueue();
    }
}
