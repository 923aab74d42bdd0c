package io.quayside.admin.api.node;

import io.quayside.core.api.LocalVhost;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Adds up the counts of this node's vhosts, so that a total never falls when a vhost is deleted or moves to another node.
 * Prometheus would take a fall for a restart, and show a burst of traffic. Thread-safe.
 */
public final class RunningTotals<K> {
    private final Map<LocalVhost, Map<K, Long>> lastSeen = new WeakHashMap<>();
    private final Map<K, Long> totals = new HashMap<>();

    /** @param count what the vhost has counted since its writer started */
    public synchronized void note(LocalVhost vhost, K key, long count) {
        Map<K, Long> seen = lastSeen.computeIfAbsent(vhost, first -> new HashMap<>());
        long added = count - seen.getOrDefault(key, 0L);
        if (added > 0) {
            seen.put(key, count);
            totals.merge(key, added, Long::sum);
        }
    }

    public synchronized long total(K key) {
        return totals.getOrDefault(key, 0L);
    }
}
