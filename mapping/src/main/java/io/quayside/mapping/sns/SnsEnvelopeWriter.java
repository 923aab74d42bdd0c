package io.quayside.mapping.sns;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.mapping.content.MessageContent;
import io.quayside.mapping.content.PlainJson;
import io.quayside.mapping.sqs.SqsAttribute;
import io.quayside.mapping.sqs.SqsMessage;
import io.quayside.mapping.sqs.SqsRules;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.SortedMap;
import java.util.TreeMap;

/** Writes the JSON envelope that SNS puts around a message for a subscription without raw delivery. */
public final class SnsEnvelopeWriter {
    /** Where the SQS listener serves the certificate with which HTTP endpoints check an envelope's signature. */
    public static final String CERTIFICATE_PATH = "/SimpleNotificationService.pem";

    /** Valid base64, but too short to be the RSA signature of anything. */
    private static final String PLACEHOLDER_SIGNATURE =
            Base64.getEncoder().encodeToString("not signed".getBytes(US_ASCII));

    /** The .NET SDK parses an envelope only if this URL has SNS's form. The region in it does not exist. */
    private static final String PLACEHOLDER_CERTIFICATE_URL =
            "https://sns.not-signed.amazonaws.com/SimpleNotificationService-none.pem";

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);

    private SnsEnvelopeWriter() {}

    public static String timestamp(long epochMillis) {
        return TIME.format(Instant.ofEpochMilli(epochMillis));
    }

    public static SqsMessage wrap(SqsMessage published, NotificationEnvelope notice, boolean isReplayed) {
        ObjectNode envelope = JsonNodeFactory.instance
                .objectNode()
                .put("Type", "Notification")
                .put("MessageId", notice.messageId().toString());
        if (notice.sequence() != 0) {
            envelope.put("SequenceNumber", SqsRules.sequenceNumber(notice.sequence()));
        }
        envelope.put("TopicArn", notice.topicId());
        if (published.system().subject() != null) {
            envelope.put("Subject", published.system().subject());
        }
        String subscriptionArn = notice.topicId() + ":" + TopicSubscription.idFor(notice.subscriber());
        envelope.put("Message", published.body()).put("Timestamp", timestamp(notice.publishedAt()));
        // Parsers demand these fields, which SNS omits only for a FIFO topic. Signing each delivery would slow fan-out.
        if (notice.sequence() == 0) {
            envelope.put("SignatureVersion", "1")
                    .put("Signature", PLACEHOLDER_SIGNATURE)
                    .put("SigningCertURL", PLACEHOLDER_CERTIFICATE_URL);
        }
        envelope.put(
                "UnsubscribeURL",
                notice.serverUrl() + "/?Action=Unsubscribe&SubscriptionArn=" + subscriptionArn.replace("%", "%25"));
        if (isReplayed) {
            envelope.put("Replayed", "true");
        }
        published
                .attributes()
                .forEach((name, attribute) -> envelope.withObjectProperty("MessageAttributes")
                        .putObject(name)
                        .put("Type", attribute.dataType())
                        .set("Value", PlainJson.write(attribute.value())));
        SortedMap<String, SqsAttribute> outside = new TreeMap<>(published.attributes());
        outside.keySet().retainAll(MessageContent.TRACE_CONTEXT);
        return new SqsMessage(
                SqsRules.json(envelope), outside, published.system().withoutSubject());
    }
}
