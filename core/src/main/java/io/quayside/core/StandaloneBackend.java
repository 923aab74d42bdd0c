package io.quayside.core;

import static java.util.Objects.requireNonNull;

import io.quayside.core.access.Catalog;
import io.quayside.core.api.Vhost;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.KeyId;
import io.quayside.core.engine.VhostRuntime;
import io.quayside.core.history.HistoryStore;
import io.quayside.core.journal.FileJournal;
import io.quayside.core.journal.MemoryJournal;
import io.quayside.core.journal.Snapshot;
import io.quayside.core.journal.StoredFile;
import io.quayside.core.rpc.RpcRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server that is not in a cluster. It runs every vhost, and keeps its data in one directory or in memory. */
public final class StandaloneBackend implements BrokerBackend {
    private static final Logger LOG = LoggerFactory.getLogger(StandaloneBackend.class);

    private final VhostHost host;
    private final @Nullable DataDirectory directory;

    private volatile ServerData data;

    private StandaloneBackend(VhostHost host, @Nullable DataDirectory directory, ServerData data) throws IOException {
        this.host = host;
        this.directory = directory;
        this.data = data;
        startVhostsOf(data.catalog());
        host.applyCatalog(data.catalog());
    }

    /** A new server starts with the user guest. */
    public static Opener in(@Nullable Path root) {
        return in(root, Encryption.NONE, Catalog.initial());
    }

    /**
     * @param root null to store nothing
     * @param initial the catalog that a new server begins with
     */
    public static Opener in(@Nullable Path root, Encryption encryption, Catalog initial) {
        return host -> root == null
                ? new StandaloneBackend(host, null, ServerData.fresh("").with(initial))
                : open(host, root, encryption, initial);
    }

    private static BrokerBackend open(VhostHost host, Path root, Encryption encryption, Catalog initial)
            throws IOException {
        DataDirectory directory = DataDirectory.lock(root, encryption);
        try {
            if (Files.exists(directory.clusterMetadata())) {
                throw new IOException(
                        "the data directory " + root + " belongs to a cluster: start it with --node and --peers");
            }
            directory.convert(List::of);
            ServerData data = directory.serverData(initial);
            if (!directory.hasServerData()) {
                directory.store(data);
            }
            return new StandaloneBackend(host, directory, data);
        } catch (IOException | RuntimeException e) {
            try (directory) {
                stopAll(host);
            }
            throw e;
        }
    }

    @Override
    public byte[] secret() {
        return data.secret();
    }

    @Override
    public String id() {
        return data.id();
    }

    /** A crash or failure in the middle of deleting a vhost leaves that vhost empty. */
    @Override
    public synchronized void change(UnaryOperator<Catalog> change) throws IOException {
        Catalog before = data.catalog();
        Catalog next = change.apply(before);
        try {
            for (Catalog.Account account : before.accounts().values()) {
                if (!next.accounts().containsKey(account.vhost())) {
                    host.applyCatalog(next);
                    discard(account);
                }
            }
            startVhostsOf(next);
            if (directory != null) {
                directory.store(next);
            }
            data = data.with(next);
        } finally {
            startVhostsOf(data.catalog());
            host.applyCatalog(data.catalog());
            if (directory != null) {
                directory.emptyTrash();
            }
        }
    }

    private void discard(Catalog.Account account) throws IOException {
        Optional<VhostRuntime> running = host.vhost(account.vhost());
        if (running.isPresent()) {
            host.unregister(running.get());
            running.get().stop("vhost '" + account.vhost() + "' is deleted");
        }
        host.forgetDamageOf(account.vhost());
        if (directory != null) {
            directory.moveToTrash(account);
        }
    }

    private void startVhostsOf(Catalog catalog) throws IOException {
        for (Catalog.Account account : catalog.accounts().values()) {
            if (findVhost(account.vhost()).isEmpty()) {
                host.startUnlessDamaged(
                        account.vhost(),
                        directory == null
                                ? new MemoryJournal()
                                : FileJournal.in(
                                        directory.vhost(account),
                                        directory.encryptionOf(account),
                                        account.vhost(),
                                        directory.reserve(),
                                        host.options().syncs()));
                LOG.debug("Vhost '{}' is the account {}", account.vhost(), account.id());
            }
        }
    }

    @Override
    public Optional<Vhost> findVhost(String vhost) {
        return host.vhost(vhost)
                .<Vhost>map(local -> local)
                .or(() -> host.damageOf(vhost).map(DamagedVhost::new));
    }

    @Override
    public <R> R callLeader(String vhost, RpcRequest<R> request) throws IOException {
        return host.rpcHandlers().handle(request);
    }

    @Override
    public Snapshot snapshot(String vhost) throws IOException {
        return host.vhost(vhost)
                .orElseThrow(() -> new DamagedVhost(host.damageOf(vhost).orElseThrow()).refusal())
                .snapshot();
    }

    @Override
    public Optional<byte[]> read(String name) {
        return data.document(name);
    }

    @Override
    public synchronized void update(String name, Function<Optional<byte[]>, byte[]> change) throws IOException {
        byte[] content = change.apply(read(name));
        if (directory != null) {
            directory.storeDocument(name, content);
        }
        data = data.withDocument(name, content);
    }

    @Override
    public synchronized List<StoredFile> serverFiles() throws IOException {
        return requireNonNull(directory).openServerFiles();
    }

    @Override
    public OptionalLong freeBytes() throws IOException {
        return directory == null
                ? OptionalLong.empty()
                : OptionalLong.of(directory.reserve().freeBytes());
    }

    @Override
    public KeyId encryptionKey() {
        return directory == null ? KeyId.NONE : directory.encryption().keyId();
    }

    @Override
    public Optional<ClusterAdmin> cluster() {
        return Optional.empty();
    }

    @Override
    public synchronized void close() throws IOException {
        stopAll(host);
        if (directory != null) {
            directory.close();
        }
    }

    private static void stopAll(VhostHost host) throws IOException {
        host.vhosts().forEach(vhost -> vhost.beginStop(VhostRuntime.SHUTTING_DOWN));
        for (VhostRuntime vhost : host.vhosts()) {
            vhost.stop();
        }
    }

    @Override
    public Optional<HistoryStore> historyStore() {
        return Optional.ofNullable(directory).map(DataDirectory::history);
    }
}
