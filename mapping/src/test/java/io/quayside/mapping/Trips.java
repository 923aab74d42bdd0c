package io.quayside.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.Delivery.History;
import io.quayside.core.api.Receipt;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.amqp10.Amqp10Sections;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.dialect.Dialect;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.mapping.sqs.SqsRules;
import io.quayside.mapping.sqs.SystemAttributes;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.qpid.proton.Proton;

/** Takes a message out through a protocol, and sends what came out back in, as a forwarding client would. */
final class Trips {
    static final Route ROUTE = new Route("orders", "order.paid");

    private Trips() {}

    static Message through(MessageFormat format, Message message) {
        return switch (format) {
            case AMQP_0_9_1 -> {
                MessageMapper.Amqp091Message basic = MessageMapper.toAmqp091(delivery(message), Integer.MAX_VALUE);
                yield new ContentHeader(basic.head()).message(0, ROUTE, basic.body());
            }
            case AMQP_1_0 -> new Amqp10Sections(encoded(delivery(message), false)).message(0, ROUTE);
            case SQS -> {
                SqsMessage shown = asSqs(message);
                assertAllowedBySqs(shown);
                yield shown.toMessage(0, ROUTE);
            }
        };
    }

    static void assertAllowedBySqs(SqsMessage shown) {
        assertThat(shown.body()).isNotEmpty().matches(SqsRules::allowsText);
        assertThat(shown.attributes()).hasSizeLessThanOrEqualTo(10).allSatisfy((name, attribute) -> {
            assertThat(name).matches(SqsRules::allowsName);
            assertThat(SqsRules.objection(attribute)).isEmpty();
        });
    }

    static Delivery delivery(Message message) {
        return delivery(message, Dialect.NONE);
    }

    static Delivery delivery(Message message, Dialect dialect) {
        return new Delivery(new Receipt(1, 1, 1), message, History.FIRST, 0, 0, 0, Long.MAX_VALUE, dialect.label());
    }

    static Message fromAmqp091(byte[] body, Map<MessageField, Value> fields, Map<String, Value> headers) {
        MessageContent content = new MessageContent(body, false, new HashMap<>(fields), new LinkedHashMap<>(headers));
        return new ContentHeader(ContentHeader.encode(content, true)).message(0, ROUTE, body);
    }

    static Message fromAmqp10(Consumer<org.apache.qpid.proton.message.Message> fill) {
        var message = Proton.message();
        fill.accept(message);
        byte[] buffer = new byte[1 << 18];
        return new Amqp10Sections(Arrays.copyOf(buffer, message.encode(buffer, 0, buffer.length))).message(0, ROUTE);
    }

    static Message fromSqs(String body, Map<String, SqsAttribute> attributes) {
        return new SqsMessage(body, new TreeMap<>(attributes), SystemAttributes.NONE).toMessage(0, ROUTE);
    }

    static MessageContent asAmqp091(Message message) {
        return MessageMapper.content(through(MessageFormat.AMQP_0_9_1, message));
    }

    static SqsMessage asSqs(Message message) {
        return MessageMapper.toSqs(delivery(message), name -> true);
    }

    static org.apache.qpid.proton.message.Message asAmqp10(Message message) {
        return decoded(encoded(delivery(message), false));
    }

    static org.apache.qpid.proton.message.Message decoded(byte[] encoded) {
        var message = Proton.message();
        message.decode(encoded, 0, encoded.length);
        return message;
    }

    static byte[] encoded(Delivery delivery, boolean untypedAsText) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        MessageMapper.toAmqp10(delivery, untypedAsText).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
