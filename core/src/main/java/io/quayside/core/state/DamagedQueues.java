package io.quayside.core.state;

import io.quayside.core.api.Refusal;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.report.Damage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queues that have a page which cannot be read. Such a queue still stores what is published, so that its producers
 * and the other queues of a fan-out carry on. It delivers nothing, because its consumers would not know that messages
 * are missing.
 */
public final class DamagedQueues {
    private static final Logger LOG = LoggerFactory.getLogger(DamagedQueues.class);

    private final String vhost;
    private final TopologyState topology;
    private final QueueStorage storage;
    private final Map<Queue, Damage> byQueue = new LinkedHashMap<>();
    private volatile List<Damage> all = List.of();

    public DamagedQueues(String vhost, TopologyState topology, QueueStorage storage) {
        this.vhost = vhost;
        this.topology = topology;
        this.storage = storage;
    }

    public static Refusal refusal(String vhost, Queue queue) {
        return new Refusal(Refusal.Reason.DAMAGED, new Damage(vhost, queue.name(), "").summary());
    }

    /** Ignores a page that has been consumed, or stored again, since the journal found the damage. */
    public void pageIsDamaged(long pageId) {
        topology.queues().stream()
                .flatMap(queue -> queue.pages().stream())
                .filter(page -> page.storedPageId() == pageId)
                .findFirst()
                .ifPresent(storage::onUnreadablePage);
        topology.queues().stream()
                .filter(Queue::isStream)
                .forEach(stream -> stream.log().onUnreadablePage(pageId));
    }

    public void add(Queue queue, String what) {
        Damage damage = new Damage(vhost, queue.name(), what);
        LOG.error("The {}", damage.text());
        byQueue.putIfAbsent(queue, damage);
        all = List.copyOf(byQueue.values());
    }

    /** Purging or deleting a queue ends its damage. */
    public void forgetPurgedQueues() {
        if (!byQueue.isEmpty() && byQueue.keySet().removeIf(queue -> !queue.isDamaged())) {
            all = List.copyOf(byQueue.values());
        }
    }

    /** Any thread may call it. */
    public List<Damage> all() {
        return all;
    }
}
