package io.quayside.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.code_intelligence.jazzer.junit.FuzzTest;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.quayside.gateway.Quayside;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;

/** Whole doors of a server in this JVM. Whatever comes, it may not log an error, answer 500 or stop. */
class DoorsTest {
    private static final String MINUTE = "1m";
    private static final int SET_UP_MILLIS = 30_000;
    private static final int INPUT_MILLIS = 100;
    private static final int INPUTS_A_SERVER = 2000;
    private static final ListAppender<ILoggingEvent> ERRORS = new ListAppender<>();
    private static final HexFormat HEX = HexFormat.of();

    /** The protocol header, start-ok, tune-ok, open, and channel.open. */
    private static final byte[] LOGIN = ByteBufUtil.getBytes(Unpooled.wrappedBuffer(
            "AMQP\0\0\t\1".getBytes(ISO_8859_1),
            method(0, "000a000b0000000005504c41494e000000040061006200"),
            method(0, "000a001f0000000200000000"),
            method(0, "000a0028012f0000"),
            method(1, "0014000a00")));

    private static final byte[] CLOSE = method(0, "000a003200c80000000000");

    /** After this the server waits for an answer. */
    private static final String SERVERS_CLOSE = "\0\12\0\62";

    private static Quayside server;
    private static int inputs;

    @BeforeAll
    static void listenForErrors() {
        Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(Level.ERROR);
        root.addAppender(ERRORS);
        ERRORS.start();
    }

    @AfterAll
    static void stop() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    /** A new one now and then, since what the inputs make would fill it. */
    private static Quayside.Addresses server() throws IOException {
        if (inputs++ % INPUTS_A_SERVER == 0) {
            stop();
            server = Quayside.builder().inMemory().acceptAnyCredentials().start();
            for (String request : List.of(
                    "Action=CreateQueue&QueueName=q",
                    "Action=CreateQueue&QueueName=q.fifo&Attribute.1.Name=FifoQueue&Attribute.1.Value=true",
                    "Action=CreateTopic&Name=t")) {
                assertThat(post(SET_UP_MILLIS, "", request.getBytes(UTF_8))).startsWith("HTTP/1.1 200");
            }
            assertThat(exchange(SET_UP_MILLIS, server.addresses().amqp(), LOGIN, CLOSE))
                    .as("connection.open-ok")
                    .contains("\0\12\0\51");
        }
        return server.addresses();
    }

    /** Returns all that the server says before it closes, or falls silent as for a long poll. */
    private static String exchange(int patienceMillis, InetSocketAddress door, byte[]... parts) throws IOException {
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        try (Socket socket = new Socket(door.getAddress(), door.getPort())) {
            socket.setSoTimeout(patienceMillis);
            socket.setSoLinger(true, 0);
            socket.getOutputStream().write(ByteBufUtil.getBytes(Unpooled.wrappedBuffer(parts)));
            byte[] part = new byte[8192];
            for (int count = 0; count >= 0 && !answer.toString(ISO_8859_1).contains(SERVERS_CLOSE); ) {
                count = socket.getInputStream().read(part);
                answer.write(part, 0, Math.max(0, count));
            }
        } catch (SocketTimeoutException | SocketException silentOrGone) {
            // What it has said so far is judged.
        }
        List<String> errors = ERRORS.list.stream()
                .map(error -> error.getFormattedMessage() + ": "
                        + Optional.ofNullable(error.getThrowableProxy())
                                .map(ch.qos.logback.classic.spi.ThrowableProxyUtil::asString)
                                .orElse(""))
                .toList();
        ERRORS.list.clear();
        assertThat(errors).isEmpty();
        assertThat(server.failure()).isNotDone();
        return answer.toString(ISO_8859_1);
    }

    private static String post(int patienceMillis, String headers, byte[] body) throws IOException {
        return exchange(
                patienceMillis,
                server.addresses().http(),
                ("POST / HTTP/1.1\r\nHost: h\r\nConnection: close\r\n" + headers + "Content-Length: " + body.length
                                + "\r\n\r\n")
                        .getBytes(ISO_8859_1),
                body);
    }

    private static byte[] frame(int type, int channel, byte[] payload) {
        return ByteBuffer.allocate(8 + payload.length)
                .put((byte) type)
                .putShort((short) channel)
                .putInt(payload.length)
                .put(payload)
                .put((byte) 0xCE)
                .array();
    }

    private static byte[] method(int channel, String hex) {
        return frame(1, channel, HEX.parseHex(hex));
    }

    /** Each frame is its type and channel in one byte, its length in another, and its payload, so that most changes leave it a frame. */
    static Stream<byte[]> frames() {
        return Stream.of(
                        "1:0032000a000001700200000013" + "09782d65787069726573" + "6c0000000000001000",
                        "1:0028000a0000017805746f7069630200000000 1:003200140000017101780123" + "0000000000",
                        "1:0055000a00 1:003c0028000000017100 2:003c000000000000000000013100000000040161740101"
                                + "35 3:61",
                        "1:003c000a00000000000100 1:003c001400000171000000000000 1:003c0050000000000000000101",
                        "1:005a000a 1:003c00460000017100 1:003c0078000000000000000102 1:005a0014 1:0032001e0000017100")
                .map(frames -> HEX.parseHex(Stream.of(frames.split(" "))
                        .map(frame -> "%02x%02x%s"
                                .formatted(4 + frame.charAt(0) - '0', frame.length() / 2 - 1, frame.substring(2)))
                        .collect(Collectors.joining())));
    }

