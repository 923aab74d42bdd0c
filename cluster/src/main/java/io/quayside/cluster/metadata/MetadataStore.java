package io.quayside.cluster.metadata;

import static java.util.Objects.requireNonNull;

import io.quayside.cluster.gossip.Gossip;
import io.quayside.cluster.link.Dialer;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.Encryption;
import io.quayside.core.rpc.RpcHandlers;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This node's copy of the cluster's metadata. Nodes send each other only committed versions, so a newer version may be
 * accepted from any node. Thread-safe.
 */
public final class MetadataStore {
    private final Path file;
    private final Encryption encryption;
    private final Consumer<ClusterMetadata> onChange;

    private volatile @Nullable ClusterMetadata metadata;

    /** Asks a node for its metadata. */
    public record Fetch() implements RpcRequest<byte[]> {}

    /** Gives a node a new version, so that it need not wait for gossip. */
    public @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
    record Push(byte[] metadata) implements RpcRequest<Boolean> {}

    public MetadataStore(
            Path file, Encryption encryption, RpcHandlers rpcHandlers, Consumer<ClusterMetadata> onChange) {
        this.file = file;
        this.encryption = encryption;
        this.onChange = onChange;
        rpcHandlers.register(Fetch.class, fetch -> ClusterMetadataCodec.write(get()));
        rpcHandlers.register(Push.class, push -> metadata != null && acceptIfNewer(push.metadata()));
    }

    public void load() throws IOException {
        if (Files.exists(file)) {
            setCurrent(ClusterMetadataCodec.read(AtomicFile.read(file, encryption)));
        }
    }

    public Optional<ClusterMetadata> find() {
        return Optional.ofNullable(metadata);
    }

    public ClusterMetadata get() {
        return requireNonNull(metadata);
    }

    /** Fetches the metadata of {@code node}, and accepts it if it is newer. */
    public void fetchFrom(String node, Dialer dialer) throws IOException {
        acceptIfNewer(dialer.shared(node, Dialer.Purpose.GOSSIP).call(new Fetch(), Gossip.TIMEOUT));
    }

    /** Returns whether the metadata was accepted. */
    public synchronized boolean acceptIfNewer(byte[] encoded) throws IOException {
        ClusterMetadata next = ClusterMetadataCodec.read(encoded);
        ClusterMetadata present = metadata;
        if (present != null
                && (next.version() <= present.version()
                        || !next.data().id().equals(present.data().id()))) {
            return false;
        }
        AtomicFile.write(file, encryption, encoded);
        setCurrent(next);
        return true;
    }

    private void setCurrent(ClusterMetadata next) {
        metadata = next;
        onChange.accept(next);
    }
}
