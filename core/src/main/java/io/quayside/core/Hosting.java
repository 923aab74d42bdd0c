package io.quayside.core;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.Gatekeeper;
import io.quayside.core.journal.Journal;
import io.quayside.core.queue.MemoryBudget;
import io.quayside.core.queue.MemoryPools;
import io.quayside.core.request.Request;
import io.quayside.core.time.SteadyClock;
import io.quayside.core.vhost.Traffic;
import io.quayside.core.vhost.Vhost;
import io.quayside.core.vhost.VhostSetup;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.random.RandomGenerator;

/** The writers that run in this process, and what they share. Thread-safe. */
public final class Hosting {
    private final Broker.Options options;
    private final InstantSource clock;
    private final Gatekeeper gatekeeper;
    private final MemoryPools memory;
    private final Traffic traffic;
    private final Errands errands = new Errands();
    private final Map<String, Vhost> vhosts = new ConcurrentHashMap<>();
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();

    Hosting(Broker.Options options) {
        this.options = options;
        this.clock = new SteadyClock(options.clock(), System::nanoTime);
        this.gatekeeper = new Gatekeeper(Catalog.EMPTY, options.acceptAnyCredentials());
        this.memory = new MemoryPools(MemoryBudget.ofHeap(options.heapBytes()));
        this.traffic = new Traffic(memory.budget());
    }

    public Broker.Options options() {
        return options;
    }

    public Gatekeeper gatekeeper() {
        return gatekeeper;
    }

    public Errands errands() {
        return errands;
    }

    /** Users who are no longer in it are disconnected, and consumers that it no longer permits are cancelled. */
    public void adopt(Catalog next) {
        Catalog before = gatekeeper.catalog();
        gatekeeper.adopt(next);
        for (String user : before.users().keySet()) {
            if (!next.users().containsKey(user)) {
                vhosts.values()
                        .forEach(
                                vhost -> vhost.tell(new Request.Dismiss(true, user, "user '" + user + "' is deleted")));
            }
        }
        before.permissions().entrySet().stream()
                .filter(old -> !old.getValue().equals(next.permissions().get(old.getKey())))
                .map(old -> old.getKey().vhost())
                .distinct()
                .flatMap(name -> vhost(name).stream())
                .forEach(vhost -> vhost.tell(new Request.ReviewConsumers()));
    }

    /** Recovers the vhost, and lets clients in. */
    public Vhost start(String name, Journal journal) throws IOException {
        Vhost vhost = startUnlisted(name, journal);
        vhosts.put(name, vhost);
        changed();
        return vhost;
    }

    Vhost startUnlisted(String name, Journal journal) throws IOException {
        RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());

        Vhost vhost = Vhost.open(new VhostSetup(name, journal, clock, random, options.reader(), memory, traffic));
        vhost.start(options.onFailure());
        return vhost;
    }

    /** No more clients find it. The caller stops it. */
    public void unlist(Vhost vhost) {
        vhosts.remove(vhost.name(), vhost);
        changed();
    }

    public Optional<Vhost> vhost(String name) {
        return Optional.ofNullable(vhosts.get(name));
    }

    public List<Vhost> vhosts() {
        return List.copyOf(vhosts.values());
    }

    void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    /** Says that a writer has come or gone, or that another node has changed a document. */
    public void changed() {
        watchers.forEach(Runnable::run);
    }
}
