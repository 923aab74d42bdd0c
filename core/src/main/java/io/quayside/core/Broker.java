package io.quayside.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.binary.Hmac;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.JournalSizes;
import io.quayside.core.journal.MemoryJournal;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.MemoryBudget;
import io.quayside.core.queue.MemoryPools;
import io.quayside.core.report.Stopwatch;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.topology.Topology;
import io.quayside.core.vhost.Traffic;
import io.quayside.core.vhost.Vhost;
import io.quayside.core.vhost.VhostSetup;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running core: its vhosts and its users. Doors are given one of these, and nothing else. */
public final class Broker implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
    private static final long LARGEST_MESSAGE_BYTES = 128L << 20;

    private final Options options;
    private final @Nullable DataDirectory directory;
    private final Gatekeeper gatekeeper;
    private final MemoryPools memory;
    private final Traffic traffic;
    private final byte[] secret;
    private final Documents documents;
    private final String id;
    private final Map<String, Vhost> vhosts = new ConcurrentHashMap<>();
    private volatile boolean closed;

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
            MessageReader reader,
            Stopwatch syncs,
            Consumer<Throwable> onFailure) {}

    private Broker(Options options, @Nullable DataDirectory directory, Catalog catalog) throws IOException {
        this.options = options;
        this.secret = directory == null ? newSecret() : directory.secret();
        this.directory = directory;
        this.documents = new Documents(options.dataDirectory());
        String place = options.dataDirectory() == null
                ? ""
                : options.dataDirectory().toRealPath().toString();
        this.id = HexFormat.of().formatHex(new Hmac(secret).of(("id\n" + place).getBytes(UTF_8)), 0, Long.BYTES);
        this.gatekeeper = new Gatekeeper(catalog, options.acceptAnyCredentials());
        this.memory = new MemoryPools(MemoryBudget.ofHeap(options.heapBytes()));
        this.traffic = new Traffic(memory.budget());
    }

    public static Broker open(Options options) throws IOException {
        DataDirectory directory = options.dataDirectory() == null ? null : DataDirectory.lock(options.dataDirectory());
        Closeable opened = directory;
        try {
            Broker broker = new Broker(options, directory, directory == null ? Catalog.initial() : directory.catalog());
            opened = broker;
            broker.startVhostsOf(broker.catalog());
            return broker;
        } catch (IOException | RuntimeException e) {
            if (opened != null) {
                opened.close();
            }
            throw e;
        }
    }

    /**
     * Adds all of the definitions or, if any is wrong, none. Waits until they are stored.
     *
     * @return what was left out, and why
     * @throws Refusal with every mistake, one to a line
     */
    public synchronized List<String> load(Definitions definitions) throws IOException {
        requireOpen();
        Catalog next = catalog()
                .with(catalog().newAccounts(definitions.vhosts()), definitions.users(), definitions.permissions());
        List<String> mistakes = new ArrayList<>(next.contradictions());
        for (Map.Entry<String, Topology> each : definitions.topologies().entrySet()) {
            mistakes.addAll(
                    next.accounts().containsKey(each.getKey())
                            ? mistakesIn(each.getKey(), each.getValue())
                            : List.of("there is no vhost '" + each.getKey() + "'"));
        }
        refuseIfAny(mistakes);
        startVhostsOf(next);
        List<String> leftOut = new ArrayList<>();
        for (Map.Entry<String, Topology> each : definitions.topologies().entrySet()) {
            leftOut.addAll(requireNonNull(vhosts.get(each.getKey())).administer(new Request.Import(each.getValue())));
        }
        // Last, so that nobody is let into a vhost that is half made.
        adopt(next);
        return leftOut;
    }

    /**
     * Changes users, keys or permissions, and waits until that is stored. A user who is removed is disconnected.
     *
     * @throws Refusal if the result would name what does not exist
     */
    public synchronized void change(UnaryOperator<Catalog> change) throws IOException {
        requireOpen();
        Catalog before = catalog();
        Catalog next = change.apply(before);
        refuseIfAny(next.contradictions());
        adopt(next);
        for (String user : before.users().keySet()) {
            if (!next.users().containsKey(user)) {
                for (Vhost vhost : vhosts()) {
                    vhost.administer(new Request.Dismiss(true, user, "user '" + user + "' is deleted"));
                }
            }
        }
    }

    /** Deletes it with all that is in it. A crash or failure in the middle leaves it empty. Returns false if there is none. */
    public synchronized boolean deleteVhost(String name) throws IOException {
        requireOpen();
        Catalog.Account account = catalog().accounts().get(name);
        if (account == null) {
            return false;
        }
        Catalog before = catalog();
        gatekeeper.adopt(before.withoutVhost(name));
        requireNonNull(vhosts.remove(name)).stop("vhost '" + name + "' is deleted");
        try {
            if (directory != null) {
                directory.moveToBin(account);
            }
            adopt(catalog());
        } catch (IOException e) {
            startVhostsOf(before);
            gatekeeper.adopt(before);
            throw e;
        }
        if (directory != null) {
            directory.emptyBin();
        }
        return true;
    }

    /** The caller must close it. */
    public synchronized Backup backup() throws IOException {
        requireOpen();
        if (directory == null) {
            throw new Refusal(Refusal.Reason.INVALID, "the server runs in memory, and has nothing to back up");
        }
        Backup whole = new Backup();
        try {
            for (Catalog.Account account : catalog().accounts().values()) {
                requireNonNull(vhosts.get(account.vhost()))
                        .snapshot()
                        .files()
                        .forEach(file -> whole.add(file.under("vhosts/" + account.id())));
            }
            documents.addTo(whole);
            whole.add(directory.open("secret"));
            whole.add(directory.open("catalog"));
            return whole;
        } catch (IOException e) {
            whole.close();
            throw e;
        }
    }

    private void adopt(Catalog next) throws IOException {
        if (directory != null) {
            directory.store(next);
        }
        gatekeeper.adopt(next);
    }

    private static void refuseIfAny(List<String> mistakes) {
        if (!mistakes.isEmpty()) {
            throw new Refusal(Refusal.Reason.INVALID, String.join("\n", mistakes));
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("the server is shutting down");
        }
    }

    private List<String> mistakesIn(String name, Topology topology) throws IOException {
        Request.CheckImport check = new Request.CheckImport(topology);
        Vhost existing = vhosts.get(name);
        if (existing != null) {
            return existing.administer(check);
        }
        Vhost standIn = start(name, new MemoryJournal());
        try {
            return standIn.administer(check);
        } finally {
            standIn.stop();
        }
    }

    private void startVhostsOf(Catalog catalog) throws IOException {
        for (Catalog.Account account : catalog.accounts().values()) {
            if (!vhosts.containsKey(account.vhost())) {
                vhosts.put(
                        account.vhost(),
                        start(
                                account.vhost(),
                                directory == null ? new MemoryJournal() : directory.journal(account, options.syncs())));
                LOG.debug("Vhost '{}' is the account {}", account.vhost(), account.id());
            }
        }
    }

    private Vhost start(String name, Journal journal) throws IOException {
        RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());
        Vhost vhost =
                Vhost.open(new VhostSetup(name, journal, options.clock(), random, options.reader(), memory, traffic));
        vhost.start(options.onFailure());
        return vhost;
    }

    public Optional<Vhost> vhost(String name) {
        return Optional.ofNullable(catalog().accounts().containsKey(name) ? vhosts.get(name) : null);
    }

    /** In the order of their names. */
    public List<Vhost> vhosts() {
        return catalog().accounts().keySet().stream()
                .sorted()
                .flatMap(name -> vhost(name).stream())
                .toList();
    }

    public boolean isClosing() {
        return closed;
    }

    /** On the data directory's disk, if there is one. */
    public OptionalLong freeBytes() throws IOException {
        return directory == null ? OptionalLong.empty() : OptionalLong.of(directory.freeBytes());
    }

    /** Below this much free space, publishers wait. */
    public long reservedDiskBytes() {
        return JournalSizes.DEFAULT.reserveBytes();
    }

    public Catalog catalog() {
        return gatekeeper.catalog();
    }

    public Gatekeeper gatekeeper() {
        return gatekeeper;
    }

    /** A key that is this server's alone and outlives a restart, for signing what clients hand back. */
    public byte[] secret() {
        return secret.clone();
    }

    /** Tells this server from every other, also from a copy of its data directory in another place. */
    public String id() {
        return id;
    }

    public Documents documents() {
        return documents;
    }

    static byte[] newSecret() {
        byte[] secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        return secret;
    }

    public InstantSource clock() {
        return options.clock();
    }

    /** The largest body that a door may take: a message is in memory a few times over on its way through. */
    public int maxBodyBytes() {
        return (int) Math.min(LARGEST_MESSAGE_BYTES, options.heapBytes() / 16);
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        for (Vhost vhost : vhosts.values()) {
            vhost.stop();
        }
        if (directory != null) {
            directory.close();
        }
    }
}
