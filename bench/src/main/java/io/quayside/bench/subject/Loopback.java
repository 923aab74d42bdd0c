package io.quayside.bench.subject;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

public final class Loopback {
    /** Below those that the system hands out, so that no other socket takes one while its server is down. */
    private static final int FIRST = 16_000;

    private static final int COUNT = 16_000;

    /** Each process has a stretch of its own. */
    private static final AtomicInteger NEXT =
            new AtomicInteger((int) (ProcessHandle.current().pid() % 31) * 500);

    private Loopback() {}

    /** For a server that cannot choose its own, or must come back on the same. */
    public static int[] freePorts(int count) {
        return IntStream.generate(() -> FIRST + NEXT.getAndIncrement() % COUNT)
                .limit(COUNT)
                .filter(Loopback::isFree)
                .limit(count)
                .toArray();
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
