package io.quayside.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.message.Message;
import io.quayside.core.message.Value;
import io.quayside.mapping.sqs.PerProtocolBodies;
import io.quayside.mapping.sqs.ReceivedSqsMessage;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.mapping.sqs.StoredBodyDigest;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoredBodyDigestTest {
    /** Not the body's real digest, so that a test can tell the stored one from a computed one. */
    private static final byte[] STORED = new byte[16];

    private final Message withoutDigest = Trips.fromSqs("body", Map.of("colour", SqsAttribute.string("red")));
    private final Message withDigest = StoredBodyDigest.append(withoutDigest, STORED);

    @Test
    void aMessageIsShownAsSentWithItsStoredDigestAndTheWantedAttributes() {
        ReceivedSqsMessage shown = ReceivedSqsMessage.asSent(withDigest, "colour"::equals);

        assertThat(shown.body()).asString(UTF_8).isEqualTo("body");
        assertThat(shown.bodyMd5()).isEqualTo(STORED);
        assertThat(shown.attributes()).containsOnlyKeys("colour");
        assertThat(ReceivedSqsMessage.asSent(withDigest, "size"::equals).attributes())
                .isEmpty();
    }

    @Test
    void aMessageOfFormat3OrOfSnsHasNoDigest() {
        assertThat(StoredBodyDigest.find(withoutDigest)).isNull();
        assertThat(StoredBodyDigest.find(PerProtocolBodies.append(withoutDigest, Map.of("http", "sixteen letters!"))))
                .isNull();
    }

    @Test
    void aMessageThatAConsumerAnnotatedOrThatHasTooManyAttributesIsConverted() {
        Map<String, SqsAttribute> eleven =
                IntStream.range(0, 11).boxed().collect(Collectors.toMap(i -> "a" + i, i -> SqsAttribute.string("x")));

        assertThat(ReceivedSqsMessage.asSent(withDigest.annotated(Map.of("x-why", Value.of("late"))), name -> true))
                .isNull();
        assertThat(ReceivedSqsMessage.asSent(
                        StoredBodyDigest.append(Trips.fromSqs("body", eleven), STORED), name -> true))
                .isNull();
    }

    @Test
    void otherReadersPassOverTheDigest() {
        assertThat(SqsMessage.of(withDigest)).isEqualTo(SqsMessage.of(withoutDigest));
        assertThat(PerProtocolBodies.select(withDigest, "http")).isSameAs(withDigest);
    }
}
