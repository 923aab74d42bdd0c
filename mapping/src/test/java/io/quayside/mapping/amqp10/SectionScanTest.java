package io.quayside.mapping.amqp10;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.mapping.MessageMapper;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Footer;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SectionScanTest {
    private static final AmqpValue BODY = new AmqpValue("x-group-id");

    private static Message message(List<?> sections) {
        return new Amqp10Sections(SectionCodec.encode(sections)).message(0, Route.toQueue("q"));
    }

    static Stream<List<?>> grouped() {
        Properties properties = new Properties();
        properties.setGroupId("g");
        Symbol name = Symbol.valueOf("x-group-id");
        return Stream.of(
                List.of(properties, BODY),
                List.of(new Properties(), new ApplicationProperties(Map.of("x-group-id", "g")), BODY),
                List.of(new MessageAnnotations(Map.of(name, "g")), BODY),
                List.of(new MessageAnnotations(Map.of(Symbol.valueOf("x-opt-headers"), Map.of("x-group-id", "g")))),
                List.of(BODY, new Footer(Map.of(name, "g"))));
    }

    @ParameterizedTest
    @MethodSource("grouped")
    void aGroupIsFoundWhereverItIsStated(List<?> sections) {
        assertThat(MessageMapper.READER.group(message(sections))).isEqualTo("g");
    }

    @Test
    void otherPropertiesAndTheBodyNeedNoDecoding() {
        Properties properties = new Properties();
        properties.setReplyToGroupId("x-group-id");

        assertThat(SectionScan.mayHaveGroup(
                        message(List.of(properties, new ApplicationProperties(Map.of("a", "b")), BODY))))
                .isFalse();
    }
}
