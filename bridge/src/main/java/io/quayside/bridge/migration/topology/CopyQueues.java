package io.quayside.bridge.migration.topology;

import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.Request;
import io.quayside.core.message.Value;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The queues in which the vhost keeps a copy of every routed message, until an inventory that began after the message has
 * been followed. The copies go to two queues in turn, so that the older ones can be purged at once.
 */
final class CopyQueues {
    private static final Map<String, Value> LIMITS = Map.of(
            QueueSetting.MAX_LENGTH_BYTES.key(), Value.of(PeerQueues.MAX_BYTES),
            QueueSetting.MAX_LENGTH.key(), Value.of(PeerQueues.MAX_MESSAGES));
    private static final int BROWSED_AT_ONCE = 1000;

    private final AtomicInteger current = new AtomicInteger();
    private boolean isEarlierPurged = true;

    interface CopyHandler {
        void accept(List<Delivery> copies) throws IOException;
    }

    /** Also creates the queue for unrouted messages. */
    static void create(BlockingSession session) throws IOException {
        for (String name : PeerQueues.ROUTED) {
            create(session, name, LIMITS);
        }
        create(session, PeerQueues.UNROUTED, Map.of());
    }

    static void create(BlockingSession session, String name, Map<String, Value> limits) throws IOException {
        if (session.ask(new Request.ReportQueues(name, false)).isEmpty()) {
            session.ask(new Request.DeclareServerNamedQueue(
                    QueueDefinition.durable(name, QueuePreset.DECLARED, QueueSetting.CLASSIC_SETTINGS)
                            .withChanges(limits)));
        }
    }

    /** Any thread may call it. */
    String current() {
        return PeerQueues.ROUTED.get(current.get());
    }

    private String earlier() {
        return PeerQueues.ROUTED.get(1 - current.get());
    }

    void beforeInventory() {
        if (isEarlierPurged) {
            current.set(1 - current.get());
            isEarlierPurged = false;
        }
    }

    void afterInventoryIsFollowed(BlockingSession session) throws IOException {
        if (session.ask(new Request.InspectQueue(earlier())).ready() > 0) {
            session.ask(new Request.PurgeQueue(earlier(), false));
        }
        isEarlierPurged = true;
    }

    /** Shows the copies up to this message, a slice at a time. */
    void browse(BlockingSession session, long lastMessageId, CopyHandler handler) throws IOException {
        for (String queue : List.of(earlier(), current())) {
            Request.Browsed slice = new Request.Browsed(List.of(), 0, BrowsePosition.START, false);
            while (!slice.atEnd() && slice.position().lastIdIn(0) < lastMessageId) {
                slice = session.ask(new Request.Browse(queue, null, slice.position(), BROWSED_AT_ONCE));
                handler.accept(slice.deliveries().stream()
                        .filter(copy -> copy.receipt().messageId() <= lastMessageId)
                        .toList());
            }
        }
    }
}
