package io.quayside.core.tenant;

import static java.util.Objects.requireNonNullElse;

import io.quayside.core.access.Catalog;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Refusal;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * Counts the connections, channels and publishes of the vhosts that this node serves, and holds them to their tenants'
 * limits. A vhost's clients all end at one node, while a user's counts also include what other nodes have reported. Users
 * are known by name alone, and need not be in the catalog. Thread-safe.
 */
public final class TenantLedger {
    private final Supplier<Catalog> catalog;
    private final InstantSource clock;
    private final Map<String, Integer> connectionsByVhost = new HashMap<>();

    /** The users who are connected, and those who have been and have a limit, so that reconnecting resets no rate. */
    private final Map<String, UserCounts> users = new HashMap<>();

    private final Map<String, Map<String, UserActivity>> reportsByNode = new HashMap<>();
    private final Map<TenantKey, LongAdder> timesReached = new ConcurrentHashMap<>();

    private record TenantKey(TenantLimit limit, String tenant) {}

    /** The ledger's lock guards the two counts. */
    static final class UserCounts {
        final String name;
        final PublishRateMeter publishes;
        private int connections;
        private int channels;

        private UserCounts(String name, PublishRateMeter publishes) {
            this.name = name;
            this.publishes = publishes;
        }
    }

    public TenantLedger(Supplier<Catalog> catalog, InstantSource clock) {
        this.catalog = catalog;
        this.clock = clock;
    }

    /** @throws Refusal in RabbitMQ's words, if the vhost or the user has as many connections as it may */
    public synchronized TenantConnection connect(String user, String vhost) {
        long inVhost = max(TenantLimit.VHOST_CONNECTIONS, vhost);
        if (connectionsByVhost.getOrDefault(vhost, 0) >= inVhost) {
            throw refusal(
                    TenantLimit.VHOST_CONNECTIONS,
                    vhost,
                    "access to vhost '" + vhost + "' refused for user '" + user + "': connection limit (" + inVhost
                            + ") is reached");
        }
        UserCounts counts = countsOf(user);
        long ofUser = max(TenantLimit.USER_CONNECTIONS, user);
        if (counts.connections + onOtherNodes(user, UserActivity::connections) >= ofUser) {
            throw refusal(
                    TenantLimit.USER_CONNECTIONS,
                    user,
                    "connection refused for user '" + user + "': user connection limit (" + ofUser + ") is reached");
        }
        counts.connections++;
        connectionsByVhost.merge(vhost, 1, Integer::sum);
        return new TenantConnection(this, counts, vhost);
    }

    synchronized void disconnect(UserCounts user, String vhost) {
        connectionsByVhost.computeIfPresent(vhost, (same, count) -> count == 1 ? null : count - 1);
        user.connections--;
        forgetIfIdle(user);
    }

    synchronized Optional<String> openChannel(UserCounts user) {
        long max = max(TenantLimit.USER_CHANNELS, user.name);
        if (user.channels + onOtherNodes(user.name, UserActivity::channels) >= max) {
            return Optional.of(refusal(
                            TenantLimit.USER_CHANNELS,
                            user.name,
                            "number of channels opened for user '" + user.name
                                    + "' has reached the maximum allowed user limit of " + max)
                    .text());
        }
        user.channels++;
        return Optional.empty();
    }

    synchronized void closeChannels(UserCounts user, int count) {
        user.channels -= count;
    }

    /**
     * Counts the messages of a publisher that cannot be slowed down. Returns an error message instead if they come too
     * soon.
     */
    public synchronized Optional<String> tryPublish(String user, int messages) {
        UserCounts counts = countsOf(user);
        boolean passes = counts.publishes.tryCount(messages);
        forgetIfIdle(counts);
        return passes
                ? Optional.empty()
                : Optional.of(refusal(
                                TenantLimit.USER_PUBLISH_RATE,
                                user,
                                "user '" + user + "' publishes more than " + max(TenantLimit.USER_PUBLISH_RATE, user)
                                        + " messages a second")
                        .text());
    }

    private UserCounts countsOf(String user) {
        return users.computeIfAbsent(
                user,
                name -> new UserCounts(
                        name, new PublishRateMeter(clock, () -> max(TenantLimit.USER_PUBLISH_RATE, name))));
    }

