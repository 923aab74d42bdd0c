package io.quayside.cluster.raft;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a snapshot to a follower that needs entries which the log no longer has, one part at a time. */
final class SnapshotSender {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotSender.class);

    private SnapshotSender() {}

    /** After a failure the follower still needs a snapshot, so its appender begins another transfer. */
    static void send(LogAppender appender, SnapshotInfo snapshot) throws InterruptedIOException {
        try {
            sendParts(appender, snapshot);
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // A newer snapshot may also have replaced the files.
            LOG.debug("{} could not send {}: {}", appender, snapshot, e.toString());
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RatisSender.RETRY_DELAY_MILLIS));
        }
    }

    private static void sendParts(LogAppender appender, SnapshotInfo snapshot) throws IOException {
        FollowerInfo follower = appender.getFollower();
        for (InstallSnapshotRequestProto part :
                appender.newInstallSnapshotRequests(UUID.randomUUID().toString(), snapshot)) {
            follower.updateLastRpcSendTime(false);
            InstallSnapshotReplyProto reply = appender.getServerRpc().installSnapshot(part);
            follower.updateLastRpcResponseTime();
            if (!reply.getServerReply().getSuccess()) {
                switch (reply.getResult()) {
                    case NOT_LEADER -> appender.onFollowerTerm(reply.getTerm());
                    case SNAPSHOT_UNAVAILABLE, SNAPSHOT_EXPIRED -> follower.setAttemptedToInstallSnapshot();
                    default -> LOG.debug("{} had a snapshot refused: {}", appender, reply.getResult());
                }
                return;
            }
        }
        follower.setSnapshotIndex(snapshot.getIndex());
        follower.setAttemptedToInstallSnapshot();
    }
}
