package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.WorkerPool;
import io.quayside.core.VhostLimit;
import io.quayside.core.api.UnavailableException;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.rpc.RpcHandlers;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's Ratis server, and the groups that the node is a member of. Thread-safe. */
public final class RaftNode implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftNode.class);

    /** Up to this many groups can all hold their first elections at once. */
    private static final int FEW_GROUPS = 10;

    private static final long MAINTENANCE_INTERVAL_MILLIS = 150;

    private final Path root;
    private final Function<UUID, Replica.Host> hosts;
    private final Map<UUID, Member> members = new ConcurrentHashMap<>();
    private final DamagedCopies damaged;
    private final RaftServer server;
    private final RatisReceiver receiver;

    private final LogCacheLimiter logCache;
    private final MemoryAccount replicaMemory;
    private final ScheduledExecutorService maintenance =
            Executors.newScheduledThreadPool(2, new DefaultThreadFactory("raft-upkeep", true));
    private final ElectionTimeouts timeouts;
    private volatile boolean closing;

    private record Member(RatisGroup group, Replica replica) {}

    /**
     * Starts the groups that {@code root} holds.
     *
     * @param groupsPerNode the cluster's average
     */
    public RaftNode(
            String node,
            Path root,
            Encryption encryption,
            MemoryTree memory,
            IntSupplier groupsPerNode,
            Dialer dialer,
            RpcHandlers rpcHandlers,
            Function<UUID, Replica.Host> hosts)
            throws IOException {
        this.root = Directories.create(root.toAbsolutePath());
        this.hosts = hosts;
        deleteUnfinished();
        this.damaged = new DamagedCopies(this.root, encryption);
        for (Path groupDirectory : Directories.finishedFilesIn(this.root)) {
            Optional<UUID> id = DamagedCopies.groupOf(groupDirectory);
            if (id.isPresent()) {
                takeOutOfServiceIfLogIsDamaged(id.get());
            }
        }
        this.timeouts = new ElectionTimeouts(groupsPerNode);
        this.logCache = new LogCacheLimiter(memory.open(Budget.REPLICATION_CACHE));
        this.replicaMemory = memory.open(Budget.VHOSTS);
        HeartbeatBatcher heartbeats = new HeartbeatBatcher(
                dialer, timeouts, Executors.newCachedThreadPool(new DefaultThreadFactory("heartbeats", true)));
        RatisTransport.Context context = new RatisTransport.Context(
                dialer,
                this.root,
                timeouts,
                heartbeats,
                new AppendSender(dialer, timeouts, heartbeats),
                new ReplayLimiter(),
                id -> Optional.ofNullable(members.get(id)).map(Member::group));
        Parameters parameters = new Parameters();
        parameters.put(RatisTransport.CONTEXT, context, RatisTransport.Context.class);
        RaftProperties properties = RatisSettings.create(this.root);
        this.server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(node))
                .setProperties(properties)
                .setParameters(parameters)
                .setStateMachineRegistry(id -> {
                    RatisSettings.setPauseAfterSteppingDown(properties);
                    return members.computeIfAbsent(id.getUuid(), found -> newMember(found, Optional.empty()))
                            .replica()
                            .stateMachine();
                })
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            // Waits until Ratis has found every group.
            server.getGroups();
            if (members.size() > FEW_GROUPS) {
                timeouts.leaderless.addAll(members.keySet());
            }
            server.start();
        } catch (IOException | CompletionException e) {
            server.close();
            throw new IOException("the cluster's data in " + root + " cannot be opened: " + e.getMessage(), e);
        }
        for (Member member : members.values()) {
            member.group().started();
            member.group().division().ifPresent(member.group()::measureReplay);
        }
        this.receiver = new RatisReceiver(server, context, new WorkerPool("raft-append"));
        rpcHandlers.register(RatisTransport.Call.class, call -> {
            requireRunning();
            return receiver.run(call);
        });
        rpcHandlers.register(HeartbeatBatcher.Heartbeats.class, batch -> {
            requireRunning();
            return receiver.run(batch);
        });
        repeat(heartbeats::triggerIdleIfDue, HeartbeatBatcher.TICK_MILLIS);
        SilentLeaderWatch watch = new SilentLeaderWatch();
        repeat(
                () -> watch.tick(members.values().stream().flatMap(member -> member.group().division().stream())),
                SilentLeaderWatch.TICK_MILLIS);
        repeat(this::refreshTimeouts, MAINTENANCE_INTERVAL_MILLIS);
        repeat(this::trimLogCache, MAINTENANCE_INTERVAL_MILLIS);
    }

    /** Takes a leader's entries or heartbeat, and gives Ratis's reply. It does not block. */
    public CompletableFuture<byte[]> receiveAppend(byte[] request) {
        try {
            requireRunning();
            return receiver.append(request);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private void requireRunning() throws UnavailableException {
        if (closing) {
            throw new UnavailableException("it is shutting down");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
    private void repeat(Runnable task, long millis) {
        maintenance.scheduleWithFixedDelay(
                () -> {
                    try {
                        task.run();
                    } catch (RuntimeException e) {
                        LOG.warn("The upkeep of this node's groups failed, and will be tried again", e);
                    }
                },
                millis,
                millis,
                TimeUnit.MILLISECONDS);
    }

    private void trimLogCache() {
        List<RaftServer.Division> opened = new ArrayList<>();
        members.forEach((id, member) -> member.group().ifLogIsOpen().ifPresent(opened::add));
        logCache.trim(opened);
        replicaMemory.set(opened.size() * VhostLimit.REPLICA_BYTES);
    }

    private void refreshTimeouts() {
        timeouts.refresh();
        timeouts.leaderless.removeIf(id -> Optional.ofNullable(members.get(id))
                .flatMap(member -> member.group().division())
                .filter(division -> division.getInfo().getLeaderId() == null)
                .isEmpty());
    }

    private void beforeOpening(RaftServer.Division division, Replica.Host host) {
        trimLogCache();
        RatisInternals.setTimeouts(division, timeouts.of(division, host.isPlannedLeader()));
        if (timeouts.leaderless.contains(division.getMemberId().getGroupId().getUuid())) {
            RatisInternals.skipFirstElectionTimeouts(division);
        }
    }

    private Member newMember(UUID id, Optional<Path> seed) {
        Replica.Host host = hosts.apply(id);
        RatisGroup group = new RatisGroup(
                () -> server, RaftGroupId.valueOf(id), host.encryption(), division -> beforeOpening(division, host));
        return new Member(group, new Replica(group, host, groupDirectory(id), seed));
    }

    private Path groupDirectory(UUID id) {
        return groupDirectory(root, id);
    }

    static Path groupDirectory(Path root, UUID id) {
        return root.resolve(id.toString());
    }

    /** Finishes deleting the groups whose deletion a crash interrupted. */
    private void deleteUnfinished() throws IOException {
        List<Path> finished = Directories.finishedFilesIn(root);
        UnfinishedFiles.deleteAll(root, name -> !finished.contains(root.resolve(name)));
    }

    public Map<UUID, Replica> replicas() {
        return members.entrySet().stream()
                .filter(part -> part.getValue().group().division().isPresent())
                .collect(Collectors.toMap(
                        Map.Entry::getKey, part -> part.getValue().replica()));
    }

    public Optional<Replica> replica(UUID id) {
        return Optional.ofNullable(members.get(id)).map(Member::replica);
    }

    /** Creates a group with this node as its only voter. Any unfinished earlier attempt is deleted first. */
    public void bootstrap(UUID id, Optional<Path> seed) throws IOException {
        if (members.containsKey(id)) {
            leave(id, "the group is founded again");
        }
        if (!damaged.contains(id)) {
            create(id, seed, List.of(server.getId().toString()));
        }
    }

    /** Creates an empty replica. It has no vote until the leader has brought it up to date and given it one. */
    public void join(UUID id) throws IOException {
        create(id, Optional.empty(), List.of());
    }

    private void create(UUID id, Optional<Path> seed, List<String> voters) throws IOException {
        Member member = newMember(id, seed);
        members.put(id, member);
        await(member.group().create(voters));
        member.group().started();
        member.replica().reviewLeadership();
    }

    /** Closes the group and opens it again, as a restart of the node would. */
    public void reopen(UUID id) throws IOException {
        stop(id, "the group is opened again");
        if (!takeOutOfServiceIfDamaged(id) && !takeOutOfServiceIfLogIsDamaged(id)) {
            join(id);
        }
    }

    public DamagedCopies damaged() {
        return damaged;
    }

    /** Stops each replica that has found damage, and takes its files out of service. */
    public void stopDamaged() throws IOException {
        for (Map.Entry<UUID, Member> part : members.entrySet()) {
            if (part.getValue().replica().damage().isPresent()) {
                stop(part.getKey(), Replica.DAMAGED);
                takeOutOfServiceIfDamaged(part.getKey());
            }
        }
    }

    /** For a group that has just been stopped, since stopping may itself have revealed damage. */
    private boolean takeOutOfServiceIfDamaged(UUID id) throws IOException {
        Optional<DamageException> damage = replica(id).flatMap(Replica::damage);
        if (damage.isPresent()) {
            takeOutOfService(id, damage.get());
        }
        return damage.isPresent();
    }

    private boolean takeOutOfServiceIfLogIsDamaged(UUID id) throws IOException {
        try {
            RaftLogCheck.verifyStopped(groupDirectory(id));
            return false;
        } catch (DamageException damage) {
            if (!hosts.apply(id).toleratesDamage()) {
                throw damage;
            }
            takeOutOfService(id, damage);
            return true;
        }
    }

    private void takeOutOfService(UUID id, DamageException damage) throws IOException {
        damaged.add(id, String.valueOf(damage.getMessage()));
        members.remove(id);
    }

    private void stop(UUID id, String reason) throws IOException {
        Member member = requireNonNull(members.get(id));
        member.replica().endLeadership(reason);
        member.replica().retire(reason);
        await(member.group().remove());
    }

    /** Deletes this node's copy, unless it is damaged. */
    public void leave(UUID id, String reason) throws IOException {
        stop(id, reason);
        if (takeOutOfServiceIfDamaged(id)) {
            return;
        }
        // A single rename, since a group with half of its files would vote as if it had them all.
        Files.move(groupDirectory(id), Directories.draftOf(groupDirectory(id)), StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(root);
        members.remove(id);
        deleteUnfinished();
    }

    private static void await(CompletableFuture<?> done) throws IOException {
        try {
            done.join();
        } catch (CompletionException e) {
            throw new IOException(String.valueOf(e.getCause()), e);
        }
    }

    @Override
    public void close() throws IOException {
        members.values().forEach(member -> member.replica().retire("the server is shutting down"));
        closing = true;
        maintenance.shutdown();
        server.close();
        for (UUID id : members.keySet()) {
            takeOutOfServiceIfDamaged(id);
        }
    }
}
