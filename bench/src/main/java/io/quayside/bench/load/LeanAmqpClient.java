package io.quayside.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.bench.brokers.AmqpFrames;
import io.quayside.examples.Endpoints;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Map;

/** As much of an AMQP 0-9-1 client as the benchmarks need: one channel, frames in bulk, and no thread. */
public final class LeanAmqpClient implements AutoCloseable {
    static final int METHOD = 1;
    static final int BODY = 3;
    static final int CONFIRM = 0x3C_0050;
    static final int DELIVER = 0x3C_003C;

    private static final int CHANNEL_CLOSE = 0x14_0028;
    private static final int CONNECTION_CLOSE = 0x0A_0032;
    private static final String TAG = "c";
    private static final int FRAME_HEAD = 7;

    private final SocketChannel socket;
    private final ByteBuffer out;
    private final ByteBuffer in;

    interface Reader {
        /** @param payload the offset of the frame's payload in the buffer */
        void frame(int type, ByteBuffer buffer, int payload);
    }

    public LeanAmqpClient(Endpoints at) throws IOException {
        this(at, 256 << 10);
    }

    public LeanAmqpClient(Endpoints at, int bufferBytes) throws IOException {
        this(at, "/", bufferBytes);
    }

    public LeanAmqpClient(Endpoints at, String vhost, int bufferBytes) throws IOException {
        socket = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), at.amqpPort()));
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        out = ByteBuffer.allocateDirect(bufferBytes);
        in = ByteBuffer.allocateDirect(bufferBytes);
        out.put(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1});
        await(0x0A_000A);
        method(0, 0x0A_000B, Map.of(), "PLAIN", 12, "\0guest\0guest".getBytes(UTF_8), "en_US");
        await(0x0A_001E);
        method(0, 0x0A_001F, (short) 1, 131_072, (short) 0);
        method(0, 0x0A_0028, vhost, "", (byte) 0);
        await(0x0A_0029);
        call(0x14_000A, "");
    }

    /** Declares a durable queue without waiting for an answer. {@link #sync} waits. */
    public void declareQueue(String name, Map<String, ?> arguments) throws IOException {
        method(1, 0x32_000A, (short) 0, name, (byte) 0b10010, arguments);
    }

    public void declareExclusiveQueue(String name) throws IOException {
        method(1, 0x32_000A, (short) 0, name, (byte) 0b10100, Map.of());
    }

    public void declareExchange(String name, String type, Map<String, ?> arguments) throws IOException {
        call(0x28_000A, (short) 0, name, type, (byte) 0b10, arguments);
    }

    public void bind(String queue, String exchange, String key) throws IOException {
        method(1, 0x32_0014, (short) 0, queue, exchange, key, (byte) 1, Map.of());
    }

    /** Waits until the broker has handled everything sent so far. Returns the number of the queue's ready messages. */
    public long sync(String queue) throws IOException {
        return call(0x32_000A, (short) 0, queue, (byte) 1, Map.of()).getInt(Integer.BYTES + 1 + queue.length());
    }

    /** Takes one message with no acknowledgement. The queue must not be empty. */
    public void get(String queue) throws IOException {
        call(0x3C_0046, (short) 0, queue, (byte) 1);
    }

    /** @param prefetch 0 to acknowledge nothing */
    public void consume(String queue, int prefetch) throws IOException {
        consume(queue, prefetch, Map.of());
    }

    void consume(String queue, int prefetch, Map<String, ?> arguments) throws IOException {
        call(0x3C_000A, 0, (short) prefetch, (byte) 0);
        method(1, 0x3C_0014, (short) 0, queue, TAG, (byte) (prefetch == 0 ? 0b1010 : 0b1000), arguments);
        flush();
    }

    public void cancel() throws IOException {
        call(0x3C_001E, TAG, (byte) 0);
    }

    /** Reads and acknowledges until {@code count} more messages have been delivered. */
    public void take(long count) throws IOException {
        DeliveryCounter deliveries = new DeliveryCounter();
        for (long left = count; left > 0; left -= deliveries.count) {
            deliveries.readFrom(this, true);
        }
    }

    /** Encodes a message's frames, for {@link #write}. */
    public static byte[] message(String exchange, String key, boolean persistent, Map<String, ?> headers, String body) {
        ByteBuffer frames = ByteBuffer.allocate(512 + body.length());
        AmqpFrames.frame(frames, METHOD, 1, 0x3C_0028, (short) 0, exchange, key, (byte) 0);
        Object table = headers.isEmpty() ? new byte[0] : headers;
        AmqpFrames.frame(
                frames,
                2,
                1,
                0x3C_0000,
                (long) body.length(),
                (short) (headers.isEmpty() ? 0x1000 : 0x3000),
                table,
                (byte) (persistent ? 2 : 1));
        AmqpFrames.frame(frames, BODY, 1, (Object) body.getBytes(UTF_8));
        return Arrays.copyOf(frames.array(), frames.position());
    }

    public void write(byte[] frames) throws IOException {
        if (out.remaining() < frames.length) {
            flush();
        }
        out.put(frames);
    }

    public void flush() throws IOException {
        for (out.flip(); out.hasRemaining(); ) {
            socket.write(out);
        }
        out.clear();
    }

    void selectConfirms() throws IOException {
        call(0x55_000A, (byte) 0);
    }

    void acknowledge(long upTo) throws IOException {
        method(1, CONFIRM, upTo, (byte) 1);
        flush();
    }

    /** Blocks on the socket, and passes each complete frame to the reader. */
    void read(Reader reader) throws IOException {
        if (socket.read(in) < 0) {
            throw new EOFException();
        }
        in.flip();
        for (int at = 0, size;
                in.remaining() > FRAME_HEAD && in.remaining() > FRAME_HEAD + (size = in.getInt(at + 3));
                at = in.position()) {
            int first = in.get(at) == METHOD ? in.getInt(at + FRAME_HEAD) : 0;
            if (first == CHANNEL_CLOSE || first == CONNECTION_CLOSE) {
                throw new IOException(
                        "the broker has closed: " + UTF_8.decode(in.slice(at + FRAME_HEAD + 7, size - 11)));
            }
            reader.frame(in.get(at), in, at + FRAME_HEAD);
            in.position(at + FRAME_HEAD + size + 1);
        }
        in.compact();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private ByteBuffer call(int method, Object... fields) throws IOException {
        method(1, method, fields);
        return await(method + 1);
    }

    private ByteBuffer await(int method) throws IOException {
        flush();
        ByteBuffer answer = ByteBuffer.allocate(2048);
        while (answer.position() == 0) {
            read((type, buffer, payload) -> {
                if (type == METHOD && buffer.getInt(payload) == method) {
                    answer.put(buffer.slice(payload, buffer.getInt(payload - Integer.BYTES)));
                }
            });
        }
        return answer;
    }

    private void method(int channel, int method, Object... fields) throws IOException {
        if (out.remaining() < 1024) {
            flush();
        }
        AmqpFrames.method(out, channel, method, fields);
    }
}
