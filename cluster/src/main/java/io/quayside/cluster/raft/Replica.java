package io.quayside.cluster.raft;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.IoTask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's copy of one group. While Ratis makes this node the leader, the replicated state serves. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // Its tasks report their own failures.
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final long MAX_FOLLOWER_SILENCE_MILLIS = 10_000;
    private static final long HAND_OVER_ELECTIONS = 3;

    /** A follower this many entries behind catches up in a moment. */
    private static final long MAX_LAG_ENTRIES = 200;

    static final String WORK_DIRECTORY = "work";
    static final String DAMAGED = "this node's copy is damaged";

    private static final long NANOS_BETWEEN_LOG_CHECKS = TimeUnit.SECONDS.toNanos(10);

    private final RatisGroup group;
    private final Path groupDirectory;
    private final Host host;
    private final ReplicatedState state;
    private final RatisStateMachine stateMachine;
    private final SnapshotStore snapshots;

    /** Runs the tasks that start and stop leading, one at a time. */
    private final ExecutorService leadershipExecutor;

    private volatile @Nullable LeaderTerm leadership;
    private volatile boolean serving;
    private final AtomicBoolean closedForSpace = new AtomicBoolean();
    private final AtomicReference<@Nullable DamageException> damage = new AtomicReference<>();
    private long lastTermLed;

    // For the thread that calls reviewReplication.
    private long appliedAtLastReview;
    private long purgedAtSnapshot = -1;
    private long logCheckedAt = System.nanoTime() - NANOS_BETWEEN_LOG_CHECKS;

    /** What a replica needs from the rest of its node. */
    public interface Host {
        String name();

        /** For the group's log and files. */
        Encryption encryption();

        ReplicatedState createState(SnapshotStore snapshots, Path workDirectory, Consumer<Throwable> onFailure);

        /** With fewer voters than this, as during the group's bootstrap, a committed entry would not be on a quorum. */
        int minVoters();

        boolean isPlannedLeader();

        /** The nodes that are known to be short of disk space, which may include this one. */
        Set<String> nodesShortOfSpace();

        /** Whether a write that has just failed may have found no room. */
        boolean isDiskFull();

        /** This node has started or stopped serving the group. This method must not block. */
        void servingChanged();

        /**
         * True if the node goes on without this replica when it is damaged. Otherwise damage is a failure like any
         * other.
         */
        boolean toleratesDamage();

        void failed(Throwable cause);
    }

    /**
     * @param voters empty while the voters are being changed
     * @param votersSince the log index at which the voters were chosen
     * @param upToDateNodes the voters that answer and are up to date, if this node leads
     * @param isReplaying whether this node still has a long log to apply since its start
     */
    public record Status(
            long term,
            boolean isLeader,
            boolean isServing,
            List<String> voters,
            long votersSince,
            List<String> upToDateNodes,
            boolean isReplaying) {}

    Replica(RatisGroup group, Host host, Path groupDirectory, Optional<Path> seed) {
        this.group = group;
        this.groupDirectory = groupDirectory;
        this.host = host;
        this.snapshots = new SnapshotStore(groupDirectory.resolve(RaftStorageDirectory.STATE_MACHINE_DIR_NAME));
        this.state = host.createState(snapshots, groupDirectory.resolve(WORK_DIRECTORY), this::fail);
        this.stateMachine = new RatisStateMachine(this, group, state, snapshots, groupDirectory, seed);
        this.leadershipExecutor = new ThreadPoolExecutor(
                0,
                1,
                2,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new DefaultThreadFactory("lead", true),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    RatisStateMachine stateMachine() {
        return stateMachine;
    }

    public ReplicatedState state() {
        return state;
    }

    public Encryption encryption() {
        return host.encryption();
    }

    public boolean isAlive() {
        return group.division().filter(division -> division.getInfo().isAlive()).isPresent();
    }

    public Status status() {
        Optional<RaftServer.Division> division = group.division();
        if (division.isEmpty()) {
            return new Status(0, false, false, List.of(), 0, List.of(), false);
        }
        DivisionInfo info = division.get().getInfo();
        RaftConfiguration voters = division.get().getRaftConf();
        boolean isStable =
                voters.getPreviousPeers().isEmpty() && voters.getLogEntryIndex() <= info.getLastAppliedIndex();
        return new Status(
                info.getCurrentTerm(),
                info.isLeaderReady(),
                serving && leadership != null,
                isStable
                        ? voters.getCurrentPeers().stream()
                                .map(peer -> peer.getId().toString())
                                .sorted()
                                .toList()
                        : List.of(),
                voters.getLogEntryIndex(),
                info.isLeader() ? upToDateNodes(info) : List.of(),
                group.hasLongReplay());
    }

    private List<String> upToDateNodes(DivisionInfo info) {
        long minMatchIndex = info.getLastAppliedIndex() - MAX_LAG_ENTRIES;
        return Stream.concat(
                        Stream.of(group.self()),
                        group.followers().stream()
                                .filter(follower -> follower.silentMillis() < group.electionMillis()
                                        && follower.matchIndex() >= Math.max(0, minMatchIndex))
                                .map(RatisGroup.Follower::node))
                .sorted()
                .toList();
    }

    /**
     * True if a follower is catching up, and still needs the log from this index, or the snapshot that it is being
     * sent.
     */
    boolean isNeededByFollower(long index) {
        return group.followers().stream()
                        .anyMatch(follower -> !group.isPaused(follower.node())
                                && follower.silentMillis() < MAX_FOLLOWER_SILENCE_MILLIS
                                && follower.matchIndex() < index)
                && !host.nodesShortOfSpace().contains(group.self());
    }

    /** Starts serving if this node has become the leader, and deletes old snapshots. */
    public void reviewLeadership() {
        if (leadership == null
                && group.division()
                        .filter(division -> division.getInfo().isLeader())
                        .isPresent()) {
            leadershipExecutor.execute(() -> runOrFail(this::startLeading));
        }
        if (stateMachine.hasOldSnapshots()) {
            leadershipExecutor.execute(() -> runOrFail(stateMachine::dropOldSnapshots));
        }
    }

    /** Decides which followers are sent entries, and purges the log of an idle group. One thread calls it, often. */
    public void reviewReplication() {
        group.leadershipChecks.review();
        long applied = group.appliedIndex();
        Set<String> shortOfSpace = host.nodesShortOfSpace();
        List<RatisGroup.Follower> followers = shortOfSpace.isEmpty() ? List.of() : group.followers();
        Set<String> pausable = followers.stream()
                .map(RatisGroup.Follower::node)
                .filter(shortOfSpace::contains)
                .collect(Collectors.toSet());
        boolean quorumNeedsThem =
                !pausable.isEmpty() && !group.isQuorum(reachableNodesWithSpace(followers, shortOfSpace));
        group.pauseFollowers(quorumNeedsThem ? Set.of() : pausable);
        boolean isFullyReplicated = group.followersHave(applied);
        leadership().ifPresent(present -> present.observeFollowers(quorumNeedsThem, isFullyReplicated));

        // Ratis keeps an object in memory for each entry of the log.
        long snapshot = snapshots.latestIndex();
        if (snapshot > purgedAtSnapshot
                && applied == appliedAtLastReview
                && applied - snapshot < MAX_LAG_ENTRIES
                && isFullyReplicated) {
            purgedAtSnapshot = snapshot;
            group.purge(snapshot - 1);
        }
        appliedAtLastReview = applied;

        if (System.nanoTime() - logCheckedAt >= NANOS_BETWEEN_LOG_CHECKS && group.takeSenderRestarted()) {
            logCheckedAt = System.nanoTime();
            leadershipExecutor.execute(() -> runOrFail(this::checkLog));
        }
    }

    /**
     * Looks for damage in the log. If Ratis cannot read the entries that a follower lacks, it only restarts that
     * follower's sender, without end.
     */
    private void checkLog() throws IOException {
        Status before = status();
        try {
            RaftLogCheck.verifyClosedSegments(groupDirectory);
        } catch (DamageException found) {
            // A follower may truncate its log during the check, which looks like damage. A leader never does.
            if (before.isLeader() && status().term() == before.term()) {
                throw found;
            }
        }
    }

    /** The directory of the snapshot that this node would send to a new member. */
    public Optional<Path> latestSnapshot() {
        return snapshots.latest();
    }

    private Set<String> reachableNodesWithSpace(List<RatisGroup.Follower> followers, Set<String> shortOfSpace) {
        return Stream.concat(
                        Stream.of(group.self()),
                        followers.stream()
                                .filter(follower -> follower.silentMillis() < group.electionMillis())
                                .map(RatisGroup.Follower::node))
                .filter(node -> !shortOfSpace.contains(node))
                .collect(Collectors.toSet());
    }

    private void startLeading() throws IOException {
        Status now = status();
        if (!now.isLeader() || now.term() <= lastTermLed || now.voters().size() < host.minVoters()) {
            return;
        }
        LeaderTerm fresh =
                new LeaderTerm(now.term(), group::append, group::checkLeadership, () -> stepDown(now.term()));
        synchronized (stateMachine) {
            lastTermLed = now.term();
            leadership = fresh;
            // From here on, losing the election ends this leadership. An earlier loss is caught by checking again.
            Status still = status();
            if (!still.isLeader() || still.term() != now.term()) {
                endLeadership("this node has lost the lead");
                return;
            }
            state.startLeading(fresh);
        }
        serving = true;
        host.servingChanged();
        LOG.info("This node leads {}", host.name());
    }

    Optional<LeaderTerm> leadership() {
        return Optional.ofNullable(leadership);
    }

    boolean acceptIfNext(LogChunk chunk) {
        return damage().isEmpty()
                && group.division()
                        .filter(division -> division.getInfo().getCurrentTerm() == chunk.term())
                        .isPresent()
                && leadership().filter(present -> present.acceptIfNext(chunk)).isPresent();
    }

    private void stepDown(long term) {
        leadershipExecutor.execute(() -> {
            if (leadership().filter(present -> present.term() == term).isPresent()) {
                endLeadership("this node could not add to the log");
                group.transferLeadership(null, HAND_OVER_ELECTIONS * group.electionMillis());
            }
        });
    }

    /** Nothing more is confirmed from this moment. This method does not block. */
    public synchronized void endLeadership(String reason) {
        LeaderTerm ending = leadership;
        if (ending != null) {
            leadership = null;
            ending.end();
            state.halt();
            host.servingChanged();
            leadershipExecutor.execute(() -> runOrFail(() -> stopServing(reason)));
        }
    }

    private void stopServing(String reason) throws IOException {
        if (serving) {
            serving = false;
            LOG.info("This node no longer leads {}: {}", host.name(), reason);
        }
        state.stopLeading(reason);
    }

    /** Stops serving cleanly, and transfers leadership. If the transfer fails, there is an election. */
    public CompletableFuture<?> handOver(String successor) {
        String reason = "the lead goes to node " + successor;
        return CompletableFuture.runAsync(
                        () -> runOrFail(() -> {
                            stopServing(reason);
                            lastTermLed = status().term();
                            endLeadership(reason);
                        }),
                        leadershipExecutor)
                .thenCompose(
                        stopped -> group.transferLeadership(successor, HAND_OVER_ELECTIONS * group.electionMillis()))
                .exceptionallyComposeAsync(
                        failure -> group.transferLeadership(null, HAND_OVER_ELECTIONS * group.electionMillis())
                                .exceptionally(notLeader -> null),
                        leadershipExecutor);
    }

    public CompletableFuture<?> setVoters(Collection<String> voters) {
        return group.setVoters(voters);
    }

    /** Stops serving for good, and waits until the replicated state has stopped. */
    void retire(String reason) {
        CompletableFuture.runAsync(
                        () -> runOrFail(() -> {
                            lastTermLed = Long.MAX_VALUE;
                            stopServing(reason);
                            endLeadership(reason);
                        }),
                        leadershipExecutor)
                .join();
    }

    /** The first damage found in this replica. From then on, the replica proposes and applies nothing. */
    Optional<DamageException> damage() {
        return Optional.ofNullable(damage.get());
    }

    /**
     * Damage and a full disk close only this group. After a full disk the group is reopened later from its snapshot and
     * log, as after a crash.
     */
    void fail(Throwable cause) {
        // A write that found the disk full leaves half a record, which is not damage.
        Optional<DamageException> found =
                DamageException.findIn(cause).filter(any -> host.toleratesDamage() && !closedForSpace.get());
        if (found.isPresent() && damage.compareAndSet(null, found.get())) {
            closeLater(DAMAGED);
            host.servingChanged();
        } else if (damage().isPresent()) {
            LOG.debug("The damaged copy of {} has failed again", host.name(), cause);
        } else if (!closedForSpace.get() && !host.isDiskFull()) {
            host.failed(cause);
        } else if (closedForSpace.compareAndSet(false, true)) {
            LOG.error(
                    "The disk is full, so this node holds {} again only when space is freed: {}",
                    host.name(),
                    cause.toString());
            closeLater("this node's disk is full");
        }
    }

    /** Closes on another thread, because the caller may hold locks that closing needs. */
    private void closeLater(String reason) {
        leadershipExecutor.execute(() -> {
            lastTermLed = Long.MAX_VALUE;
            endLeadership(reason);
            leadershipExecutor.execute(() -> group.division().ifPresent(RaftServer.Division::close));
        });
    }

    private void runOrFail(IoTask task) {
        try {
            task.run();
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
        }
    }
}