    @MethodSource("frames")
    @FuzzTest(maxDuration = MINUTE)
    void amqpFrames(byte[] input) throws IOException {
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        for (int at = 0, end; at + 2 <= input.length; at = end) {
            end = Math.min(input.length, at + 2 + (input[at + 1] & 0xFF));
            byte[] payload = Arrays.copyOfRange(input, at + 2, end);
            frames.write(input[at] < 0 ? payload : frame(input[at] & 3, input[at] >> 2, payload));
        }

        assertThat(exchange(INPUT_MILLIS, server().amqp(), LOGIN, frames.toByteArray(), CLOSE))
                .doesNotContain("INTERNAL_ERROR");
    }

    /** The action, and then the body. */
    static Stream<byte[]> jsonRequests() {
        return ParsersTest.texts(
                "SendMessageBatch {`QueueUrl`:`q.fifo`,`Entries`:[{`Id`:`1`,`MessageBody`:`é`,`MessageGroupId`:`g`,`MessageDeduplicationId`:`d`,`MessageAttributes`:{`n`:{`DataType`:`Number.int`,`StringValue`:`1`},`b`:{`DataType`:`Binary`,`BinaryValue`:`AA==`}}}]}",
                "SendMessage {`QueueUrl`:`http://h/000000000000/q`,`MessageBody`:`-`,`DelaySeconds`:0,`MessageAttributes`:{`quayside.headers`:{`DataType`:`String`,`StringValue`:`{}`},`amqp.expiration`:{`DataType`:`String`,`StringValue`:`5`}}}",
                "ReceiveMessage {`QueueUrl`:`q`,`MaxNumberOfMessages`:10,`VisibilityTimeout`:0,`MessageAttributeNames`:[`All`],`AttributeNames`:[`All`]}",
                "SetQueueAttributes {`QueueUrl`:`q`,`Attributes`:{`DelaySeconds`:`1`,`RedrivePolicy`:`{\\`deadLetterTargetArn\\`:\\`arn:aws:sqs:r:000000000000:q\\`,\\`maxReceiveCount\\`:1}`}}",
                "ListQueues {`QueueNamePrefix`:`q`,`MaxResults`:1,`NextToken`:`cQ`}",
                "CancelMessageMoveTask {`TaskHandle`:`e30=`}",
                "DeleteMessage {`QueueUrl`:`q`,`ReceiptHandle`:`AAAA`}");
    }

    @MethodSource("jsonRequests")
    @FuzzTest(maxDuration = MINUTE)
    void jsonRequest(byte[] input) throws IOException {
        String[] parts = (new String(input, ISO_8859_1) + " ").split(" ", 2);
        server();

        assertThat(post(
                        INPUT_MILLIS,
                        "X-Amz-Target: AmazonSQS." + parts[0].replaceAll("\\W", "") + "\r\n",
                        parts[1].getBytes(ISO_8859_1)))
                .doesNotStartWith("HTTP/1.1 5");
    }

    static Stream<byte[]> queryRequests() {
        String topic = "&TopicArn=arn:aws:sns:r:000000000000:t";
        return ParsersTest.texts(
                "Action=SendMessage&QueueUrl=q&MessageBody=%C3%A9&MessageAttribute.1.Name=n&MessageAttribute.1.Value.DataType=String&MessageAttribute.1.Value.StringValue=v",
                "Action=Subscribe&Protocol=sqs&Endpoint=arn:aws:sqs:r:000000000000:q&Attributes.entry.1.key=FilterPolicy&Attributes.entry.1.value={`a`:[1]}"
                        + topic,
                "Action=Publish&Subject=s&MessageStructure=json&Message={`default`:`d`}&MessageAttributes.entry.1.Name=a&MessageAttributes.entry.1.Value.DataType=String.Array&MessageAttributes.entry.1.Value.StringValue=[1]"
                        + topic,
                "Action=ListSubscriptionsByTopic&NextToken=dA" + topic,
                "Action=ConfirmSubscription&Token=00" + topic,
                "Action=AddPermission&QueueUrl=q&Label=l&AWSAccountId.1=000000000000&ActionName.1=*",
                "Action=GetSubscriptionAttributes&SubscriptionArn=arn:aws:sns:r:000000000000:t:00000000-0000-0000-0000-000000000000");
    }

    @MethodSource("queryRequests")
    @FuzzTest(maxDuration = MINUTE)
    void queryRequest(byte[] input) throws IOException {
        server();

        assertThat(post(INPUT_MILLIS, "", input)).doesNotStartWith("HTTP/1.1 5");
    }
}
