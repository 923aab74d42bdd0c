package io.quayside.core.session;

import io.quayside.core.memory.MemoryAccount;

/** Limits the bytes in flight between one connection and the writer, in one direction. Not thread-safe. */
public final class FlowWindow {
    private static final long WIDE_BYTES = 1 << 20;

    /** On a cluster, requests and deliveries stay in flight for a round trip between nodes. This is 200 MB/s at 20 ms. */
    private static final long REPLICATED_WIDE_BYTES = 4 << 20;

    public static final long NARROW_BYTES = 16 << 10;

    private final MemoryAccount allClients;
    private final long wideBytes;
    private long bytes;
    private long chargedBytes;

    public FlowWindow(MemoryAccount allClients, boolean isReplicated) {
        this.wideBytes = isReplicated ? REPLICATED_WIDE_BYTES : WIDE_BYTES;
        this.allClients = allClients;
    }

    /**
     * The balance at which an account's windows become narrow. The rest of its allowance is kept for large messages.
     */
    public static long narrowingBytes(MemoryAccount account) {
        return account.allowance() / 8 * 3;
    }

    /** The account is shared between threads, so a growing window is charged an eighth ahead, and not for each message. */
    public void add(long more) {
        bytes += more;
        if (more <= 0 || bytes > chargedBytes) {
            long charge = more > 0 ? bytes + bytes / 8 : bytes;
            allClients.add(charge - chargedBytes);
            chargedBytes = charge;
        }
    }

    public void clear() {
        add(-bytes);
    }

    /**
     * The window narrows while the vhost's connections together hold much memory, and past their allowance it takes one
     * batch at a time. An empty window is never full, so no client can stop another.
     */
    public boolean isFull() {
        return bytes >= wideBytes
                || (bytes >= NARROW_BYTES && allClients.bytes() >= narrowingBytes(allClients))
                || (bytes > 0 && allClients.isOverAllowance());
    }
}