    private void forgetIfIdle(UserCounts user) {
        if (user.connections == 0 && !hasLimit(user.name)) {
            users.remove(user.name);
        }
    }

    private boolean hasLimit(String user) {
        return !catalog.get().limits().of(TenantLimit.Scope.USER, user).isEmpty();
    }

    /** Drops what was kept for limits that the catalog no longer has. */
    public synchronized void forgetClearedLimits() {
        List.copyOf(users.values()).forEach(this::forgetIfIdle);
        timesReached.keySet().removeIf(key -> max(key.limit(), key.tenant()) == TenantLimits.UNLIMITED);
    }

    long max(TenantLimit limit, String tenant) {
        return catalog.get().limits().max(limit, tenant);
    }

    boolean hasSeveralVhosts() {
        return catalog.get().accounts().size() > 1;
    }

    Refusal refusal(TenantLimit limit, String tenant, String text) {
        countReached(limit, tenant);
        return new Refusal(Refusal.Reason.LIMIT_REACHED, limit.namedIn(text));
    }

    void countReached(TenantLimit limit, String tenant) {
        timesReached
                .computeIfAbsent(new TenantKey(limit, tenant), first -> new LongAdder())
                .increment();
    }

    /** What other nodes must know of this node, which is only about the users who have a limit. */
    public synchronized Map<String, UserActivity> report() {
        return users.values().stream()
                .filter(user -> hasLimit(user.name))
                .collect(Collectors.toMap(
                        user -> user.name,
                        user -> new UserActivity(user.connections, user.channels, user.publishes.limitedMessages())));
    }

    /**
     * The first report of a user charges no messages. They may have been published at any time, such as under a limit that
     * was later cleared.
     */
    public synchronized void acceptReport(String node, Map<String, UserActivity> report) {
        Map<String, UserActivity> earlier = requireNonNullElse(reportsByNode.put(node, report), Map.of());
        report.forEach((user, now) -> {
            long messages =
                    now.limitedMessages() - earlier.getOrDefault(user, now).limitedMessages();
            if (messages > 0 && hasLimit(user)) {
                countsOf(user).publishes.addFromOtherNode(messages);
            }
        });
    }

    /** The clients of a node that has gone must be able to connect to the others. */
    public synchronized void keepReportsOf(Set<String> nodes) {
        reportsByNode.keySet().retainAll(nodes);
    }

    private long onOtherNodes(String user, ToLongFunction<UserActivity> count) {
        long sum = 0;
        for (Map<String, UserActivity> report : reportsByNode.values()) {
            UserActivity activity = report.get(user);
            sum += activity == null ? 0 : count.applyAsLong(activity);
        }
        return sum;
    }

    /** This node's usage by these vhosts, and by every user who is connected or has a limit. */
    public synchronized List<LimitUsage> usage(List<LocalVhost> vhosts) {
        List<LimitUsage> usage = new ArrayList<>();
        for (LocalVhost vhost : vhosts) {
            usage.add(usage(
                    TenantLimit.VHOST_CONNECTIONS, vhost.name(), connectionsByVhost.getOrDefault(vhost.name(), 0)));
            usage.add(usage(TenantLimit.VHOST_QUEUES, vhost.name(), vhost.queueCount()));
            usage.add(usage(TenantLimit.VHOST_STORED_BYTES, vhost.name(), vhost.storedBytes()));
        }
        SortedSet<String> names = catalog.get().limits().tenants(TenantLimit.Scope.USER);
        names.addAll(users.keySet());
        for (String name : names) {
            UserCounts user = users.get(name);
            usage.add(usage(TenantLimit.USER_CONNECTIONS, name, user == null ? 0 : user.connections));
            usage.add(usage(TenantLimit.USER_CHANNELS, name, user == null ? 0 : user.channels));
            usage.add(usage(TenantLimit.USER_PUBLISH_RATE, name, user == null ? 0 : user.publishes.lastSecond()));
        }
        return usage;
    }

    private LimitUsage usage(TenantLimit limit, String tenant, long used) {
        LongAdder reached = timesReached.get(new TenantKey(limit, tenant));
        return new LimitUsage(limit, tenant, used, reached == null ? 0 : reached.sum());
    }
}
