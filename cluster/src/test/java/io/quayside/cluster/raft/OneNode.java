package io.quayside.cluster.raft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.cluster.link.Dialer;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.rpc.RpcHandlers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Real Ratis on real files, with no network. Its one group replicates a list of words, and takes a snapshot at
 * {@link #SAVE}.
 */
final class OneNode implements Replica.Host, AutoCloseable {
    static final String NAME = "a";
    static final String SAVE = "save";
    static final String WORDS = "words";

    final List<String> words = new CopyOnWriteArrayList<>();
    final RpcHandlers rpcHandlers = new RpcHandlers();
    final MemoryTree memory = new MemoryTree(MemoryPlan.ofHeap(256 << 20));
    final RaftNode raft;

    private final List<Throwable> failures = new CopyOnWriteArrayList<>();
    private final UUID group;
    private final Encryption encryption;
    private volatile SnapshotStore snapshots;
    private volatile LeaderTerm leadership;

    OneNode(Path root) throws IOException {
        this(root, Encryption.NONE);
    }

    OneNode(Path root, Encryption encryption) throws IOException {
        this.encryption = encryption;
        group = groupIn(root);
        raft = new RaftNode(
                NAME,
                root,
                encryption,
                memory,
                () -> 1,
                new Dialer(null, null, null, Map.of()),
                rpcHandlers,
                any -> this);
    }

    /** Ratis keeps its metrics by group for the whole JVM, so tests that run at once need one each. */
    static UUID groupIn(Path root) {
        return UUID.nameUUIDFromBytes(root.toString().getBytes(UTF_8));
    }

    Replica replica() {
        return raft.replica(group).orElseThrow();
    }

    OneNode awaitLeadership() {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    replica().reviewLeadership();
                    return leadership != null;
                });
        return this;
    }

    void commit(String... more) throws Exception {
        for (String word : more) {
            CompletableFuture<Void> applied = new CompletableFuture<>();
            leadership.submit(ByteBuffer.wrap(word.getBytes(UTF_8)), position -> {
                replica().state().apply(word.getBytes(UTF_8), position);
                applied.complete(null);
            });
            applied.get(30, TimeUnit.SECONDS);
        }
    }

    @Override
    public String name() {
        return WORDS;
    }

    @Override
    public ReplicatedState createState(SnapshotStore own, Path workDirectory, Consumer<Throwable> onFailure) {
        snapshots = own;
        return new Words();
    }

    @Override
    public Encryption encryption() {
        return encryption;
    }

    @Override
    public int minVoters() {
        return 1;
    }

    @Override
    public Set<String> nodesShortOfSpace() {
        return Set.of();
    }

    @Override
    public boolean isPlannedLeader() {
        return true;
    }

    @Override
    public boolean isDiskFull() {
        return false;
    }

    @Override
    public void servingChanged() {}

    @Override
    public boolean toleratesDamage() {
        return false;
    }

    @Override
    public void failed(Throwable cause) {
        failures.add(cause);
    }

    @Override
    public void close() throws IOException {
        raft.close();
        assertThat(failures).isEmpty();
    }

    private final class Words implements ReplicatedState {
        @Override
        public void restore(Optional<Path> snapshot) throws IOException {
            words.clear();
            if (snapshot.isPresent()) {
                words.addAll(Files.readAllLines(snapshot.get().resolve(WORDS)));
            }
        }

        @Override
        public void apply(byte[] payload, LogPosition position) throws IOException {
            String word = new String(payload, UTF_8);
            if (word.equals(SAVE)) {
                Files.write(Directories.create(snapshots.draft(position)).resolve(WORDS), words);
                snapshots.publish(position);
            } else {
                words.add(word);
            }
        }

        @Override
        public void startLeading(LeaderTerm fresh) {
            leadership = fresh;
        }

        @Override
        public void halt() {}

        @Override
        public void stopLeading(String reason) {
            leadership = null;
        }

        @Override
        public void close() {}
    }
}
