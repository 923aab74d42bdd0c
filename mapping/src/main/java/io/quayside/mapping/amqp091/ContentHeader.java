package io.quayside.mapping.amqp091;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.content.TextEncoding;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The decoded properties of an AMQP 0-9-1 content header. */
public final class ContentHeader {
    private static final int PERSISTENT = 2;
    private static final int UNKNOWN_FLAGS = 0b11;

    private static final String COPIES = "CC";
    private static final String BLIND_COPIES = "BCC";

    private final byte[] encoded;
    private final Map<BasicProperty, Value> properties = new EnumMap<>(BasicProperty.class);

    /** Decodes every property now, so that an accepted message can always be converted to another protocol later. */
    public ContentHeader(byte[] encoded) {
        this.encoded = encoded;
        ByteBuf in = Unpooled.wrappedBuffer(encoded);
        try {
            int flags = in.readUnsignedShort();
            for (BasicProperty property : BasicProperty.ALL) {
                if ((flags & property.flag) != 0) {
                    properties.put(property, property.read(in));
                }
            }
            if ((flags & UNKNOWN_FLAGS) != 0 || in.isReadable()) {
                throw new MalformedException("the message has properties that the basic class lacks");
            }
        } catch (IndexOutOfBoundsException e) {
            throw new MalformedException("the message's properties end before their stated length");
        }
    }

    /**
     * Builds the message to store. The properties are stored as they arrived, except that the BCC header is removed.
     */
    public Message message(long now, Route stated, byte[] body) {
        Route route = stated;
        byte[] head = encoded;
        if (properties.get(BasicProperty.HEADERS) instanceof Value.Table headers) {
            route = new Route(
                    stated.exchange(), stated.key(), routingKeys(headers, COPIES), routingKeys(headers, BLIND_COPIES));
            head = headers.fields().containsKey(BLIND_COPIES)
                    ? rewrite(encoded, Map.of(), Set.of(BLIND_COPIES), Map.of(), 0)
                    : encoded;
        }
        Value expiration = properties.get(BasicProperty.EXPIRATION);
        long ttlMillis = expiration == null ? Message.NO_TTL : MessageContent.parseExpiration(asText(expiration));
        return Message.arriving(
                now,
                MessageFormat.AMQP_0_9_1,
                octet(BasicProperty.DELIVERY_MODE) == PERSISTENT,
                octet(BasicProperty.PRIORITY),
                ttlMillis,
                route,
                head,
                body);
    }

    private static List<String> routingKeys(Value.Table headers, String name) {
        Value header = headers.fields().get(name);
        if (header == null) {
            return List.of();
        }
        if (!(header instanceof Value.Array array)) {
            throw new MalformedException(
                    "invalid message: {unacceptable_type_in_header,\"" + name + "\"}: it must be an array of strings");
        }
        List<String> keys = array.values().stream()
                .filter(Value.Text.class::isInstance)
                .map(Value::show)
                .toList();
        if (keys.stream().anyMatch(key -> ByteBufUtil.utf8Bytes(key) > FieldTables.MAX_SHORT_STRING_BYTES)) {
            throw new MalformedException("invalid message: a routing key in " + name + " is longer than 255 bytes");
        }
        return keys;
    }

    public boolean repliesTo(String queue) {
        return queue.equals(replyTo());
    }

    public @Nullable String replyTo() {
        return properties.get(BasicProperty.REPLY_TO) instanceof Value.Text name ? name.value() : null;
    }

    public ContentHeader withReplyTo(String queue) {
        return new ContentHeader(
                rewrite(encoded, Map.of(), Set.of(), Map.of(BasicProperty.REPLY_TO, Value.of(queue)), 0));
    }

    public byte[] encoded() {
        return encoded;
    }

    public Map<String, Value> headers() {
        return properties.get(BasicProperty.HEADERS) instanceof Value.Table table
                ? table.fields()
                : new LinkedHashMap<>();
    }

    /** The user id that the producer claims. */
    public Optional<String> userId() {
        return Optional.ofNullable(properties.get(BasicProperty.USER_ID)).map(ContentHeader::asText);
    }

    public MessageContent content(byte[] body) {
        Map<MessageField, Value> fields = new EnumMap<>(MessageField.class);
        properties.forEach((property, value) -> {
            if (property.field != null) {
                fields.put(property.field, value);
            }
        });
        return new MessageContent(body, false, fields, headers());
    }

