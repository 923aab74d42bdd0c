package io.quayside.core.simulation;

import io.quayside.core.access.Principal;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.audit.AuditTrail;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.DirectoryEncryption;
import io.quayside.core.disk.DiskReserve;
import io.quayside.core.disk.Encryption;
import io.quayside.core.engine.VhostInvariants;
import io.quayside.core.engine.VhostRuntime;
import io.quayside.core.engine.VhostSetup;
import io.quayside.core.journal.FileJournal;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.JournalSizes;
import io.quayside.core.journal.JournalThreads;
import io.quayside.core.journal.VhostConversion;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.report.SyncTimer;
import io.quayside.core.testing.PlainHeaders;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.AliasRules;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executor;

/** One life of a vhost, in which the test chooses which thread runs next. */
final class SimulatedServer {
    /** So small that a few hundred messages push bodies and pages out, and roll, checkpoint and reclaim the files. */
    private static final MemoryPlan MEMORY = MemoryPlan.ofHeap(64 << 20)
            .withLimit(Budget.BODY_CACHE, 16 << 10)
            .withLimit(Budget.TRANSIENT_CACHE, 8 << 10)
            .withLimit(Budget.PAGE_CACHE, 6 << 10)
            .withLimit(Budget.ENTRY_CACHE, 6 << 10);

    static final JournalSizes SIZES = new JournalSizes(8 << 10, 24 << 10, 6 << 20);

    private static final long RESERVE_BYTES = 16 << 10;

    final VhostRuntime vhost;

    private final Deque<Runnable> clientTasks = new ArrayDeque<>();
    private final List<Deque<Runnable>> journal = List.of(new ArrayDeque<>(), new ArrayDeque<>(), new ArrayDeque<>());

    private boolean stopping;

    SimulatedServer(SimulatedDisk disk, Encryption encryption, InstantSource clock, Random random) throws IOException {
        Journal files = new FileJournal(
                Directories.create(disk.root.resolve("vhost")),
                encryption,
                SIZES,
                new JournalThreads(thread(0), thread(1), thread(2)),
                new DiskReserve(disk.root.resolve("reserve"), RESERVE_BYTES, disk::freeBytes, disk::awaitRoom),
                SyncTimer.NONE);
        vhost = VhostRuntime.open(new VhostSetup(
                "/",
                files,
                clock,
                random,
                new PlainHeaders(),
                AliasRules.NONE,
                new MemoryTree(MEMORY),
                new AuditTrail(clock),
                TestVhost.unlimitedQuota()));
    }

    /** Gives the vhost's files the wanted key, as a start does, and returns the encryption that then applies. */
    static Encryption convert(SimulatedDisk disk, Encryption wanted) throws IOException {
        Path vhost = disk.root.resolve("vhost");
        DirectoryEncryption keys = DirectoryEncryption.of(disk.root, List.of(vhost.resolve("checkpoint")), wanted);
        if (keys.needsConversion()) {
            keys.convert(() -> VhostConversion.steps(vhost, keys.encryption()), List.of(vhost));
        }
        return keys.encryption();
    }

    private Executor thread(int which) {
        return task -> {
            if (stopping) {
                task.run();
            } else {
                journal.get(which).add(task);
            }
        };
    }

    VhostConnection connect() {
        return vhost.connect(Principal.SERVER, null, clientTasks::add, VhostConnection.Listener.NONE);
    }

    /** Gives one thread a turn. */
    void step(Random random) {
        int which = random.nextInt(journal.size() + 2);
        if (which < journal.size()) {
            Optional.ofNullable(journal.get(which).poll()).ifPresent(Runnable::run);
        } else if (which == journal.size()) {
            turn();
        } else {
            runAll(clientTasks);
        }
    }

    private boolean turn() {
        boolean hasMoreWork = vhost.turn();
        VhostInvariants.check(vhost);
        return hasMoreWork;
    }

    /** Until no thread has work. */
    void settle() {
        for (boolean busy = true; busy; ) {
            busy = turn();
            busy |= runAll(clientTasks);
            for (Deque<Runnable> tasks : journal) {
                busy |= runAll(tasks);
            }
        }
    }

    void stop() throws IOException {
        journal.forEach(SimulatedServer::runAll);
        stopping = true;
        vhost.stop();
        tellClients();
    }

    /** What has left the writer reaches its client, even if the server dies now. */
    void tellClients() {
        runAll(clientTasks);
    }

    private static boolean runAll(Deque<Runnable> tasks) {
        boolean any = !tasks.isEmpty();
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        return any;
    }
}
