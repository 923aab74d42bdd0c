package io.quayside.cluster.raft;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's part in one group. While Ratis has it lead, it has the content serve. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // Its tasks report their own failures.
public final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final long ANSWERING_MILLIS = 10_000;
    private static final long HAND_OVER_MILLIS = 3000;

    /** A follower this many entries behind catches up in a moment. */
    private static final long NEARLY = 200;

    private final Group group;
    private final Tenant tenant;
    private final Content content;
    private final Machine machine;

    /** Takes up and lays down the lead, in turn. */
    private final ExecutorService office;

    private volatile @Nullable Lead lead;
    private volatile boolean serving;
    private long lastTermLed;

    /** What the rest of the node knows of a group. */
    public interface Tenant {
        String name();

        Content content(Snapshots snapshots, Path workplace);

        /** With fewer voters than this, as while it is being founded, what is committed would not be on a quorum. */
        int leastVoters();

        /** Whether the log may grow for the sake of a follower that is catching up. */
        boolean hasSpace();

        void failed(Throwable cause);
    }

    /**
     * @param voters empty while they are being changed
     * @param votersSince the index at which they were chosen
     * @param current the voters that answer and are up to date, if this node leads
     */
    public record Standing(
            long term, boolean leads, boolean serves, List<String> voters, long votersSince, List<String> current) {}

    Replica(Group group, Tenant tenant, Path home, Optional<Path> seed) {
        this.group = group;
        this.tenant = tenant;
        Snapshots snapshots = new Snapshots(home.resolve(RaftStorageDirectory.STATE_MACHINE_DIR_NAME));
        this.content = tenant.content(snapshots, home.resolve("work"));
        this.machine = new Machine(this, content, snapshots, home, seed);
        this.office = new ThreadPoolExecutor(
                0,
                1,
                10,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new DefaultThreadFactory("lead", true),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    Machine machine() {
        return machine;
    }

    public Content content() {
        return content;
    }

    public boolean isAlive() {
        return group.division().filter(division -> division.getInfo().isAlive()).isPresent();
    }

    public Standing standing() {
        Optional<RaftServer.Division> division = group.division();
        if (division.isEmpty()) {
            return new Standing(0, false, false, List.of(), 0, List.of());
        }
        DivisionInfo info = division.get().getInfo();
        RaftConfiguration voters = division.get().getRaftConf();
        boolean isStable =
                voters.getPreviousPeers().isEmpty() && voters.getLogEntryIndex() <= info.getLastAppliedIndex();
        return new Standing(
                info.getCurrentTerm(),
                info.isLeaderReady(),
                serving && lead != null,
                isStable
                        ? voters.getCurrentPeers().stream()
                                .map(peer -> peer.getId().toString())
                                .sorted()
                                .toList()
                        : List.of(),
                voters.getLogEntryIndex(),
                info.isLeader() ? current(info) : List.of());
    }

    private List<String> current(DivisionInfo info) {
        long nearly = info.getLastAppliedIndex() - NEARLY;
        return Stream.concat(
                        Stream.of(group.self()),
                        group.followers().stream()
                                .filter(follower -> follower.silentMillis() < Raft.ELECTION_MILLIS
                                        && follower.matchIndex() >= Math.max(0, nearly))
                                .map(Group.Follower::node))
                .sorted()
                .toList();
    }

    /** Whether a follower is catching up, and still needs the log from there, or the snapshot that it is being sent. */
    boolean isAwaitedAt(long index) {
        return group.followers().stream()
                        .anyMatch(
                                follower -> follower.silentMillis() < ANSWERING_MILLIS && follower.matchIndex() < index)
                && tenant.hasSpace();
    }

    /** Has the content serve if it is time, and lets old snapshots go. */
    public void review() {
        if (lead == null
                && group.division()
                        .filter(division -> division.getInfo().isLeader())
                        .isPresent()) {
            office.execute(() -> guarded(this::takeUp));
        }
        if (machine.hasOldSnapshots()) {
            office.execute(() -> guarded(machine::dropOldSnapshots));
        }
    }

    private void takeUp() throws IOException {
        Standing now = standing();
        if (!now.leads() || now.term() <= lastTermLed || now.voters().size() < tenant.leastVoters()) {
            return;
        }
        Lead fresh = new Lead(now.term(), group::append, () -> giveUp(now.term()));
        synchronized (machine) {
            lastTermLed = now.term();
            lead = fresh;
            // From here on a loss of the lead ends it. One before here is caught by looking again.
            Standing still = standing();
            if (!still.leads() || still.term() != now.term()) {
                endLead("this node has lost the lead");
                return;
            }
            content.lead(fresh);
        }
        serving = true;
        LOG.info("This node leads {}", tenant.name());
    }

    Optional<Lead> lead() {
        return Optional.ofNullable(lead);
    }

    boolean admits(Piece piece) {
        return group.division()
                        .filter(division -> division.getInfo().getCurrentTerm() == piece.term())
                        .isPresent()
                && lead().filter(present -> present.admits(piece)).isPresent();
    }

    private void giveUp(long term) {
        office.execute(() -> {
            if (lead().filter(present -> present.term() == term).isPresent()) {
                endLead("this node could not add to the log");
                group.transfer(null, HAND_OVER_MILLIS);
            }
        });
    }

    /** Nothing more is confirmed from this moment. It does not wait. */
    public synchronized void endLead(String reason) {
        Lead ending = lead;
        if (ending != null) {
            lead = null;
            ending.end();
            content.halt();
            office.execute(() -> guarded(() -> layDown(reason)));
        }
    }

    private void layDown(String reason) throws IOException {
        if (serving) {
            serving = false;
            LOG.info("This node no longer leads {}: {}", tenant.name(), reason);
        }
        content.resign(reason);
    }

    /** Stops serving in good order, and passes the lead on. If that fails there is an election. */
    public CompletableFuture<?> handOver(String heir) {
        String reason = "the lead goes to node " + heir;
        return CompletableFuture.runAsync(
                        () -> guarded(() -> {
                            layDown(reason);
                            lastTermLed = standing().term();
                            endLead(reason);
                        }),
                        office)
                .thenCompose(stopped -> group.transfer(heir, HAND_OVER_MILLIS))
                .exceptionallyComposeAsync(
                        failure -> group.transfer(null, HAND_OVER_MILLIS).exceptionally(notLeader -> null), office);
    }

    public CompletableFuture<?> setVoters(Collection<String> voters) {
        return group.setVoters(voters);
    }

    /** Waits until the content no longer serves. */
    void retire(String reason) {
        CompletableFuture.runAsync(
                        () -> guarded(() -> {
                            lastTermLed = Long.MAX_VALUE;
                            layDown(reason);
                            endLead(reason);
                        }),
                        office)
                .join();
    }

    void fail(Throwable cause) {
        tenant.failed(cause);
    }

    private interface Step {
        void run() throws IOException;
    }

    private void guarded(Step step) {
        try {
            step.run();
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
        }
    }
}
