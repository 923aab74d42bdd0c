package io.quayside.core;

import io.quayside.core.request.Refusal;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;

/** How many vhosts one process may hold. Each takes memory even when it is empty, which no alarm could win back. */
public record VhostLimit(long most) {
    /** The heap that a cluster's node needs for each group that it is a member of: what was measured, rounded up. */
    public static final long REPLICA_BYTES = 192 << 10;

    /** Several times what an empty vhost takes, so that most of the heap is left for messages and connections. */
    private static final long HEAP_PER_VHOST = 256 << 10;

    /** A replica also has half a MiB outside the heap, and the JVM allows only as much there as the heap's size. */
    private static final long HEAP_PER_REPLICA = 1 << 20;

    public static VhostLimit ofServer(long heapBytes) {
        return new VhostLimit(heapBytes / HEAP_PER_VHOST);
    }

    public static VhostLimit ofNode(long heapBytes) {
        return new VhostLimit(heapBytes / HEAP_PER_REPLICA);
    }

    /**
     * Vhosts that exist are never refused, even if the heap has been made smaller since.
     *
     * @param holder "this server", or the node
     * @throws Refusal if {@code after} adds a vhost and has too many
     */
    public void check(String holder, Collection<String> before, Collection<String> after) {
        if (after.size() <= most) {
            return;
        }
        TreeSet<String> added = new TreeSet<>(after);
        added.removeAll(Set.copyOf(before));
        if (!added.isEmpty()) {
            throw new Refusal(
                    Refusal.Reason.INVALID,
                    "vhost '" + added.last() + "' cannot be made: " + holder + " would hold " + after.size()
                            + " vhosts, and has memory for " + most + ". Delete a vhost, or raise -Xmx");
        }
    }
}
