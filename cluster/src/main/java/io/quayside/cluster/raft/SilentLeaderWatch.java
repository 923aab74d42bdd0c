package io.quayside.cluster.raft;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.FollowerInfoProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;

/**
 * Makes a follower stand for election as soon as its leader has been silent for the election timeout. Ratis looks only
 * once in each timeout, so it can take twice as long to notice. The election is Ratis's own, and begins with a pre-vote,
 * which cannot depose a leader that the other follower still hears. For one thread.
 */
final class SilentLeaderWatch {
    static final long TICK_MILLIS = 100;

    /** Each election syncs on two nodes and recovers a vhost, so those of many groups are spread out. */
    private static final int MAX_ELECTIONS_PER_TICK = 4;

    /** After a pause of this JVM, the leader's heartbeats may be waiting to be read. */
    private static final long MAX_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    private static final int MAX_BUSY_TIMEOUTS = 10;

    private long tickedAt = System.nanoTime();

    void tick(Stream<RaftServer.Division> groups) {
        if (System.nanoTime() - tickedAt < MAX_TICK_NANOS) {
            groups.filter(SilentLeaderWatch::isOverdue)
                    .limit(MAX_ELECTIONS_PER_TICK)
                    .forEach(group -> RatisInternals.standForElectionIf(group, SilentLeaderWatch::isOverdue));
        }
        tickedAt = System.nanoTime();
    }

    private static boolean isOverdue(RaftServer.Division group) {
        RaftPeerId leader = group.getInfo().getLeaderId();
        if (leader == null || !group.getInfo().isFollower() || !group.getInfo().isAlive()) {
            return false;
        }
        FollowerInfoProto follower = group.getInfo().getRoleInfoProto().getFollowerInfo();
        long silentMillis = follower.getLeaderInfo().getLastRpcElapsedTimeMs();
        long timeoutMillis = group.properties().minRpcTimeoutMs();
        // A snapshot can make Ratis drop appends that it goes on counting as outstanding, and its own timer then never
        // ends.
        boolean isBusy = follower.getOutstandingOp() > 0 && silentMillis < MAX_BUSY_TIMEOUTS * timeoutMillis;
        if (silentMillis < timeoutMillis || isBusy) {
            return false;
        }
        List<String> successors = group.getRaftConf().getCurrentPeers().stream()
                .map(peer -> peer.getId().toString())
                .filter(node -> !node.equals(leader.toString()))
                .toList();
        return silentMillis
                >= patienceMillis(
                        timeoutMillis,
                        group.getMemberId().getGroupId().getUuid(),
                        successors,
                        group.getId().toString());
    }

    /**
     * The successors stand in turn, so that they do not split the vote. The order depends on the group, so that a lost
     * node's groups are shared out. Even the first waits longer than the timeout: the others must have given up
     * on the leader too, and a short pause of the leader should not cost its clients their connections.
     */
    static long patienceMillis(long timeoutMillis, UUID group, List<String> successors, String self) {
        int place = successors.stream().sorted().toList().indexOf(self);
        if (place < 0) {
            return Long.MAX_VALUE;
        }
        long turn = Math.floorMod(group.getLeastSignificantBits() + place, (long) successors.size());
        return timeoutMillis * 13 / 10 + turn * timeoutMillis / 4;
    }
}
