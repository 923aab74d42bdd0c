package io.quayside.bench.brokers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * The least that a server can do for PerfTest. In each turn, one thread reads every socket, syncs what was published, confirms it, and
 * copies it to every consumer. It has no logins, routes or queues, and it ignores acknowledgements.
 */
public final class BareAmqpServer {
    /** With longer turns, PerfTest fills its socket and stalls. */
    private static final long SYNCED_TURN_NANOS = 1_000_000;

    private static final long TURN_NANOS = 500_000;
    private static final long FILE_BYTES = 64 << 20;

    private BareAmqpServer() {}

    public static BrokerProcess start(boolean syncs) throws IOException {
        return new BareServerProcess(BareAmqpServer.class, syncs);
    }

    /** The arguments are the port, and whether to sync. */
    public static void main(String[] arguments) throws IOException {
        boolean syncs = Boolean.parseBoolean(arguments[1]);
        List<BareAmqpConnection> connections = new ArrayList<>();
        ByteBuffer published = ByteBuffer.allocateDirect(2 * BareAmqpConnection.BUFFER_BYTES);
        try (ServerSocketChannel listener = ServerSocketChannel.open()
                        .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0])));
                FileChannel file =
                        FileChannel.open(Path.of("journal"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            listener.configureBlocking(false);
            while (true) {
                long began = System.nanoTime();
                published.clear();
                connections.removeIf(connection -> !connection.read(published));
                if (!published.flip().hasRemaining()) {
                    SocketChannel accepted = listener.accept();
                    if (accepted != null) {
                        connections.add(new BareAmqpConnection(accepted));
                    }
                } else if (syncs) {
                    // Like the journal, it writes over its old file.
                    file.position(file.position() % FILE_BYTES).write(published.duplicate());
                    file.force(false);
                }
                for (BareAmqpConnection connection : connections) {
                    connection.write(published);
                }
                LockSupport.parkNanos(began + (syncs ? SYNCED_TURN_NANOS : TURN_NANOS) - System.nanoTime());
            }
        }
    }
}
