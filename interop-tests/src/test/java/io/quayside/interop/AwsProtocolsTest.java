package io.quayside.interop;

import static io.quayside.interop.RawAws.form;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/** What goes over the wire, where no SDK shows it. */
class AwsProtocolsTest extends AsGuest {
    private final RawAws raw = new RawAws("sqs", "guest");
    private final String root = aws.endpoint + "/";
    private final String url = aws.createQueue(name);

    private static List<String> actionsOf(Class<?> client) {
        return Stream.of(client.getMethods())
                .map(Method::getParameterTypes)
                .flatMap(Stream::of)
                .map(Class::getSimpleName)
                .filter(type -> type.endsWith("Request"))
                .map(type -> type.replaceFirst("Request$", ""))
                .distinct()
                .toList();
    }

    @Test
    void everyActionOfTheSqsModelHasAHandlerInBothProtocols() throws Exception {
        assertThat(actionsOf(SqsClient.class)).hasSizeGreaterThan(20);
        for (String action : actionsOf(SqsClient.class)) {
            assertThat(List.of(raw.post(root, "Action=" + action), raw.json(root, action, "{}")))
                    .as(action)
                    .allMatch(answer -> action.equals("ListQueues")
                            ? answer.startsWith("200")
                            : answer.matches("400 .*Missing(Required)?Parameter.*"));
        }
    }

    @Test
    void everyActionOfTheSnsModelHasAHandlerOrIsRefusedByName() throws Exception {
        assertThat(actionsOf(SnsClient.class)).hasSizeGreaterThan(40);
        for (String action : actionsOf(SnsClient.class)) {
            assertThat(new RawAws("sns", "guest")
                            .post(root, "Version=2010-03-31&Action=" + action.replace("Sms", "SMS")))
                    .as(action)
                    .matches("200 .*|400 .*(InvalidParameter.*|InvalidAction.* not supported.*)");
        }
    }

    @Test
    void anActionWorksByGetOnTheQueuesUrl() throws Exception {
        assertThat(raw.get(url + "?"
                        + form(
                                "Action",
                                "SendMessage",
                                "MessageBody",
                                "<a> & b+c\r",
                                "MessageAttribute.1.Name",
                                "n",
                                "MessageAttribute.1.Value.DataType",
                                "Number.java.lang.Long",
                                "MessageAttribute.1.Value.StringValue",
                                "7")))
                .contains("<MD5OfMessageAttributes>3047cfe74b7c44176063451b7fe903b6<");

        assertThat(raw.get(url + "?Action=ReceiveMessage&MessageAttributeName=All"))
                .contains(
                        "<Body>&lt;a&gt; &amp; b+c&#xD;</Body>",
                        "<MessageAttribute><Name>n</Name><Value><DataType>Number.java.lang.Long</DataType><StringValue>7</StringValue></Value></MessageAttribute>");
        assertThat(raw.json(
                        url, "GetQueueAttributes", "{\"AttributeNames\": [\"ApproximateNumberOfMessagesNotVisible\"]}"))
                .endsWith("\"1\"}}");
    }

    @Test
    void aPresignedUrlIsGoodForWhatItSaysAndAsLong() throws Exception {
        String request = url + "?Action=SendMessage&MessageBody=signed";

        assertThat(RawAws.open(raw.presign(request, Duration.ZERO))).startsWith("200");
        assertThat(RawAws.open(raw.presign(request, Duration.ZERO).replace("=signed", "=forged")))
                .startsWith("403")
                .contains("SignatureDoesNotMatch");
        assertThat(RawAws.open(raw.presign(request, Duration.ofMinutes(2))))
                .startsWith("403")
                .contains("Signature expired");
        assertThat(RawAws.open(request)).startsWith("403").contains("<Code>MissingAuthenticationToken</Code>");
        assertThat(new RawAws("sns", "guest").get(request)).contains("scoped to correct service: 'sqs'");
        assertThat(aws.bodies(url)).containsExactly("signed");
    }

    @Test
    void aPeekTakesNoLeaseAndRaisesNoCount() throws Exception {
        aws.send(url, "first");
        String id = aws.send(url, "second");

        assertThat(raw.post(url, "Action=PeekMessage&MessageId=" + id))
                .contains("<MessageId>" + id + "</MessageId>", "<MessageBody>second</MessageBody>")
                .doesNotContain("ReceiptHandle");

        assertThat(aws.receive(url, 0))
                .extracting(message -> message.attributesAsStrings().get("ApproximateReceiveCount"))
                .containsExactly("1", "1");
        assertThat(raw.json(url, "PeekMessage", "{\"MessageId\": \"" + id + "\"}"))
                .contains("\"Body\":\"second\"");
        assertThat(raw.post(url, "Action=PeekMessage&MessageId=" + UUID.randomUUID()))
                .startsWith("404")
                .contains("MessageNotFound");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Action=SendMessage&MessageBody=%FF | MalformedQueryString | MessageBody is not UTF-8",
                "Action=SendMessage&MessageBody=%2 | MalformedQueryString | percent-encoded",
                "Action=SendMessage&MessageBody=a&MessageBody=b | MalformedQueryString | given twice",
                "Action=SendMessage&MessageBody=a&MessageBody.1=b | MalformedQueryString | given twice",
                "Action=SendMessage&MessageBody.1=a | MalformedInput | must be a string",
                "Action=SendMessage&MessageBody=a&DelaySeconds=1e9 | InvalidParameterValue | whole number",
                "Action=SendMessage&MessageBody=a&MessageAttribute.1.Value.DataType=String | MalformedQueryString | has no name",
                "Action=SendMessage&MessageBody=a&MessageAttribute.1.Name=a&MessageAttribute.1.Value=b | MalformedInput | must be an object",
                "Action=SendMessageBatch&SendMessageBatchRequestEntry.1=a | MalformedInput | must be an object",
                "Action=SendMessage&a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a=1 | MalformedQueryString | at most 16 parts",
                "Action=%3Cb%3E%00 | InvalidAction | &lt;b&gt;\uFFFD is not valid"
            })
    void badQueryInputGetsAnErrorInXmlAndChangesNothing(String form, String code, String reason) throws Exception {
        assertThat(raw.post(url, form)).startsWith("400 <?xml").contains("<Code>" + code + "</Code>", reason);
        assertThat(aws.bodies(url)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "SendMessage | {'MessageBody': 1} | SerializationException",
                "SendMessage | [ | SerializationException",
                "SendMessage | {'MessageBody': '\\ud800'} | InvalidMessageContents",
                "SendMessage | {'MessageBody': 'a', 'DelaySeconds': 1e999999999} | InvalidParameterValueException",
                "SendMessageBatch | {'Entries': [null]} | InvalidBatchEntryId",
                "SetQueueAttributes | {'Attributes': {'Policy': '[1e99999999999]'}} | InvalidAttributeValue",
                "Publish | {} | InvalidAction"
            })
    void badJsonInputGetsAnErrorInJsonAndChangesNothing(String action, String body, String type) throws Exception {
        assertThat(raw.json(url, action, body.replace('\'', '"')))
                .startsWith("400 {\"__type\":\"com.amazonaws.sqs#" + type + "\"");
        assertThat(aws.bodies(url)).isEmpty();
    }
}
