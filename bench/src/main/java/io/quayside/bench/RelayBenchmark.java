package io.quayside.bench;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Measures a program that only moves the bytes, as a floor under any broker's cost. One thread reads a producer's socket once a
 * millisecond, appends and syncs what it finds, answers the producer, and writes the bytes to a consumer's socket.
 */
final class RelayBenchmark {
    private static final int MESSAGE_BYTES = 1100;
    private static final int ANSWER_BYTES = 21;
    private static final long FILE_BYTES = 64 << 20;
    private static final long TURN_NANOS = 1_000_000;

    private RelayBenchmark() {}

    private interface SocketJob {
        void run() throws IOException;
    }

    static void report(Measurement measurement) throws IOException {
        MarkdownTable table = new MarkdownTable("Bytes alone: 1 KB, synced", "Messages a second", "CPU for each, µs");
        for (int perSecond : List.of(35_000, 110_000)) {
            measure(table, perSecond, measurement.seconds() * measurement.repeats());
        }
    }

    private static void measure(MarkdownTable table, int perSecond, int seconds) throws IOException {
        try (ServerSocketChannel listener =
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                SocketChannel producer = SocketChannel.open(listener.getLocalAddress())
                        .setOption(StandardSocketOptions.TCP_NODELAY, true);
                SocketChannel fromProducer = listener.accept();
                SocketChannel consumer = SocketChannel.open(listener.getLocalAddress());
                SocketChannel toConsumer = listener.accept();
                FileChannel file = FileChannel.open(
                        Files.createTempFile(Path.of("target"), "relay", ""),
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE)) {
            untilClosed(() -> produce(producer, perSecond));
            untilClosed(() -> discard(producer));
            untilClosed(() -> discard(consumer));
            relay(fromProducer, file, toConsumer, seconds);
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            long before = threads.getCurrentThreadCpuTime();
            double messages = (double) relay(fromProducer, file, toConsumer, seconds) / MESSAGE_BYTES;
            table.row(
                    "A write for each message",
                    messages / seconds,
                    (threads.getCurrentThreadCpuTime() - before) / 1e3 / messages);
        }
    }

    /** Returns the number of bytes. Like the journal, it writes over its old file. */
    private static long relay(SocketChannel in, FileChannel file, SocketChannel out, int seconds) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
        long bytes = 0;
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds); System.nanoTime() - end < 0; ) {
            long began = System.nanoTime();
            bytes += in.read(buffer.clear());
            file.position(file.position() % FILE_BYTES).write(buffer.flip());
            file.force(false);
            out.write(buffer.rewind());
            in.write(buffer.clear().limit(ANSWER_BYTES));
            LockSupport.parkNanos(began + TURN_NANOS - System.nanoTime());
        }
        return bytes;
    }

    private static void produce(SocketChannel socket, int perSecond) throws IOException {
        ByteBuffer message = ByteBuffer.allocateDirect(MESSAGE_BYTES);
        for (long began = System.nanoTime(), sent = 0; ; sent++) {
            LockSupport.parkNanos(began + sent * 1_000_000_000 / perSecond - System.nanoTime());
            socket.write(message.clear());
        }
    }

    private static void discard(SocketChannel socket) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
        while (socket.read(buffer.clear()) >= 0) {}
    }

    private static void untilClosed(SocketJob job) {
        Thread thread = new Thread(() -> {
            try {
                job.run();
            } catch (IOException closed) {
                // Closing the sockets is what ends the measurement.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
