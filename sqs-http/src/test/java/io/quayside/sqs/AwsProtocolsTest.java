package io.quayside.sqs;

import static io.quayside.testsupport.RawAws.form;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.mapping.json.Json;
import io.quayside.mapping.sqs.SqsChecksums;
import io.quayside.testsupport.RawAws;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What goes over the wire, where no SDK shows it. */
class AwsProtocolsTest extends InProcessSqsCase {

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
        assertThat(receiveBodies()).containsExactly("signed");
    }

    @Test
    void aPeekTakesNoLeaseAndRaisesNoCount() throws Exception {
        send("first");
        String id = send("second");

        assertThat(raw.post(url, "Action=PeekMessage&MessageId=" + id))
                .contains("<MessageId>" + id + "</MessageId>", "<MessageBody>second</MessageBody>")
                .doesNotContain("ReceiptHandle");

        assertThat(receive().findValuesAsText("ApproximateReceiveCount")).containsExactly("1", "1");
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
        assertThat(receiveBodies()).isEmpty();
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
        assertThat(receiveBodies()).isEmpty();
    }

    @Test
    void elasticMqsOlderUrlNamesAQueueOfTheKeysAccount() throws Exception {
        String older = root() + "queue/" + name;

        assertThat(raw.post(older, "Action=SendMessage&MessageBody=path")).startsWith("200");
        assertThat(raw.json(root(), "SendMessage", "{\"QueueUrl\": \"" + older + "\", \"MessageBody\": \"url\"}"))
                .startsWith("200");
        assertThat(raw.post(older + "-missing", "Action=SendMessage&MessageBody=a"))
                .contains("NonExistentQueue");
        assertThat(receiveBodies()).containsExactly("path", "url");
    }

    @Test
    void aQueryThatAcceptsOnlyJsonIsAnsweredInJson() throws Exception {
        send("hello");

        assertThat(acceptingJson(raw, url + "?Action=ReceiveMessage&AttributeName=ApproximateReceiveCount")
                        .at("/ReceiveMessageResponse/ReceiveMessageResult/messages/0")
                        .toString())
                .contains("\"Body\":\"hello\"", "[{\"Name\":\"ApproximateReceiveCount\",\"Value\":\"1\"}]");
        assertThat(acceptingJson(raw, url + "?Action=ReceiveMessage")
                        .at("/ReceiveMessageResponse/ReceiveMessageResult/messages")
                        .isNull())
                .isTrue();
        assertThat(acceptingJson(raw, root() + "?Action=ListQueues&QueueNamePrefix=" + name)
                        .at("/ListQueuesResponse/ListQueuesResult/queueUrls/0")
                        .asText())
                .isEqualTo(url);
        assertThat(acceptingJson(new RawAws("sns", "guest"), root() + "?Action=CreateTopic&Name=" + name)
                        .at("/CreateTopicResponse/CreateTopicResult/TopicArn")
                        .asText())
                .endsWith(":" + name);
        assertThat(acceptingJson(raw, url + "?Action=Fly").at("/Error/Code").asText())
                .isEqualTo("InvalidAction");
    }

    private static JsonNode acceptingJson(RawAws signer, String request) throws Exception {
        HttpURLConnection http = (HttpURLConnection)
                URI.create(signer.presign(request, Duration.ZERO)).toURL().openConnection();
        http.setRequestProperty("Accept", "application/json");
        try (InputStream body = http.getResponseCode() == 200 ? http.getInputStream() : http.getErrorStream()) {
            assertThat(http.getContentType()).isEqualTo("application/json");
            return Json.MAPPER.readTree(body);
        }
    }

    @Test
    void aBodyThatNeedsEscapesComesBackWithTheDigestOfItsSend() throws Exception {
        String body = "\"é\\\n😀".repeat(3000);
        String sent = raw.json(url, "SendMessage", Json.MAPPER.writeValueAsString(Map.of("MessageBody", body)));

        JsonNode received = receive().get(0);

        assertThat(received.path("Body").asText()).isEqualTo(body);
        assertThat(received.path("MD5OfBody").asText()).isEqualTo(SqsChecksums.ofBody(body.getBytes(UTF_8)));
        assertThat(sent).contains(received.path("MD5OfBody").asText());
    }
}
