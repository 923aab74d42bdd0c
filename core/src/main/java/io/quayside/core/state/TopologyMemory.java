package io.quayside.core.state;

import io.quayside.core.access.Principal;
import io.quayside.core.api.Refusal;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.tenant.Headroom;
import io.quayside.core.topology.ExchangeRoute;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.TopicSubscription;
import java.util.HashMap;
import java.util.Map;

/**
 * The memory of a vhost's queues, exchanges, bindings and subscriptions, and which users have declared them. Nothing
 * stores who declared what, so after a restart only new declarations count against their users.
 */
public final class TopologyMemory {
    /** The heap that a queue takes with a short name and one message. */
    private static final int QUEUE_BYTES = 2500;

    private static final int EXCHANGE_BYTES = 1000;

    /** For a binding or a subscription. */
    private static final int ROUTE_BYTES = 700;

    private static final int RESERVE_DIVISOR = 32;

    private final MemoryAccount account;
    private final Map<Object, Declarer> declarersByItem = new HashMap<>();
    private final Map<String, Declarer> declarersByName = new HashMap<>();

    private static final class Declarer {
        final String name;
        long bytes;

        Declarer(String name) {
            this.name = name;
        }
    }

    /** Identifies a subscription, whose attributes may change. */
    private record SubscriptionEnds(String exchange, String queue) {}

    TopologyMemory(MemoryAccount account) {
        this.account = account;
    }

    /**
     * Call this just before the resource is created.
     *
     * @throws Refusal if there is no memory left for this user
     */
    public void admit(Resource resource, Principal user) {
        admitItem(resource, user);
    }

    /** As {@link #admit(Resource, Principal)}, for a binding or a subscription. */
    public void admit(ExchangeRoute route, Principal user) {
        admitItem(itemOf(route), user);
    }

    /** What an operator imports may use the users' reserve. */
    private void admitItem(Object item, Principal user) {
        if (user.isServer()) {
            if (account.isOverAllowance()) {
                throw exhausted("");
            }
            return;
        }
        Declarer declarer = declarersByName.getOrDefault(user.user(), new Declarer(user.user()));
        if (!Headroom.allowsMemory(account, declarer.bytes, bytesOf(item), RESERVE_DIVISOR)) {
            throw exhausted(" for user '" + declarer.name + "'");
        }
        if (declarersByItem.putIfAbsent(item, declarer) == null) {
            declarer.bytes += bytesOf(item);
            declarersByName.put(declarer.name, declarer);
        }
    }

    private static Refusal exhausted(String forWhom) {
        return new Refusal(
                Refusal.Reason.EXHAUSTED,
                "the server's memory holds no more queues, exchanges or bindings" + forWhom
                        + "; delete some, or give it a larger heap");
    }

    void release(Resource resource) {
        releaseItem(resource);
    }

    void release(ExchangeRoute route) {
        releaseItem(itemOf(route));
    }

    private void releaseItem(Object item) {
        Declarer declarer = declarersByItem.remove(item);
        if (declarer != null) {
            declarer.bytes -= bytesOf(item);
            if (declarer.bytes == 0) {
                declarersByName.remove(declarer.name);
            }
        }
    }

    private static Object itemOf(ExchangeRoute route) {
        return route instanceof TopicSubscription subscription
                ? new SubscriptionEnds(subscription.exchange(), subscription.queue())
                : route;
    }

    private static int bytesOf(Object item) {
        if (item instanceof Resource resource) {
            return resource.isQueue() ? QUEUE_BYTES : EXCHANGE_BYTES;
        }
        return ROUTE_BYTES;
    }

    void setCounts(long queues, long exchanges, long routes) {
        account.set(queues * QUEUE_BYTES + exchanges * EXCHANGE_BYTES + routes * ROUTE_BYTES);
    }
}
