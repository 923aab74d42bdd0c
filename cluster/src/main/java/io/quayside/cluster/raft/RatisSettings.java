package io.quayside.cluster.raft;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** The configuration of this node's Ratis server. */
final class RatisSettings {
    /**
     * The most that one call carries. Each group holds a buffer of this size outside the heap, so it fits just one
     * chunk.
     */
    static final SizeInBytes BUFFER = SizeInBytes.valueOf(LogChunk.MAX_BYTES + 4096L);

    private RatisSettings() {}

    static RaftProperties create(Path root) {
        RaftProperties all = new RaftProperties();
        RaftConfigKeys.Rpc.setType(all, new RatisTransport());
        RaftServerConfigKeys.setStorageDir(all, List.of(root.toFile()));
        RaftServerConfigKeys.Rpc.setTimeoutMin(all, millis(ElectionTimeouts.MIN_MILLIS));
        RaftServerConfigKeys.Rpc.setTimeoutMax(all, millis(ElectionTimeouts.longestFor(ElectionTimeouts.MIN_MILLIS)));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(all, millis(ElectionTimeouts.MIN_MILLIS / 5));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(all, millis(ElectionTimeouts.MIN_MILLIS / 2));
        // These threads open the groups. By default each group has one, and all read their logs at once.
        RaftServerConfigKeys.ThreadPool.setProxyCached(all, false);
        RaftServerConfigKeys.ThreadPool.setProxySize(all, 2);
        // A pause of the JVM must neither depose the leaders nor close the server.
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(all, millis(Integer.MAX_VALUE));
        RaftServerConfigKeys.setCloseThreshold(all, Integer.MAX_VALUE);
        RaftServerConfigKeys.LeaderElection.setMemberMajorityAdd(all, true);
        // No request is ever sent twice, and the writer bounds what is in flight.
        RaftServerConfigKeys.RetryCache.setExpiryTime(all, millis(1000));
        RaftServerConfigKeys.Write.setByteLimit(all, SizeInBytes.valueOf("1GB"));

        // Each group holds a buffer, and its latest segments, in memory.
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(all, BUFFER);
        RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(all, BUFFER);
        RaftServerConfigKeys.Log.setWriteBufferSize(all, SizeInBytes.valueOf(BUFFER.getSize() + 8));
        RaftServerConfigKeys.Log.setSegmentSizeMax(all, SizeInBytes.valueOf("4MB"));
        RaftServerConfigKeys.Log.setPreallocatedSize(all, SizeInBytes.valueOf("1MB"));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(all, 1);
        RaftServerConfigKeys.Log.setQueueByteLimit(all, SizeInBytes.valueOf("8MB"));
        // Otherwise a follower would begin no append until the one before it was synced. AppendQueue keeps the order.
        RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(all, false);
        // Otherwise each commit would add an entry of its own.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(all, false);

        // See RatisStateMachine.takeSnapshot.
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(all, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(all, 1);
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(all, true);
        RaftServerConfigKeys.Log.setPurgeGap(all, 1);
        return all;
    }

    /**
     * This setting has two meanings. The server reads it first, as the JVM pause after which every leader steps down.
     * On a busy node, a short value would begin hundreds of elections. Each group reads it later, as how long a leader
     * that lost its majority waits before it stands again. So the short value is set only after the server is built.
     */
    static void setPauseAfterSteppingDown(RaftProperties all) {
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(all, millis(2 * ElectionTimeouts.MIN_MILLIS));
    }

    private static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }
}
