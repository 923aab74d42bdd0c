package io.quayside.bench.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** One connection to a {@link BareAmqpServer}. It agrees to every method that PerfTest calls. */
final class BareAmqpConnection {
    static final int BUFFER_BYTES = 1 << 20;

    private static final int PROTOCOL_HEADER_BYTES = 8;

    private static final int BODY = 3;
    private static final int HEARTBEAT = 8;
    private static final int PREFIX_BYTES = 7;

    // A method's class and number. Its answer has the next number.
    private static final int CONNECTION_START = 0x0A_000A;
    private static final int CONNECTION_TUNE = 0x0A_001E;
    private static final int CONNECTION_OPEN = 0x0A_0028;
    private static final int CHANNEL_OPEN = 0x14_000A;
    private static final int QUEUE_DECLARE = 0x32_000A;
    private static final int BASIC_CONSUME = 0x3C_0014;
    private static final int BASIC_PUBLISH = 0x3C_0028;
    private static final int BASIC_DELIVER = 0x3C_003C;
    private static final int BASIC_ACK = 0x3C_0050;
    private static final int CONFIRM_SELECT = 0x55_000A;

    /** A consumer tag of one letter, as a short string. */
    private static final byte[] TAG = {1, 'c'};

    private final SocketChannel socket;
    private final ByteBuffer in = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ByteBuffer replies = ByteBuffer.allocateDirect(4096);
    private boolean hasGreeted;
    private boolean consumes;
    private boolean confirms;
    private long received;
    private long confirmed;

    BareAmqpConnection(SocketChannel socket) throws IOException {
        this.socket = socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        socket.configureBlocking(false);
    }

    /** Adds the frames that deliver the one producer's messages to {@code published}. Returns false once the client has gone. */
    boolean read(ByteBuffer published) {
        try {
            if (socket.read(in) < 0) {
                return false;
            }
        } catch (IOException reset) {
            return false;
        }
        in.flip();
        if (!hasGreeted && in.remaining() >= PROTOCOL_HEADER_BYTES) {
            hasGreeted = true;
            in.position(PROTOCOL_HEADER_BYTES);
            reply(0, CONNECTION_START, (byte) 0, (byte) 9, Map.of("version", "4.0.0"), 5, "PLAIN".getBytes(UTF_8), 0);
        }
        while (hasGreeted && in.remaining() > PREFIX_BYTES && in.remaining() >= frameBytes()) {
            int end = in.position() + frameBytes();
            int type = in.get(in.position());
            if (type == AmqpFrames.METHOD) {
                answer(in.getShort(in.position() + 1), in.getInt(in.position() + PREFIX_BYTES), published);
            } else if (type != HEARTBEAT) {
                published
                        .put(published.position(), in, in.position(), frameBytes())
                        .position(published.position() + frameBytes());
                received += type == BODY ? 1 : 0;
            }
            in.position(end);
        }
        in.compact();
        return true;
    }

    private int frameBytes() {
        return PREFIX_BYTES + in.getInt(in.position() + PREFIX_BYTES - Integer.BYTES) + 1;
    }

    private void answer(int channel, int method, ByteBuffer published) {
        switch (method) {
            case BASIC_PUBLISH -> writeDeliver(published);
            case BASIC_ACK, CONNECTION_TUNE + 1 -> {}
            case CONNECTION_START + 1 -> reply(channel, CONNECTION_TUNE, (short) 0, 131_072, (short) 0);
            case CONNECTION_OPEN -> reply(channel, method + 1, "");
            case CHANNEL_OPEN -> reply(channel, method + 1, 0);
            case QUEUE_DECLARE -> reply(channel, method + 1, declaredName(), 0, 0);
            case BASIC_CONSUME -> {
                consumes = true;
                reply(channel, method + 1, (Object) TAG);
            }
            default -> {
                confirms |= method == CONFIRM_SELECT;
                reply(channel, method + 1);
            }
        }
    }

    /** Written field by field, since it runs for each message. The last three bytes are no flag, no exchange and no key. */
    private void writeDeliver(ByteBuffer to) {
        to.put((byte) AmqpFrames.METHOD).putShort((short) 1).putInt(Integer.BYTES + TAG.length + Long.BYTES + 3);
        to.putInt(BASIC_DELIVER)
                .put(TAG)
                .putLong(received + 1)
                .put((byte) 0)
                .putShort((short) 0)
                .put(AmqpFrames.FRAME_END);
    }

    /** The name follows the method and two reserved bytes. */
    private String declaredName() {
        int at = in.position() + PREFIX_BYTES + Integer.BYTES + Short.BYTES;
        return UTF_8.decode(in.slice(at + 1, in.get(at))).toString();
    }

    private void reply(int channel, int method, Object... fields) {
        AmqpFrames.method(replies, channel, method, fields);
    }

    void write(ByteBuffer published) throws IOException {
        if (confirms && received > confirmed) {
            confirmed = received;
            reply(1, BASIC_ACK, confirmed, (byte) 1);
        }
        writeAll(replies.flip());
        replies.clear();
        if (consumes) {
            writeAll(published.duplicate());
        }
    }

    private void writeAll(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            if (socket.write(bytes) == 0) {
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
