package io.quayside.cluster.metadata;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Chooses when a vhost's leadership should move from a busy node to a quieter node. A move disconnects the vhost's
 * clients, so it must relieve the node clearly, and must have looked that good for a while. Not thread-safe.
 */
public final class LeaderLoadBalancer {
    /** In units of work a second. Some 2,500 small messages a second, which is little for any node. */
    static final long MIN_BUSY_LOAD = 5000;

    static final int SAMPLES_BEFORE_MOVE = 6;
    static final int SAMPLES_OF_REST = 180;

    /** The quieter node may carry at most this share of the busy node's load. */
    private static final double MAX_SHARE_OF_SUCCESSOR = 0.6;

    /** A move must lower the busier of the two nodes by this share of the busy node's load. */
    private static final double MIN_RELIEF = 0.02;

    /** And by this share of the load that it moves. Otherwise it would mostly make the other node the busy one. */
    private static final double MIN_GAIN_PER_LOAD_MOVED = 0.5;

    /** The moves that were worthwhile in the last sample, with the number of samples in a row in which they were. */
    private Map<Move, Integer> streaks = Map.of();

    private final Map<UUID, Long> movedInSample = new HashMap<>();
    private long samples;

    public record Move(UUID group, String from, String to) {}

    /** @param successors the other nodes that could lead the vhost now */
    public record VhostLoad(GroupPlacement placement, long load, Set<String> successors) {}

    /** Takes the next sample of every vhost's load on its planned leader. An empty sample makes all moves wait anew. */
    public Optional<Move> observe(List<VhostLoad> vhosts) {
        samples++;
        movedInSample.values().removeIf(moved -> samples - moved >= SAMPLES_OF_REST);
        Map<Move, Long> gains = worthwhileMoves(vhosts);
        Map<Move, Integer> longer = new HashMap<>();
        gains.keySet().forEach(move -> longer.put(move, streaks.getOrDefault(move, 0) + 1));
        Optional<Move> chosen = gains.entrySet().stream()
                .filter(move -> longer.getOrDefault(move.getKey(), 0) >= SAMPLES_BEFORE_MOVE)
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
        chosen.ifPresent(move -> movedInSample.put(move.group(), samples));
        // A move changes the loads that every other move was judged by.
        streaks = chosen.isPresent() ? Map.of() : longer;
        return chosen;
    }

    /** Each move comes with the load by which it lowers the busier of its two nodes. */
    private Map<Move, Long> worthwhileMoves(List<VhostLoad> vhosts) {
        Map<String, Long> nodeLoads = new HashMap<>();
        vhosts.forEach(vhost -> nodeLoads.merge(vhost.placement().leader(), vhost.load(), Long::sum));
        Map<Move, Long> gains = new LinkedHashMap<>();
        for (VhostLoad vhost : vhosts) {
            GroupPlacement placement = vhost.placement();
            long before = nodeLoads.getOrDefault(placement.leader(), 0L);
            if (before < MIN_BUSY_LOAD || placement.isPinned() || movedInSample.containsKey(placement.group())) {
                continue;
            }
            for (String successor : vhost.successors()) {
                long other = nodeLoads.getOrDefault(successor, 0L);
                long after = Math.max(before - vhost.load(), other + vhost.load());
                if (other <= before * MAX_SHARE_OF_SUCCESSOR
                        && before - after >= vhost.load() * MIN_GAIN_PER_LOAD_MOVED
                        && before - after >= before * MIN_RELIEF) {
                    gains.put(new Move(placement.group(), placement.leader(), successor), before - after);
                }
            }
        }
        return gains;
    }
}
