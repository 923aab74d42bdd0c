package io.quayside.cluster.raft;

import static java.util.Objects.requireNonNull;

import io.quayside.cluster.link.Dialer;
import io.quayside.core.Errands;
import io.quayside.core.disk.Directories;
import io.quayside.core.request.Unavailable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** This node's Ratis server, and the groups that it has a part in. Thread-safe. */
public final class Raft implements Closeable {
    /** A follower that hears nothing stands for election after this, and up to 60% more. */
    static final long ELECTION_MILLIS = 1000;

    /** The most that one call carries. */
    static final SizeInBytes BUFFER = SizeInBytes.valueOf(2L * Piece.MAX_BYTES + 4096);

    private final Path root;
    private final Function<UUID, Replica.Tenant> tenants;
    private final Map<UUID, Part> parts = new ConcurrentHashMap<>();
    private final RaftServer server;

    private volatile boolean closing;

    private record Part(Group group, Replica replica) {}

    /** Starts the groups that {@code root} holds. */
    public Raft(String node, Path root, Dialer dialer, Errands errands, Function<UUID, Replica.Tenant> tenants)
            throws IOException {
        this.root = Directories.create(root.toAbsolutePath());
        this.tenants = tenants;
        deleteUnfinished();
        Parameters parameters = new Parameters();
        parameters.put(Transport.DIALER, dialer, Dialer.class);
        parameters.put(Transport.ROOT, this.root, Path.class);
        this.server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(node))
                .setProperties(properties(this.root))
                .setParameters(parameters)
                .setStateMachineRegistry(id -> parts.computeIfAbsent(
                                id.getUuid(), found -> part(found, Optional.empty()))
                        .replica()
                        .machine())
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.start();
        } catch (IOException | CompletionException e) {
            server.close();
            throw new IOException("the cluster's data in " + root + " cannot be opened: " + e.getMessage(), e);
        }
        for (Part part : parts.values()) {
            part.group().started();
        }
        errands.serve(Transport.Call.class, call -> {
            if (closing) {
                throw new Unavailable("it is shutting down");
            }
            return call.runOn(server, this.root);
        });
    }

    private static RaftProperties properties(Path root) {
        RaftProperties all = new RaftProperties();
        RaftConfigKeys.Rpc.setType(all, new Transport());
        RaftServerConfigKeys.setStorageDir(all, List.of(root.toFile()));
        RaftServerConfigKeys.Rpc.setTimeoutMin(all, millis(ELECTION_MILLIS));
        RaftServerConfigKeys.Rpc.setTimeoutMax(all, millis(ELECTION_MILLIS * 8 / 5));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(all, millis(ELECTION_MILLIS / 5));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(all, millis(ELECTION_MILLIS / 2));
        // By default a leader that lost its majority waits 10 s to stand again, and a node that was paused for 60 s
        // closes.
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(all, millis(2 * ELECTION_MILLIS));
        RaftServerConfigKeys.setCloseThreshold(all, Integer.MAX_VALUE);
        RaftServerConfigKeys.LeaderElection.setMemberMajorityAdd(all, true);
        // No request is ever sent twice, and the writer bounds what is in flight.
        RaftServerConfigKeys.RetryCache.setExpiryTime(all, millis(1000));
        RaftServerConfigKeys.Write.setByteLimit(all, SizeInBytes.valueOf("1GB"));

        // Each group holds a buffer, and its latest segments, in memory.
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(all, BUFFER);
        RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(all, BUFFER);
        RaftServerConfigKeys.Log.setWriteBufferSize(all, SizeInBytes.valueOf(BUFFER.getSize() + 4096));
        RaftServerConfigKeys.Log.setSegmentSizeMax(all, SizeInBytes.valueOf("4MB"));
        RaftServerConfigKeys.Log.setPreallocatedSize(all, SizeInBytes.valueOf("1MB"));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(all, 1);
        RaftServerConfigKeys.Log.setQueueByteLimit(all, SizeInBytes.valueOf("8MB"));
        // Or each commit would add an entry of its own.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(all, false);

        // See Machine.takeSnapshot.
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(all, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(all, 1);
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(all, true);
        RaftServerConfigKeys.Log.setPurgeGap(all, 1);
        return all;
    }

    private static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }

    private Part part(UUID id, Optional<Path> seed) {
        Group group = new Group(() -> server, RaftGroupId.valueOf(id));
        return new Part(group, new Replica(group, tenants.apply(id), home(id), seed));
    }

    private Path home(UUID id) {
        return home(root, id);
    }

    static Path home(Path root, UUID id) {
        return root.resolve(id.toString());
    }

    /** Groups that a crash caught while they were being deleted. */
    private void deleteUnfinished() throws IOException {
        List<Path> finished = Directories.finishedFilesIn(root);
        Leftovers.deleteAll(root, name -> !finished.contains(root.resolve(name)));
    }

    public Map<UUID, Replica> replicas() {
        return parts.entrySet().stream()
                .filter(part -> part.getValue().group().division().isPresent())
                .collect(Collectors.toMap(
                        Map.Entry::getKey, part -> part.getValue().replica()));
    }

    public Optional<Replica> replica(UUID id) {
        return Optional.ofNullable(parts.get(id)).map(Part::replica);
    }

    /** Begins a group with this node as its only voter. If it has been begun and never got that far, that is begun again. */
    public void found(UUID id, Optional<Path> seed) throws IOException {
        if (parts.containsKey(id)) {
            leave(id, "the group is founded again");
        }
        create(id, seed, List.of(server.getId().toString()));
    }

    /** Makes a place for the group, with no vote until its leader has brought it up to date and given it one. */
    public void join(UUID id) throws IOException {
        create(id, Optional.empty(), List.of());
    }

    private void create(UUID id, Optional<Path> seed, List<String> voters) throws IOException {
        Part part = part(id, seed);
        parts.put(id, part);
        await(part.group().create(voters));
        part.group().started();
        part.replica().review();
    }

    /** As a restart of the node would. */
    public void reopen(UUID id) throws IOException {
        stop(id, "the group is opened again");
        join(id);
    }

    private void stop(UUID id, String reason) throws IOException {
        Part part = requireNonNull(parts.get(id));
        part.replica().endLead(reason);
        part.replica().retire(reason);
        await(part.group().remove());
    }

    /** Deletes this node's copy. */
    public void leave(UUID id, String reason) throws IOException {
        stop(id, reason);
        // In one step, since a group with half of its files would vote as if it had them all.
        Files.move(home(id), Directories.draftOf(home(id)), StandardCopyOption.ATOMIC_MOVE);
        Directories.sync(root);
        parts.remove(id);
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
        parts.values().forEach(part -> part.replica().retire("the server is shutting down"));
        closing = true;
        server.close();
    }
}
