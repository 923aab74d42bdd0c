package io.quayside.core.vhost;

/** Bounds the bytes in flight between one client and the writer, in one direction. For one thread. */
final class Window {
    private static final long WIDE_BYTES = 1 << 20;
    static final long NARROW_BYTES = 16 << 10;

    private final Traffic.Pool allClients;
    private long bytes;

    Window(Traffic.Pool allClients) {
        this.allClients = allClients;
    }

    void add(long more) {
        bytes += more;
        allClients.bytes().addAndGet(more);
    }

    void clear() {
        add(-bytes);
    }

    /** The window narrows while all clients together are over budget, but never shuts: no client can stop another. */
    boolean isFull() {
        return bytes >= WIDE_BYTES
                || (bytes >= NARROW_BYTES && allClients.bytes().get() >= allClients.narrowsAt());
    }

    /** Whether clients that are slow hold all that large messages may take. */
    boolean isPoolFull() {
        return allClients.bytes().get() >= allClients.limit();
    }
}
