package io.quayside.sqs;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.json.Json;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class SnsEnvelopeTest extends InProcessSqsCase {
    private JsonNode envelopeFrom(String topicName, String... publishFields) throws Exception {
        String topic = "arn:aws:sns:us-east-1:000000000000:" + topicName;
        sns(
                "Subscribe",
                "TopicArn",
                topic,
                "Protocol",
                "sqs",
                "Endpoint",
                "arn:aws:sqs:us-east-1:000000000000:" + name);
        sns("Publish&TopicArn=" + topic, publishFields);
        return Json.MAPPER.readTree(receiveBodies().get(0));
    }

    /** The .NET SDK's parser checks the version and the URL's form, and PHP's that each field is there. */
    @Test
    void anEnvelopeHasTheSignatureFieldsThatParsersDemandAndSaysThatItIsNotSigned() throws Exception {
        sns("CreateTopic", "Name", name);

        JsonNode envelope = envelopeFrom(name, "Message", "hello");

        assertThat(envelope.path("SignatureVersion").textValue()).isEqualTo("1");
        assertThat(envelope.path("SigningCertURL").asText())
                .matches("https://sns\\.[a-z0-9-]{3,}\\.amazonaws\\.com/SimpleNotificationService-\\w+\\.pem")
                .contains("not-signed");
        assertThat(Base64.getDecoder().decode(envelope.path("Signature").asText()))
                .asString(US_ASCII)
                .isEqualTo("not signed");
    }

    @Test
    void anEnvelopeFromAFifoTopicHasNoSignatureFields() throws Exception {
        sns(
                "CreateTopic",
                "Name",
                name + ".fifo",
                "Attributes.entry.1.key",
                "FifoTopic",
                "Attributes.entry.1.value",
                "true");

        JsonNode envelope =
                envelopeFrom(name + ".fifo", "Message", "hello", "MessageGroupId", "g", "MessageDeduplicationId", "1");

        assertThat(envelope.fieldNames())
                .toIterable()
                .contains("Message", "SequenceNumber")
                .noneMatch(field -> field.startsWith("Sign"));
    }
}
