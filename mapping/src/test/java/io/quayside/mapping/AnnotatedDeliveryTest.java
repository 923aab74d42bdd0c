package io.quayside.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.Receipt;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.amqp10.OutcomeAnnotations;
import io.quayside.mapping.sqs.SqsAttribute;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.proton.amqp.Symbol;
import org.junit.jupiter.api.Test;

/** What each protocol gets of a message that an AMQP 1.0 consumer has annotated. */
class AnnotatedDeliveryTest {
    private static Delivery annotated(Message message, Object value) {
        Map<String, Value> kept = OutcomeAnnotations.toKeep(Map.of(Symbol.valueOf("x-note"), value), Set.of());
        return new Delivery(
                new Receipt(1, 1, 1),
                message.annotated(kept),
                Delivery.History.DELIVERED_BEFORE,
                0,
                0,
                0,
                Long.MAX_VALUE,
                "");
    }

    private static Message fromAmqp091() {
        return Message.arriving(
                0,
                MessageFormat.AMQP_0_9_1,
                true,
                0,
                Message.NO_TTL,
                Route.toQueue("q"),
                new byte[2],
                "body".getBytes(UTF_8));
    }

    @Test
    void anArrayOfPrimitivesArrivesOverAmqp10() {
        byte[] whole = ByteBufUtil.getBytes(Unpooled.wrappedBuffer(MessageMapper.toAmqp10(
                        annotated(fromAmqp091(), new int[] {1, 2}), false)
                .toArray(byte[][]::new)));
        org.apache.qpid.proton.message.Message received = org.apache.qpid.proton.message.Message.Factory.create();

        received.decode(whole, 0, whole.length);

        assertThat(received.getMessageAnnotations().getValue().get(Symbol.valueOf("x-note")))
                .isEqualTo(new int[] {1, 2});
    }

    @Test
    void anAnnotationThatDoesNotFitAnAmqp091FrameIsLeftOutAndTheBodyStays() {
        assertThat(MessageMapper.toAmqp091(annotated(fromAmqp091(), "x".repeat(5000)), 4096)
                        .body())
                .asString(UTF_8)
                .isEqualTo("body");
    }

    @Test
    void aMessageFromSqsHasItAsAnAttribute() {
        Message fromSqs = MessageMapper.toSqs(annotated(fromAmqp091(), "earlier"), name -> false)
                .replacing(fromAmqp091());

        assertThat(MessageMapper.toSqs(annotated(fromSqs, "busy"), name -> true).attributes())
                .containsEntry("x-note", SqsAttribute.string("busy"));
    }
}
