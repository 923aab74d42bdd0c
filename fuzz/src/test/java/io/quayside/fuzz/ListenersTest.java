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
import java.io.DataInputStream;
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
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;

/** The whole listeners of a server in this JVM. Whatever comes, it may not log an error, answer 500 or stop. */
class ListenersTest {
    private static final String MINUTE = "1m";
    private static final int SET_UP_MILLIS = 30_000;
    private static final int INPUT_MILLIS = 100;

    /** The first inputs, which are the seeds, load classes, and must not be hung up on before they are answered. */
    private static final int COLD_INPUTS = 100;

    private static final int COLD_INPUT_MILLIS = 3000;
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

    private static final String CLOSE_OK = "\0\12\0\63";
    private static final String CHANNEL_CLOSE = "\0\24\0\50";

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
    private static void renewServer() throws IOException {
        if (inputs++ % INPUTS_A_SERVER == 0) {
            stop();
            server = Quayside.builder().inMemory().acceptAnyCredentials().start();
            for (String request : List.of(
                    "Action=CreateQueue&QueueName=q",
                    "Action=CreateQueue&QueueName=q.fifo&Attribute.1.Name=FifoQueue&Attribute.1.Value=true",
                    "Action=CreateQueue&QueueName=dead",
                    "Action=SendMessage&QueueUrl=q&MessageBody=m",
                    "Action=CreateTopic&Name=t")) {
                assertThat(post(SET_UP_MILLIS, "", request.getBytes(UTF_8))).startsWith("HTTP/1.1 200");
            }
            assertThat(exchange(SET_UP_MILLIS, server.addresses().amqp(), LOGIN, CLOSE))
                    .as("connection.open-ok")
                    .contains("\0\12\0\51");
        }
    }

    private static int timeoutMillis() {
        return inputs <= COLD_INPUTS ? COLD_INPUT_MILLIS : INPUT_MILLIS;
    }

    /** Returns all that the server says before it closes, or falls silent as for a long poll. */
    private static String exchange(int timeoutMillis, InetSocketAddress listener, byte[]... parts) throws IOException {
        return exchange(timeoutMillis, listener, socket -> {}, parts);
    }

