package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.Encryption;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** This node's calls to Ratis about one group. */
final class RatisGroup implements ReplayLimiter.Replay {
    /** A shorter log is replayed at once. */
    private static final long LONG_REPLAY_BYTES = 128 << 10;

    /**
     * The id of the snapshot transfer that this node is receiving. Also the lock that its parts are installed under.
     */
    final AtomicReference<String> snapshotTransfer = new AtomicReference<>("");

    final EntryEncryption entries;
    final IncomingConversion incoming;
    final AppendQueue appends = new AppendQueue();
    final LeadershipChecks leadershipChecks = new LeadershipChecks(this::currentTerm, this::isQuorumWithSelf);

    private final Supplier<RaftServer> server;
    private final RaftGroupId id;
    private final Consumer<RaftServer.Division> beforeOpening;
    private final ClientId client = ClientId.randomId();

    private volatile RaftServer.@Nullable Division opening;
    private volatile RaftServer.@Nullable Division division;

    /** The log's last index at the start, if that log is long and has not been applied yet. */
    private volatile long replayEnd = RaftLog.INVALID_LOG_INDEX;

    private volatile Set<String> pausedFollowers = Set.of();

    /** The sender that was last started for each follower. */
    private final Map<String, Sender> senders = new ConcurrentHashMap<>();

    private final AtomicBoolean senderRestarted = new AtomicBoolean();

    record Follower(String node, long silentMillis, long matchIndex) {}

    private record Sender(PipelinedAppender appender, long term) {}

    /** @param beforeOpening runs before Ratis opens the log, which caches its last segment */
    RatisGroup(
            Supplier<RaftServer> server,
            RaftGroupId id,
            Encryption encryption,
            Consumer<RaftServer.Division> beforeOpening) {
        this.entries = new EntryEncryption(id.getUuid(), encryption);
        this.incoming = new IncomingConversion(id.getUuid(), encryption);
        this.beforeOpening = beforeOpening;
        this.server = server;
        this.id = id;
    }

    String self() {
        return server.get().getId().toString();
    }

    void aboutToOpenLog() throws IOException {
        RaftServer.Division found = server.get().getDivision(id);
        beforeOpening.accept(found);
        opening = found;
    }

    /** Unlike {@link #division}, it also finds a group that has started while others are still being opened. */
    Optional<RaftServer.Division> ifLogIsOpen() {
        try {
            // Ratis throws at each of these calls until it has opened the log.
            return Optional.ofNullable(opening)
                    .filter(found -> found.getInfo().getLastAppliedIndex() >= RaftLog.INVALID_LOG_INDEX
                            && found.getRaftLog().isOpened());
        } catch (IllegalStateException notYetOpened) {
            return Optional.empty();
        }
    }

    /** Call this once Ratis has started the group. */
    void started() throws IOException {
        RaftServer.Division started = server.get().getDivision(id);
        RatisInternals.setCommitSignal(started, new CommitSignal(started.getInfo()::isFollower));
        division = started;
    }

    /** Call this once Ratis has opened the group's log, and before it gets any call for the group. */
    void measureReplay(RaftServer.Division opened) {
        long applied = opened.getInfo().getLastAppliedIndex();
        long bytes = RatisInternals.segments((SegmentedRaftLog) opened.getRaftLog()).stream()
                .filter(segment -> segment.endIndex() > applied)
                .mapToLong(RatisInternals.Segment::fileBytes)
                .sum();
        if (bytes >= LONG_REPLAY_BYTES) {
            replayEnd = opened.getRaftLog().getNextIndex() - 1;
        }
    }

    @Override
    public boolean hasLongReplay() {
        RaftServer.Division present = division;
        if (replayEnd >= 0 && present != null) {
            // The end of the log may have been uncommitted, and replaced since.
            if (!present.getInfo().isAlive()
                    || appliedIndex()
                            >= Math.min(replayEnd, present.getRaftLog().getFlushIndex())) {
                replayEnd = RaftLog.INVALID_LOG_INDEX;
            }
        }
        return replayEnd >= 0;
    }

    @Override
    public long appliedIndex() {
        RaftServer.Division present = division;
        return present == null ? RaftLog.INVALID_LOG_INDEX : present.getInfo().getLastAppliedIndex();
    }

    /** Ratis has started a thread that sends the log to this follower. */
    void senderStarted(PipelinedAppender appender, long term) {
        Sender previous = senders.put(appender.getFollowerId().toString(), new Sender(appender, term));
        if (previous != null && previous.term() == term) {
            senderRestarted.set(true);
        }
    }

    /** Runs {@code onConfirmed} once a quorum has shown that this node led in {@code term} when this was called. */
    void checkLeadership(long term, Runnable onConfirmed) {
        leadershipChecks.begin(term, onConfirmed);
        senders.values().forEach(sender -> sender.appender().leadershipCheckBegan());
    }

    private long currentTerm() {
        RaftServer.Division present = opening;
        return present == null ? 0 : present.getInfo().getCurrentTerm();
    }