    /** Encodes content from another protocol. A field that does not fit its property becomes a header. */
    public static byte[] encode(MessageContent content, boolean persistent) {
        Map<BasicProperty, Value> properties = new EnumMap<>(BasicProperty.class);
        for (BasicProperty property : BasicProperty.ALL) {
            Value value = property.field == null ? null : content.fields().get(property.field);
            if (value != null && property.canHold(value)) {
                properties.put(property, content.fields().remove(property.field));
            }
        }
        List.copyOf(content.fields().keySet()).forEach(content::moveToHeader);
        properties.put(BasicProperty.DELIVERY_MODE, Value.of(persistent ? PERSISTENT : 1));
        if (!content.headers().isEmpty()) {
            properties.put(BasicProperty.HEADERS, new Value.Table(content.headers()));
        }
        ByteBuf out = Unpooled.buffer()
                .writeShort(properties.keySet().stream()
                        .mapToInt(property -> property.flag)
                        .sum());
        properties.forEach((property, value) -> property.write(out, value));
        return ByteBufUtil.getBytes(out);
    }

    /** Copies the producer's bytes with these headers set. The expiration is dropped unless {@code keepExpiration}. */
    public static byte[] amend(byte[] encoded, Map<String, Value> headers, boolean keepExpiration) {
        return rewrite(encoded, headers, Set.of(), Map.of(), keepExpiration ? 0 : BasicProperty.EXPIRATION.flag);
    }

    /** Copies the producer's bytes, with some headers set and others dropped. */
    public byte[] withHeaders(Map<String, Value> set, Set<String> dropped) {
        return rewrite(encoded, set, dropped, Map.of(), 0);
    }

    /** Copies the producer's bytes, with this expiration in place of any that it stated. */
    public byte[] withExpiration(long millis) {
        return rewrite(
                encoded, Map.of(), Set.of(), Map.of(BasicProperty.EXPIRATION, Value.of(Long.toString(millis))), 0);
    }

    /** Copies the producer's bytes, with the user id moved into a header. */
    public byte[] withUserIdAsHeader() {
        MessageContent content = new ContentHeader(encoded).content(new byte[0]);
        content.moveToHeader(MessageField.USER_ID);
        content.headers().keySet().removeAll(headers().keySet());
        return rewrite(encoded, content.headers(), Set.of(), Map.of(), BasicProperty.USER_ID.flag);
    }

    /** Copies unchanged parts byte for byte.  */
    private static byte[] rewrite(
            byte[] encoded,
            Map<String, Value> setHeaders,
            Set<String> droppedHeaders,
            Map<BasicProperty, Value> replaced,
            int droppedFlags) {
        ByteBuf in = Unpooled.wrappedBuffer(encoded);
        int had = in.readUnsignedShort();
        int added = setHeaders.isEmpty() ? 0 : BasicProperty.HEADERS.flag;
        for (BasicProperty property : replaced.keySet()) {
            added |= property.flag;
        }
        int has = (had | added) & ~droppedFlags;
        ByteBuf out = Unpooled.buffer().writeShort(has);
        for (BasicProperty property : BasicProperty.ALL) {
            boolean present = (had & property.flag) != 0;
            boolean kept = (has & property.flag) != 0;
            if (property == BasicProperty.HEADERS && kept) {
                FieldTables.writeChanged(out, present ? in : Unpooled.copyInt(0), setHeaders, droppedHeaders);
            } else if (present || kept) {
                int start = in.readerIndex();
                if (present) {
                    property.read(in);
                }
                Value replacement = replaced.get(property);
                if (replacement != null) {
                    property.write(out, replacement);
                } else if (kept) {
                    out.writeBytes(in, start, in.readerIndex() - start);
                }
            }
        }
        return ByteBufUtil.getBytes(out);
    }

    private int octet(BasicProperty property) {
        return properties.get(property) instanceof Value.Int number ? (int) number.value() : 0;
    }

    private static String asText(Value shortString) {
        return new String(requireNonNull(TextEncoding.bytesOf(shortString)), UTF_8);
    }

    /** Reads only the flags. */
    public static boolean hasPriority(byte[] encoded) {
        return (ByteBuffer.wrap(encoded).getShort() & BasicProperty.PRIORITY.flag) != 0;
    }
}
