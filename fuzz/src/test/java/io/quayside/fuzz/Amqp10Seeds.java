package io.quayside.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** AMQP 1.0 frames, written in hex. The links 0, 1 and 2 are a sender to q, a coordinator, and a receiver from q. */
final class Amqp10Seeds {
    private static final String NULL = "40";
    private static final String TRUE = "41";
    private static final String FALSE = "42";
    private static final String ZERO = "43";
    private static final String Q = "a10171";
    private static final String MESSAGE = "005377a10161";

    static final byte[] CLOSE = frame(HexFormat.of().parseHex(list(0x18)), 0);

    private Amqp10Seeds() {}

    /** All up to the three attaches. */
    static byte[] setUp() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes("AMQP\0\1\0\0".getBytes(ISO_8859_1));
        Stream.of(
                        list(0x10, "a10163"),
                        begin(),
                        attach(0, FALSE, NULL, list(0x29, Q)),
                        attach(1, FALSE, NULL, list(0x30)),
                        attach(2, TRUE, list(0x28, Q), NULL))
                .forEach(body -> out.writeBytes(frame(HexFormat.of().parseHex(body), 0)));
        return out.toByteArray();
    }

    /** Each frame is its channel in one byte, its length in another, and its body. */
    static Stream<byte[]> frames() {
        String inTransaction = list(0x34, "a00135");
        return Stream.of(
                        List.of(
                                transfer(0, 0, FALSE, NULL) + MESSAGE,
                                flow(FALSE),
                                list(0x15, TRUE, ZERO, uint(9), TRUE, list(0x24))),
                        List.of(
                                transfer(0, 0, TRUE, NULL) + "0053",
                                transfer(0, 0, FALSE, NULL) + "77a10161",
                                flow(TRUE),
                                list(0x15, TRUE, ZERO, NULL, FALSE, list(0x27, TRUE, TRUE))),
                        List.of(
                                transfer(1, 0, FALSE, NULL) + "005377" + list(0x31),
                                transfer(0, 1, FALSE, inTransaction) + MESSAGE,
                                transfer(1, 2, FALSE, NULL) + "005377" + list(0x32, "a00135", FALSE)),
                        List.of(
                                list(0x16, uint(2), TRUE),
                                attach(3, TRUE, list(0x28, NULL, NULL, NULL, NULL, TRUE), NULL),
                                list(0x17),
                                begin()))
                .map(bodies -> HexFormat.of()
                        .parseHex(bodies.stream()
                                .map(body -> "00%02x%s".formatted(body.length() / 2, body))
                                .collect(Collectors.joining())));
    }

    static byte[] frame(byte[] body, int channel) {
        return ByteBuffer.allocate(8 + body.length)
                .putInt(8 + body.length)
                .putShort((short) 0x0200)
                .putShort((short) channel)
                .put(body)
                .array();
    }

    private static String begin() {
        return list(0x11, NULL, ZERO, uint(100), uint(100));
    }

    private static String attach(int handle, String isReceiver, String source, String target) {
        return list(
                0x12, "a1016" + (handle + 1), uint(handle), isReceiver, NULL, NULL, source, target, NULL, NULL, ZERO);
    }

    private static String transfer(int handle, int id, String more, String state) {
        return list(0x14, uint(handle), uint(id), "a00101", ZERO, FALSE, more, NULL, state);
    }

    private static String flow(String drain) {
        return list(0x13, ZERO, uint(100), ZERO, uint(100), uint(2), ZERO, uint(5), NULL, drain, TRUE);
    }

    private static String uint(int value) {
        return "52%02x".formatted(value);
    }

    private static String list(int descriptor, String... items) {
        String content = String.join("", items);
        return "0053%02xc0%02x%02x%s".formatted(descriptor, 1 + content.length() / 2, items.length, content);
    }
}