    private boolean isQuorumWithSelf(Set<String> followers) {
        Set<String> nodes = new HashSet<>(followers);
        nodes.add(self());
        return isQuorum(nodes);
    }

    /** True if, since the last call, a sender has been started twice in one term, as happens after a failure. */
    boolean takeSenderRestarted() {
        return senderRestarted.getAndSet(false);
    }

    /** These followers are sent no entries until the next call. */
    void pauseFollowers(Set<String> followers) {
        pausedFollowers = followers;
    }

    boolean isPaused(String follower) {
        return pausedFollowers.contains(follower);
    }

    /** True if these nodes could commit an entry by themselves. */
    boolean isQuorum(Set<String> nodes) {
        RaftServer.Division present = division;
        return present != null
                && Stream.of(
                                present.getRaftConf().getCurrentPeers(),
                                present.getRaftConf().getPreviousPeers())
                        .allMatch(voters -> voters.isEmpty()
                                || 2
                                                * voters.stream()
                                                        .filter(voter -> nodes.contains(
                                                                voter.getId().toString()))
                                                        .count()
                                        > voters.size());
    }

    /** True unless a follower is known to lack the entry. Only a leader knows what the followers have. */
    boolean followersHave(long index) {
        long[] matches = division()
                .map(present -> present.getInfo().getFollowerMatchIndices())
                .orElse(null);
        return matches == null || Arrays.stream(matches).allMatch(match -> match >= index);
    }

    /** Deletes the closed segments that end at or before {@code index}, which a snapshot must cover. */
    @SuppressWarnings("FutureReturnValueIgnored") // Ratis logs a failure, and the segments go with the next purge.
    void purge(long index) {
        division().ifPresent(present -> present.getRaftLog().purge(index));
    }

    Optional<RaftServer.Division> division() {
        return Optional.ofNullable(division);
    }

    /** The shortest election timeout. */
    long electionMillis() {
        return division()
                .map(present -> (long) present.properties().minRpcTimeoutMs())
                .orElse(ElectionTimeouts.MIN_MILLIS);
    }

    /** Empty unless this node leads. */
    List<Follower> followers() {
        RaftServer.Division present = division;
        if (present == null) {
            return List.of();
        }
        List<ServerRpcProto> contacts =
                present.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
        long[] matches = present.getInfo().getFollowerMatchIndices();
        // Both lists are in the order of the leader's senders, unless the senders have just changed.
        return matches == null || matches.length != contacts.size()
                ? List.of()
                : IntStream.range(0, matches.length)
                        .mapToObj(i -> new Follower(
                                contacts.get(i).getId().getId().toStringUtf8(),
                                contacts.get(i).getLastRpcElapsedTimeMs(),
                                matches[i]))
                        .toList();
    }

    /** Returns once the entry has its place in the log, or has been refused. */
    CompletableFuture<Void> append(ByteString entry) {
        return checked(() -> RatisInternals.submit(
                requireNonNull(division),
                RaftClientRequest.newBuilder()
                        .setClientId(client)
                        .setServerId(server.get().getId())
                        .setGroupId(id)
                        .setCallId(CallId.getAndIncrement())
                        .setMessage(Message.valueOf(entries.encrypt(entry)))
                        .setType(RaftClientRequest.writeRequestType())
                        .build()));
    }

    CompletableFuture<Void> setVoters(Collection<String> voters) {
        return checked(() -> server.get()
                .setConfigurationAsync(new SetConfigurationRequest(
                        client, server.get().getId(), id, CallId.getAndIncrement(), peers(voters))));
    }

    /** @param successor null to step down */
    CompletableFuture<Void> transferLeadership(@Nullable String successor, long millis) {
        return checked(() -> server.get()
                .transferLeadershipAsync(new TransferLeadershipRequest(
                        client,
                        server.get().getId(),
                        id,
                        CallId.getAndIncrement(),
                        successor == null ? null : RaftPeerId.valueOf(successor),
                        millis)));
    }

    CompletableFuture<Void> create(List<String> voters) {
        return checked(() -> server.get()
                .groupManagementAsync(GroupManagementRequest.newAdd(
                        client,
                        server.get().getId(),
                        CallId.getAndIncrement(),
                        RaftGroup.valueOf(id, peers(voters)),
                        false)));
    }

    /** Stops the group, and leaves its files. */
    CompletableFuture<Void> remove() {
        return checked(() -> server.get()
                .groupManagementAsync(GroupManagementRequest.newRemove(
                        client, server.get().getId(), CallId.getAndIncrement(), id, false, false)));
    }

    private static List<RaftPeer> peers(Collection<String> names) {
        return names.stream()
                .map(name -> RaftPeer.newBuilder().setId(name).build())
                .toList();
    }

    private interface Call {
        CompletableFuture<RaftClientReply> start() throws IOException;
    }

    /** Ratis fails in three ways: it throws, its future fails, or its reply says so. */
    private static CompletableFuture<Void> checked(Call call) {
        try {
            return call.start().thenAccept(reply -> {
                if (!reply.isSuccess()) {
                    throw new CompletionException(reply.getException());
                }
            });
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
