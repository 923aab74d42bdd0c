package io.quayside.core.fact;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.message.Death;
import io.quayside.core.message.Death.Reason;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.message.Route;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The stored form of a message: its envelope and head, followed by the body as it is. */
public final class MessageCodec {
    private static final StoredEnum<MessageFormat> FORMATS =
            new StoredEnum<>(List.of(MessageFormat.AMQP_0_9_1, MessageFormat.AMQP_1_0, MessageFormat.SQS));
    static final StoredEnum<Reason> REASONS = new StoredEnum<>(List.of(
            Reason.REJECTED,
            Reason.EXPIRED,
            Reason.UNROUTABLE,
            Reason.MAXLEN,
            Reason.DELIVERY_LIMIT,
            Reason.TARGET_FULL));

    // The bits of one number. Format version 3 has only the first.
    private static final int DELAY_SERVED = 1;
    private static final int SENDER_ID_FOLLOWS = 2;
    private static final int ANNOTATIONS_FOLLOW = 4;

    // The bits of one number in each death. Format version 3 has only the first.
    private static final int FIRST_DEATH = 1;
    private static final int COUNT_ENDS = 2;

    private MessageCodec() {}

    /** The stored bytes that come before the body. The body is left out so that it need not be copied. */
    public static byte[] prefix(Message message) {
        Encoder out = new Encoder();
        out.uuid(message.uuid());
        out.number(message.arrivedAt()).number(FORMATS.code(message.format())).flag(message.persistent());
        out.number(message.priority()).number(message.ttlMillis() + 1);
        writeRoute(out, message.route()).list(message.deaths(), MessageCodec::writeDeath);
        writeOptionalFields(out, message);
        writeNotice(out, message.envelope());
        return out.bytes(message.head()).toArray();
    }

    public static Message read(byte[] stored) {
        Decoder in = new Decoder(stored);
        UUID uuid = in.uuid();
        long arrivedAt = in.number();
        MessageFormat format = FORMATS.read(in);
        boolean persistent = in.flag();
        int priority = in.smallNumber();
        long ttlMillis = in.number() - 1;
        Route route = readRoute(in);
        List<Death> deaths = in.list(MessageCodec::readDeath);
        long bits = in.number();
        return new Message(
                uuid,
                arrivedAt,
                format,
                persistent,
                priority,
                ttlMillis,
                route,
                deaths,
                (bits & ANNOTATIONS_FOLLOW) != 0 ? ValueCodec.readTable(in) : Map.of(),
                (bits & DELAY_SERVED) != 0,
                (bits & SENDER_ID_FOLLOWS) != 0 ? in.text() : "",
                readNotice(in),
                in.bytes(),
                in.rest());
    }

    private static void writeOptionalFields(Encoder out, Message message) {
        boolean hasAnnotations = !message.annotations().isEmpty();
        boolean hasSenderId = !message.senderId().isEmpty();
        out.number((message.delayServed() ? DELAY_SERVED : 0)
                | (hasSenderId ? SENDER_ID_FOLLOWS : 0)
                | (hasAnnotations ? ANNOTATIONS_FOLLOW : 0));
        if (hasAnnotations) {
            ValueCodec.writeTable(out, message.annotations());
        }
        if (hasSenderId) {
            out.text(message.senderId());
        }
    }

    private static Encoder writeRoute(Encoder out, Route route) {
        return out.text(route.exchange())
                .text(route.key())
                .list(route.copies(), Encoder::text)
                .list(route.blindCopies(), Encoder::text);
    }

    private static Route readRoute(Decoder in) {
        return new Route(in.text(), in.text(), in.list(Decoder::text), in.list(Decoder::text));
    }

    private static void writeDeath(Encoder out, Death death) {
        out.text(death.queue()).number(REASONS.code(death.reason())).number(death.count());
        out.number(death.firstAt()).number(death.lastAt());
        writeRoute(out, death.route())
                .number(death.ttlMillis() + 1)
                .number((death.isFirst() ? FIRST_DEATH : 0) | (death.countContinues() ? 0 : COUNT_ENDS))
                .number(death.deliveries());
    }

    private static Death readDeath(Decoder in) {
        String queue = in.text();
        Reason reason = REASONS.read(in);
        long count = in.number();
        long firstAt = in.number();
        long lastAt = in.number();
        Route route = readRoute(in);
        long ttlMillis = in.number() - 1;
        long bits = in.number();
        return new Death(
                queue,
                reason,
                count,
                firstAt,
                lastAt,
                route,
                ttlMillis,
                (bits & FIRST_DEATH) != 0,
                in.smallNumber(),
                (bits & COUNT_ENDS) == 0);
    }

    private static void writeNotice(Encoder out, @Nullable NotificationEnvelope envelope) {
        out.flag(envelope != null);
        if (envelope != null) {
            out.text(envelope.topicId()).text(envelope.serverUrl()).text(envelope.subscriber());
            out.uuid(envelope.messageId()).number(envelope.publishedAt()).number(envelope.sequence());
        }
    }

    private static @Nullable NotificationEnvelope readNotice(Decoder in) {
        return in.flag()
                ? new NotificationEnvelope(in.text(), in.text(), in.text(), in.uuid(), in.number(), in.number())
                : null;
    }
}