    private static String exchange(
            int timeoutMillis, InetSocketAddress listener, ThrowingConsumer<Socket> setUp, byte[]... parts)
            throws IOException {
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        try (Socket socket = new Socket(listener.getAddress(), listener.getPort())) {
            socket.setSoTimeout(SET_UP_MILLIS);
            setUp.accept(socket);
            socket.setSoTimeout(timeoutMillis);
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

    private static String post(int timeoutMillis, String headers, byte[] body) throws IOException {
        return exchange(
                timeoutMillis,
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

    static Stream<byte[]> frames() {
        return ListenerSeeds.frames();
    }

    @MethodSource("frames")
    @FuzzTest(maxDuration = MINUTE)
    void amqpFrames(byte[] input) throws IOException {
        renewServer();

        assertThat(sendFrames(timeoutMillis(), input)).doesNotContain("INTERNAL_ERROR");
    }

    /** A frame's first byte is its type and its channel. */
    private static String sendFrames(int timeoutMillis, byte[] input) throws IOException {
        byte[] frames = toFrames(input, (first, payload) -> frame(first & 3, first >> 2, payload));
        return exchange(timeoutMillis, server.addresses().amqp(), LOGIN, frames, CLOSE);
    }

    /**
     * Each frame of the input is a first byte, a byte of length and its payload, so that most changes leave it a frame. If the first
     * byte is negative, the payload is sent bare.
     */
    private static byte[] toFrames(byte[] input, BiFunction<Byte, byte[], byte[]> framing) {
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        for (int at = 0, end; at + 2 <= input.length; at = end) {
            end = Math.min(input.length, at + 2 + (input[at + 1] & 0xFF));
            byte[] payload = Arrays.copyOfRange(input, at + 2, end);
            frames.writeBytes(input[at] < 0 ? payload : framing.apply(input[at], payload));
        }
        return frames.toByteArray();
    }

    static Stream<byte[]> amqp10Seeds() {
        return Amqp10Seeds.frames();
    }

    @MethodSource("amqp10Seeds")
    @FuzzTest(maxDuration = MINUTE)
    void amqp10Frames(byte[] input) throws IOException {
        renewServer();

        assertThat(sendAmqp10Frames(timeoutMillis(), input)).doesNotContain("amqp:internal-error");
    }

    private static String sendAmqp10Frames(int timeoutMillis, byte[] input) throws IOException {
        byte[] frames = toFrames(input, (channel, body) -> Amqp10Seeds.frame(body, channel));
        return exchange(
                timeoutMillis, server.addresses().amqp(), ListenersTest::attachLinks, frames, Amqp10Seeds.CLOSE);
    }

    /** A link takes no message until the server has attached it too. */
    private static void attachLinks(Socket socket) throws IOException {
        socket.getOutputStream().write(Amqp10Seeds.setUp());
        DataInputStream in = new DataInputStream(socket.getInputStream());
        in.readLong();
        for (int attached = 0; attached < 3; ) {
            attached += in.readNBytes(in.readInt() - Integer.BYTES)[6] == 0x12 ? 1 : 0;
        }
    }

    static Stream<byte[]> jsonRequests() {
        return Stream.concat(ListenerSeeds.soundJson(), ListenerSeeds.forgedJson());
    }

    @MethodSource("jsonRequests")
    @FuzzTest(maxDuration = MINUTE)
    void jsonRequest(byte[] input) throws IOException {
        renewServer();

        assertThat(sendJson(timeoutMillis(), input)).doesNotStartWith("HTTP/1.1 5");
    }

    /** @param input the action, and then the body */
    private static String sendJson(int timeoutMillis, byte[] input) throws IOException {
        String[] parts = (new String(input, ISO_8859_1) + " ").split(" ", 2);
        return post(
                timeoutMillis,
                "X-Amz-Target: AmazonSQS." + parts[0].replaceAll("\\W", "") + "\r\n",
                parts[1].getBytes(ISO_8859_1));
    }

    static Stream<byte[]> queryRequests() {
        return Stream.concat(ListenerSeeds.soundQueries(), ListenerSeeds.forgedQueries());
    }

    @MethodSource("queryRequests")
    @FuzzTest(maxDuration = MINUTE)
    void queryRequest(byte[] input) throws IOException {
        renewServer();

        assertThat(post(timeoutMillis(), "", input)).doesNotStartWith("HTTP/1.1 5");
    }

    /** From a seed that is refused at the first check, a fuzzer hardly ever finds what lies behind it. */
    @Test
    void theSoundSeedsAreAccepted() throws IOException {
        inputs = 0;
        renewServer();
        SoftAssertions all = new SoftAssertions();
        for (byte[] seed : ListenerSeeds.frames().toList()) {
            all.assertThat(sendFrames(SET_UP_MILLIS, seed))
                    .as(HEX.formatHex(seed))
                    .contains(CLOSE_OK)
                    .doesNotContain(CHANNEL_CLOSE);
        }
        for (byte[] seed : Amqp10Seeds.frames().toList()) {
            all.assertThat(sendAmqp10Frames(SET_UP_MILLIS, seed))
                    .as(HEX.formatHex(seed))
                    .contains("\0S\30")
                    .doesNotContain("amqp:");
        }
        for (byte[] seed : ListenerSeeds.soundJson().toList()) {
            all.assertThat(sendJson(SET_UP_MILLIS, seed))
                    .as(new String(seed, UTF_8))
                    .startsWith("HTTP/1.1 200");
        }
        for (byte[] seed : ListenerSeeds.soundQueries().toList()) {
            all.assertThat(post(SET_UP_MILLIS, "", seed))
                    .as(new String(seed, UTF_8))
                    .startsWith("HTTP/1.1 200");
        }
        all.assertAll();
    }
}
