package io.quayside.cluster.raft;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppenderBase;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.util.Timestamp;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a leader's log to one follower, on a thread that Ratis starts. Ratis's default appender waits for each reply,
 * which allows one request for each round trip; its pipelining appender needs gRPC. Ratis still builds the requests,
 * and decides from the replies what is committed.
 */
final class PipelinedAppender extends LogAppenderBase {
    private static final Logger LOG = LoggerFactory.getLogger(PipelinedAppender.class);

    private final RatisGroup group;
    private final AppendSender sender;
    private final String node;

    /** Unlike Ratis's own signal, a permit is not lost if it comes just before the wait. */
    private final Semaphore wakeUps = new Semaphore(0);

    private final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean heartbeatTriggered = new AtomicBoolean();

    /** The requests with entries that are unanswered, oldest first. A rewind empties it, and so disowns their replies. */
    private final Map<Long, Sent> unanswered = new LinkedHashMap<>();

    /** Whether the follower has accepted entries since the last rewind. Until then it is sent one request at a time. */
    private boolean isInStep;

    private long lastCheckSent;

    /** @param check the latest leadership check that began before the request was made */
    private record Sent(AppendEntriesRequestProto request, long check, Timestamp at) {
        long callId() {
            return request.getServerRequest().getCallId();
        }

        long firstIndex() {
            return request.getEntriesCount() == 0
                    ? RaftLog.INVALID_LOG_INDEX
                    : request.getEntries(0).getIndex();
        }
    }

    private record Outcome(
            Sent sent,
            @Nullable AppendEntriesReplyProto reply,
            @Nullable Throwable failure) {}

    PipelinedAppender(
            RaftServer.Division division,
            LeaderState leader,
            FollowerInfo follower,
            RatisGroup group,
            AppendSender sender) {
        super(division, leader, follower);
        this.group = group;
        this.sender = sender;
        this.node = follower.getId().toString();
    }

    @Override
    public void run() throws InterruptedException, IOException {
        try {
            sendUntilStopped();
        } finally {
            // The group keeps a stopped appender until the next replaces it, which must not keep entries in memory.
            unanswered.clear();
            outcomes.clear();
        }
    }

    private void sendUntilStopped() throws InterruptedException, IOException {
        while (isRunning()) {
            for (Outcome outcome = outcomes.poll(); outcome != null; outcome = outcomes.poll()) {
                handle(outcome);
            }
            if (!sendSnapshot() && !sendEntries() && !sendHeartbeat()) {
                wakeUps.tryAcquire(getHeartbeatWaitTimeMs(), TimeUnit.MILLISECONDS);
                wakeUps.drainPermits();
            }
        }
    }

    private boolean sendSnapshot() throws InterruptedIOException {
        SnapshotInfo snapshot = unanswered.isEmpty() && !group.isPaused(node) ? shouldInstallSnapshot() : null;
        if (snapshot != null) {
            SnapshotSender.send(this, snapshot);
        }
        return snapshot != null;
    }

    private boolean sendEntries() throws IOException {
        if (!hasAppendEntries()
                || group.isPaused(node)
                || !(unanswered.isEmpty() || (isInStep && sender.hasRoomFor(node)))) {
            return false;
        }
        long check = group.leadershipChecks.latest();
        AppendEntriesRequestProto request = newAppendEntriesRequest(CallId.getAndIncrement(), false);
        if (request == null) {
            return false;
        }
        Sent sent = new Sent(request, check, Timestamp.currentTime());
        if (request.getEntriesCount() > 0) {
            unanswered.put(sent.callId(), sent);
            getFollower().increaseNextIndex(sent.firstIndex() + request.getEntriesCount());
        }
        send(sent, false);
        return true;
    }

