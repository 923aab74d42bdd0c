package io.quayside.core.vhost;

import io.quayside.core.queue.Depot;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.Damage;
import io.quayside.core.request.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queues with a page that cannot be read. Such a queue still stores what is published, so that producers and the other
 * queues of a fan-out go on. It delivers nothing, since consumers would not know that messages are missing.
 */
final class DamagedQueues {
    private static final Logger LOG = LoggerFactory.getLogger(DamagedQueues.class);

    private final String vhost;
    private final Namespace names;
    private final Depot depot;
    private final Map<Queue, Damage> byQueue = new LinkedHashMap<>();
    private volatile List<Damage> all = List.of();

    DamagedQueues(String vhost, Namespace names, Depot depot) {
        this.vhost = vhost;
        this.names = names;
        this.depot = depot;
    }

    static Refusal refusal(String vhost, Queue queue) {
        return new Refusal(Refusal.Reason.DAMAGED, new Damage(vhost, queue.name(), "").summary());
    }

    /** The page may have been consumed or stored again since the journal looked at it. */
    void pageIsDamaged(long pageId) {
        names.queues().stream()
                .flatMap(queue -> queue.pages().stream())
                .filter(page -> page.storedAs() == pageId)
                .findFirst()
                .ifPresent(depot::unreadable);
    }

    void add(Queue queue, String what) {
        Damage damage = new Damage(vhost, queue.name(), what);
        LOG.error("The {}", damage.text());
        byQueue.putIfAbsent(queue, damage);
        all = List.copyOf(byQueue.values());
    }

    /** To purge or delete a queue ends its damage. */
    void forgetThosePurged() {
        if (!byQueue.isEmpty() && byQueue.keySet().removeIf(queue -> !queue.isDamaged())) {
            all = List.copyOf(byQueue.values());
        }
    }

    /** Any thread may ask. */
    List<Damage> all() {
        return all;
    }
}
