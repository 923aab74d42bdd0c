package io.quayside.core;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.journal.MemoryJournal;
import io.quayside.core.message.HeaderReader;
import io.quayside.core.queue.MemoryBudget;
import io.quayside.core.vhost.Vhost;
import io.quayside.core.vhost.VhostSetup;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A running core: its vhosts and its users. Doors are given one of these, and nothing else. */
public final class Broker implements Closeable {
    private static final long LARGEST_MESSAGE_BYTES = 128L << 20;

    private final Options options;
    private final @Nullable DataDirectory directory;
    private final Catalog catalog;
    private final Gatekeeper gatekeeper;
    private final Map<String, Vhost> vhosts = new LinkedHashMap<>();

    /**
     * What a broker is opened with.
     *
     * @param dataDirectory null to store nothing
     * @param onFailure told when a vhost cannot go on, such as after a failed write
     */
    public record Options(
            @Nullable Path dataDirectory,
            boolean acceptAnyCredentials,
            long heapBytes,
            InstantSource clock,
            HeaderReader headers,
            Consumer<Throwable> onFailure) {}

    private Broker(Options options, @Nullable DataDirectory directory, Catalog catalog) {
        this.options = options;
        this.directory = directory;
        this.catalog = catalog;
        this.gatekeeper = new Gatekeeper(catalog.users(), options.acceptAnyCredentials());
    }

    public static Broker open(Options options) throws IOException {
        DataDirectory directory = options.dataDirectory() == null ? null : DataDirectory.lock(options.dataDirectory());
        Closeable opened = directory;
        try {
            Broker broker = new Broker(options, directory, directory == null ? Catalog.initial() : directory.catalog());
            opened = broker;
            for (Catalog.Account account : broker.catalog.accounts()) {
                broker.start(account);
            }
            return broker;
        } catch (IOException | RuntimeException e) {
            if (opened != null) {
                opened.close();
            }
            throw e;
        }
    }

    private void start(Catalog.Account account) throws IOException {
        long share = options.heapBytes() / catalog.accounts().size();
        Vhost vhost = Vhost.open(new VhostSetup(
                account.vhost(),
                directory == null ? new MemoryJournal() : directory.journal(account),
                options.clock(),
                new SplittableRandom(new SecureRandom().nextLong()),
                options.headers(),
                MemoryBudget.ofHeap(share)));
        vhosts.put(account.vhost(), vhost);
        vhost.start(options.onFailure());
    }

    public Optional<Vhost> vhost(String name) {
        return Optional.ofNullable(vhosts.get(name));
    }

    public List<Catalog.Account> accounts() {
        return catalog.accounts();
    }

    public Gatekeeper gatekeeper() {
        return gatekeeper;
    }

    public InstantSource clock() {
        return options.clock();
    }

    /** The largest body that a door may take: a message is in memory a few times over on its way through. */
    public int maxBodyBytes() {
        return (int) Math.min(LARGEST_MESSAGE_BYTES, options.heapBytes() / 16);
    }

    @Override
    public void close() throws IOException {
        try {
            for (Vhost vhost : vhosts.values()) {
                vhost.stop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while the vhosts were stopping", e);
        }
        if (directory != null) {
            directory.close();
        }
    }
}