    private boolean sendHeartbeat() throws IOException {
        long check = group.leadershipChecks.latest();
        boolean isAwaited = check > lastCheckSent;
        if (!heartbeatTriggered.getAndSet(false) && !isAwaited && getHeartbeatWaitTimeMs() > 0) {
            return false;
        }
        send(
                new Sent(newAppendEntriesRequest(CallId.getAndIncrement(), true), check, Timestamp.currentTime()),
                !isAwaited && unanswered.isEmpty());
        return true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to this appender's thread.
    private void send(Sent sent, boolean mayBeBatched) {
        lastCheckSent = sent.check();
        getFollower().updateLastRpcSendTime(sent.request().getEntriesCount() == 0);
        sender.send(sent.request(), mayBeBatched).whenComplete((reply, failure) -> {
            if (isRunning()) {
                outcomes.add(new Outcome(sent, reply, failure));
                wake();
            }
        });
    }

    private void handle(Outcome outcome) throws InterruptedException, IOException {
        Sent sent = outcome.sent();
        AppendEntriesReplyProto reply = outcome.reply();
        if (reply == null) {
            LOG.debug("{} has had no reply: {}", this, String.valueOf(outcome.failure()));
            retryLater(sent);
            return;
        }
        getFollower().updateLastRpcResponseTime();
        getFollower().updateLastRespondedAppendEntriesSendTime(sent.at());
        getLeaderState().onFollowerCommitIndex(getFollower(), reply.getFollowerCommit());
        switch (reply.getResult()) {
            case SUCCESS -> accepted(sent, reply);
            case INCONSISTENCY -> rejected(sent, reply);
            case NOT_LEADER -> {
                onFollowerTerm(reply.getTerm());
                // Ratis does not step down for a member that has no vote yet.
                retryLater(sent);
            }
            default -> throw new IOException("node " + node + " has replied " + reply.getResult());
        }
        getLeaderState().onAppendEntriesReply(this, reply);
    }

    private void accepted(Sent sent, AppendEntriesReplyProto reply) {
        OptionalLong match = HeartbeatMatch.indexShownBy(sent.request(), reply);
        if (unanswered.remove(sent.callId()) != null) {
            isInStep = true;
            match = OptionalLong.of(reply.getMatchIndex());
        }
        if (match.isPresent()
                && match.getAsLong() < getFollower().getNextIndex()
                && getFollower().updateMatchIndex(match.getAsLong())) {
            getLeaderState().onFollowerSuccessAppendEntries(getFollower());
        }
        group.leadershipChecks.acknowledge(node, sent.request().getLeaderTerm(), sent.check());
    }

    /** The follower accepts this leader, but its log does not go on from where the request began. */
    private void rejected(Sent sent, AppendEntriesReplyProto reply) {
        // While entries are on their way, their own replies will tell more than a heartbeat's.
        if (sent.request().getEntriesCount() == 0 ? unanswered.isEmpty() : unanswered.containsKey(sent.callId())) {
            rewindTo(getNextIndexForInconsistency(sent.firstIndex(), reply.getNextIndex()));
        }
        group.leadershipChecks.acknowledge(node, sent.request().getLeaderTerm(), sent.check());
    }

    private void retryLater(Sent failed) throws InterruptedException {
        if (unanswered.containsKey(failed.callId())) {
            long oldest = unanswered.values().iterator().next().firstIndex();
            rewindTo(Math.max(oldest, getFollower().getMatchIndex() + 1));
            Thread.sleep(RatisSender.RETRY_DELAY_MILLIS);
        }
    }

    private void rewindTo(long nextIndex) {
        unanswered.clear();
        isInStep = false;
        getFollower().setNextIndex(nextIndex);
    }

    private void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    /** Ratis calls this for a new entry, and also several times for each commit, when there is nothing to send. */
    @Override
    public void notifyLogAppender() {
        if (getRaftLog().isOpened() && hasAppendEntries()) {
            wake();
        }
    }

    /** A leadership check has begun, and needs a request that is sent from now on. */
    void leadershipCheckBegan() {
        wake();
    }

    @Override
    public void triggerHeartbeat() {
        heartbeatTriggered.set(true);
        wake();
    }

    /** Counts from the last request, and not as Ratis does from the last reply, since no reply is waited for. */
    @Override
    public long getHeartbeatWaitTimeMs() {
        return getServer().properties().minRpcTimeoutMs() / 2
                - getFollower().getLastRpcSendTime().elapsedTimeMs();
    }

    @Override
    public long getCallId() {
        return CallId.get();
    }

    @Override
    public Comparator<Long> getCallIdComparator() {
        return CallId.getComparator();
    }
}
