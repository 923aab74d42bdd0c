package io.quayside.bench.brokers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Forwards connections to a port on loopback, and delays the bytes in each direction as a long wire would. */
final class DelayingRelay implements AutoCloseable {
    private static final int READ_BYTES = 256 << 10;

    /** Bounds the memory of one direction, and is far more than a wire of a few milliseconds holds. */
    private static final int MAX_READS_ON_THE_WIRE = 1024;

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile long oneWayNanos;

    /** @param bytes empty at the end of the stream */
    private record Read(ByteBuffer bytes, long dueNanos) {}

    private interface Job {
        void run() throws IOException, InterruptedException;
    }

    DelayingRelay(int serverPort) throws IOException {
        threads.execute(() -> {
            while (!listener.isClosed()) {
                try {
                    connect(listener.accept(), serverPort);
                } catch (IOException serverIsDownOrRelayIsClosed) {
                    // The client's socket is closed, so it tries again.
                }
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    void setRoundTrip(Duration roundTrip) {
        oneWayNanos = roundTrip.toNanos() / 2;
    }

    private void connect(Socket client, int serverPort) throws IOException {
        Socket server;
        try {
            server = new Socket(listener.getInetAddress(), serverPort);
        } catch (IOException e) {
            client.close();
            throw e;
        }
        carry(client, server);
        carry(server, client);
    }

    private void carry(Socket from, Socket to) throws IOException {
        sockets.add(to);
        to.setTcpNoDelay(true);
        BlockingQueue<Read> wire = new LinkedBlockingQueue<>(MAX_READS_ON_THE_WIRE);
        start(() -> read(from, wire));
        start(() -> write(wire, to));
    }

    private void read(Socket from, BlockingQueue<Read> wire) throws IOException, InterruptedException {
        byte[] buffer = new byte[READ_BYTES];
        try {
            for (int count = from.getInputStream().read(buffer);
                    count > 0;
                    count = from.getInputStream().read(buffer)) {
                wire.put(new Read(ByteBuffer.wrap(Arrays.copyOf(buffer, count)), System.nanoTime() + oneWayNanos));
            }
        } finally {
            wire.put(new Read(ByteBuffer.allocate(0), System.nanoTime()));
        }
    }

    private void write(BlockingQueue<Read> wire, Socket to) throws IOException, InterruptedException {
        try (to) {
            for (Read read = wire.take(); read.bytes().hasRemaining(); read = wire.take()) {
                while (read.dueNanos() - System.nanoTime() > 0) {
                    LockSupport.parkNanos(read.dueNanos() - System.nanoTime());
                }
                to.getOutputStream().write(read.bytes().array(), 0, read.bytes().remaining());
            }
        } finally {
            sockets.remove(to);
        }
    }

    private void start(Job job) {
        threads.execute(() -> {
            try {
                job.run();
            } catch (IOException | InterruptedException connectionHasEnded) {
                // The end of either direction closes a socket, which ends the other direction too.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }
}
