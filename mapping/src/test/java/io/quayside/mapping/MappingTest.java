package io.quayside.mapping;

import static io.quayside.mapping.Trips.asAmqp091;
import static io.quayside.mapping.Trips.asAmqp10;
import static io.quayside.mapping.Trips.asSqs;
import static io.quayside.mapping.Trips.fromAmqp091;
import static io.quayside.mapping.Trips.fromAmqp10;
import static io.quayside.mapping.Trips.fromSqs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.quayside.core.api.Delivery;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.amqp10.Amqp10Sections;
import io.quayside.mapping.content.MalformedException;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.MessageField;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsMessage;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class MappingTest {
    private static final byte[] BODY = "héllo".getBytes(UTF_8);

    private static SqsAttribute attribute(String type, String text) {
        return new SqsAttribute(type, Value.of(text));
    }

    @Test
    void sqsShowsHeadersPropertiesAndTheRouteAsAttributes() {
        Message message = fromAmqp091(
                BODY,
                Map.of(MessageField.REPLY_TO, Value.of("replies")),
                Map.of(
                        "n",
                        Value.of(5),
                        "rush",
                        new Value.Bool(true),
                        "x-group-id",
                        Value.of("g"),
                        "blank",
                        Value.of("")));

        SqsMessage shown = asSqs(message);

        assertThat(shown.body()).isEqualTo("héllo");
        assertThat(shown.system().groupId()).isEqualTo("g");
        assertThat(shown.attributes())
                .containsOnly(
                        entry("n", attribute("Number.int", "5")),
                        entry("rush", attribute("String.Boolean", "true")),
                        entry("quayside.headers", SqsAttribute.string("{\"headers\":{\"blank\":{\"string\":\"\"}}}")),
                        entry("amqp.reply-to", SqsAttribute.string("replies")),
                        entry("amqp.exchange", SqsAttribute.string("orders")),
                        entry("amqp.routing-key", SqsAttribute.string("order.paid")));
    }

    @Test
    void sqsShowsOtherBodiesEncoded() {
        SqsMessage binary = asSqs(fromAmqp091(new byte[] {0, -1}, Map.of(), Map.of()));
        SqsMessage empty = asSqs(fromAmqp091(new byte[0], Map.of(), Map.of()));

        assertThat(binary.body()).isEqualTo("AP8=");
        assertThat(binary.attributes())
                .contains(
                        entry("quayside.encoding", SqsAttribute.string("base64")),
                        entry("JMS_SQSMessageType", SqsAttribute.string("byte")));
        assertThat(empty.body()).isEqualTo("-");
        assertThat(empty.attributes()).containsEntry("quayside.encoding", SqsAttribute.string("empty"));
    }

    @Test
    void theTenPlacesAreGivenOutAfterTheReceiversChoice() {
        Message message = fromAmqp091(
                new byte[0],
                Map.of(),
                "abcdefghijkl".chars().boxed().collect(Collectors.toMap(Character::toString, Value::of)));

        assertThat(asSqs(message).attributes())
                .containsOnlyKeys("quayside.encoding", "quayside.headers", "a", "b", "c", "d", "e", "f", "g", "h");
        assertThat(MessageMapper.toSqs(Trips.delivery(message), Set.of("l", "amqp.exchange")::contains)
                        .attributes())
                .containsOnlyKeys("l", "amqp.exchange");
    }

    @ParameterizedTest
    @CsvSource({
        "Number.Boolean, 1, Bool[value=true]",
        "Number.java.lang.Long, 7, 'Int[width=LONG, value=7]'",
        "Number, 1.5, Float64[value=1.5]",
        "Number, 1.50, Text[value=1.50]",
        "Number.int, 3000000000, 'Int[width=LONG, value=3000000000]'"
    })
    void aNumberAttributeBecomesTheTypeThatKeepsItsDigits(String type, String text, String expected) {
        assertThat(asAmqp091(fromSqs("a", Map.of("n", attribute(type, text))))
                        .headers()
                        .get("n"))
                .hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "quayside.encoding | base64",
                "quayside.encoding | rot13",
                "quayside.encoding | empty",
                "quayside.other | x",
                "quayside.headers | {",
                "quayside.headers | []",
                "quayside.headers | {\"headers\":{\"n\":5}}",
                "quayside.headers | {\"headers\":{\"n\":{\"byte\":300}}}",
                "quayside.headers | {\"headers\":{\"n\":{\"float\":\"x\"}}}",
                "quayside.headers | {\"properties\":{\"colour\":{\"int\":1}}}",
                "amqp.timestamp | noon",
                "quayside.headers | {\"headers\":{\"n\":{\"string\":\"\\ud83d\"}}}"
            })
    void malformedReservedAttributesAreRefusedByName(String name, String value) {
        assertThatThrownBy(() -> fromSqs("not base64!", Map.of(name, SqsAttribute.string(value))))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(name);
    }

    @ParameterizedTest
    @CsvSource({
        "text/plain, true",
        "application/json, true",
        "APPLICATION/XML; charset=utf-8, true",
        "application/vnd.masstransit+json, true",
        "application/octet-stream, false",
        "application/jsonl, false"
    })
    void theContentTypeDecidesBetweenTextAndBytesForJms(String contentType, boolean isText) {
        var shown = asAmqp10(fromAmqp091(BODY, Map.of(MessageField.CONTENT_TYPE, Value.of(contentType)), Map.of()));

        assertThat(shown.getMessageAnnotations().getValue())
                .containsEntry(Symbol.valueOf("x-opt-jms-msg-type"), (byte) (isText ? 5 : 3));
        assertThat(shown.getBody()).isInstanceOf(isText ? AmqpValue.class : Data.class);
    }

    @Test
    void aBodyThatDoesNotDecodeIsBytesWhateverItsType() {
        assertThat(asAmqp10(fromAmqp091(
                                new byte[] {-1}, Map.of(MessageField.CONTENT_TYPE, Value.of("text/plain")), Map.of()))
                        .getBody())
                .isInstanceOf(Data.class);
    }

    @Test
    void anUntypedBodyIsTextOnlyWhereTheQueueSaysSo() {
        Delivery delivery = Trips.delivery(fromAmqp091(BODY, Map.of(), Map.of()));

        assertThat(Trips.decoded(Trips.encoded(delivery, false)).getBody()).isInstanceOf(Data.class);
        assertThat(Trips.decoded(Trips.encoded(delivery, true)).getBody()).isInstanceOf(AmqpValue.class);
    }

    @ParameterizedTest
    @EnumSource
    void aDeadLettersHistoryIsInTheAnnotationsAndNoPropertyIsAListOrMap(MessageFormat origin) {
        Message sent = Trips.through(
                origin,
                fromAmqp091(BODY, Map.of(), Map.of("list", new Value.Array(List.of(Value.of(1))), "n", Value.of(1))));

        var shown = asAmqp10(sent.deadLettered("work", Death.Reason.REJECTED, 0, false, Route.toQueue("dead"), 0));

        assertThat(shown.getApplicationProperties().getValue()).containsOnly(entry("n", 1));
        assertThat(shown.getMessageAnnotations().getValue())
                .contains(
                        entry(Symbol.valueOf("list"), List.of(1)), entry(Symbol.valueOf("x-first-death-queue"), "work"))
                .containsKey(Symbol.valueOf("x-opt-deaths"));
    }

    @Test
    void amqp10sTimePriorityAndNumbersKeepTheirValuesAtAmqp091() {
        MessageContent shown = asAmqp091(fromAmqp10(message -> {
            message.setCreationTime(1_700_000_000_000L);
            message.setPriority((short) 7);
            message.setApplicationProperties(new ApplicationProperties(Map.of("int", -5, "float", 1.5f)));
        }));

        assertThat(shown.fields())
                .contains(
                        entry(MessageField.TIMESTAMP, new Value.Timestamp(1_700_000_000_000L)),
                        entry(MessageField.PRIORITY, Value.of(7)));
        assertThat(shown.headers()).containsOnly(entry("int", Value.of(-5)), entry("float", new Value.Float32(1.5f)));
    }

    @Test
    void idsThatAmqp091CannotHoldBecomeTextOrHeaders() {
        UUID uuid = new UUID(1, 2);
        MessageContent typed = asAmqp091(fromAmqp10(message -> {
            message.setMessageId(uuid);
            message.setCorrelationId(UnsignedLong.valueOf(7));
        }));
        MessageContent large = asAmqp091(fromAmqp10(message -> {
            message.setMessageId(new Binary(new byte[] {1}));
            message.setCorrelationId("é".repeat(128));
            message.setReplyTo("r".repeat(256));
        }));

        assertThat(typed.fields())
                .containsOnly(
                        entry(MessageField.MESSAGE_ID, Value.of("urn:uuid:" + uuid)),
                        entry(MessageField.CORRELATION_ID, Value.of("7")));
        assertThat(large.headers())
                .containsOnly(
                        entry("x-message-id", new Value.Binary(new byte[] {1})),
                        entry("x-correlation-id", Value.of("é".repeat(128))),
                        entry("x-reply-to", Value.of("r".repeat(256))));
    }

    @Test
    void annotationsThatTheCodecCannotWriteAgainAreCopiedAsTheyCame() {
        // Annotations {x-a: an array of the ints 1 and 2}, and then the body "a".
        byte[] sent = HexFormat.of().parseHex("005372c10c02a303782d61e00402540102" + "005377a10161");
        Message dead = new Amqp10Sections(sent)
                .message(0, Trips.ROUTE)
                .deadLettered("q", Death.Reason.REJECTED, 0, false, Trips.ROUTE, 0);

        assertThat(asAmqp10(dead).getMessageAnnotations().getValue())
                .contains(
                        entry(Symbol.valueOf("x-a"), new int[] {1, 2}), entry(Symbol.valueOf("x-exchange"), "orders"));
    }

    @Test
    void aTimeBefore1970IsANumberAtAmqp091() {
        MessageContent shown = asAmqp091(fromAmqp10(message -> message.setApplicationProperties(
                new ApplicationProperties(Map.of("born", Date.from(Instant.ofEpochSecond(-5)))))));

        assertThat(shown.headers()).containsOnly(entry("born", Value.of(-5L)));
    }

    @Test
    void headersTooLargeForAFrameTravelInsideTheBody() {
        Message message = fromSqs("a", Map.of("big", SqsAttribute.string("x".repeat(5000))));

        MessageMapper.Amqp091Message shown = MessageMapper.toAmqp091(Trips.delivery(message), 4000);

        assertThat(new ContentHeader(shown.head()).content(shown.body()).text(MessageField.CONTENT_TYPE))
                .isEqualTo("application/vnd.quayside.amqp-message");
        assertThat(Trips.decoded(shown.body()).getApplicationProperties().getValue())
                .containsEntry("big", "x".repeat(5000));
    }

    @Test
    void withinAmqp091TheProducersOwnArraysGoOut() {
        Message message = fromAmqp091(BODY, Map.of(), Map.of("n", Value.of(1)));

        MessageMapper.Amqp091Message shown = MessageMapper.toAmqp091(Trips.delivery(message), 4000);

        assertThat(shown.head()).isSameAs(message.head());
        assertThat(shown.body()).isSameAs(message.body());
    }

    @Test
    void nestingPastTheLimitIsRefusedInEveryProtocol() {
        Value deep = Value.of(1);
        Object deepList = 1;
        for (int depth = 0; depth < 25; depth++) {
            deep = new Value.Array(List.of(deep));
            deepList = List.of(deepList);
        }
        Map<String, Value> headers = Map.of("deep", deep);
        Map<String, Object> properties = Map.of("deep", deepList);
        String json = "{\"headers\":{\"deep\":" + "{\"array\":[".repeat(25) + "]}".repeat(25) + "}}";

        assertThatThrownBy(() -> fromAmqp091(BODY, Map.of(), headers)).hasMessageContaining("nested more than 24");
        assertThatThrownBy(() ->
                        fromAmqp10(message -> message.setApplicationProperties(new ApplicationProperties(properties))))
                .hasMessageContaining("nested more than 24");
        assertThatThrownBy(() -> fromSqs("a", Map.of("quayside.headers", SqsAttribute.string(json))))
                .hasMessageContaining("nested more than 24");
    }

    /** Whatever one protocol accepts must convert for every other, or it would block its queue. */
    @ParameterizedTest
    @EnumSource(names = {"AMQP_0_9_1", "AMQP_1_0"})
    void aCorruptedMessageIsEitherRefusedOrDeliverableEverywhere(MessageFormat format) {
        Message rich = fromAmqp091(
                BODY,
                Map.of(
                        MessageField.CONTENT_TYPE,
                        Value.of("text/plain;charset=utf-8"),
                        MessageField.TIMESTAMP,
                        new Value.Timestamp(1000),
                        MessageField.EXPIRATION,
                        Value.of("5"),
                        MessageField.USER_ID,
                        Value.of("u")),
                Map.of(
                        "t",
                        new Value.Table(
                                Map.of("a", new Value.Array(List.of(Value.of(1L), new Value.Decimal(BigDecimal.TEN))))),
                        "s",
                        Value.of("text"),
                        "f",
                        new Value.Float32(1)));
        byte[] sound = format == MessageFormat.AMQP_1_0 ? Trips.encoded(Trips.delivery(rich), false) : rich.head();
        Random random = new Random(7);
        int accepted = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] corrupt = sound.clone();
            corrupt[random.nextInt(corrupt.length)] = (byte) random.nextInt();
            Message message;
            try {
                message = format == MessageFormat.AMQP_1_0
                        ? new Amqp10Sections(corrupt).message(0, Trips.ROUTE)
                        : new ContentHeader(corrupt).message(0, Trips.ROUTE, BODY);
            } catch (MalformedException refused) {
                continue;
            }
            Delivery dead = Trips.delivery(message.deadLettered("q", Death.Reason.EXPIRED, 0, false, Trips.ROUTE, 0));
            assertThat(MessageMapper.toAmqp091(dead, 4000).head()).isNotEmpty();
            assertThat(MessageMapper.toAmqp10(dead, true)).isNotEmpty();
            assertThat(asSqs(message).body()).isNotEmpty();
            accepted++;
        }
        assertThat(accepted).isBetween(1000, 19_000);
    }
}
