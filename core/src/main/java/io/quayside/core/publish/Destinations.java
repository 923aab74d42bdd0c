package io.quayside.core.publish;

import io.quayside.core.message.Message;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.queue.Queue;
import io.quayside.core.topology.PeerQueues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The queues that one message goes to, each listed once.
 *
 * @param envelopes for the queues whose consumers get the message inside a notification envelope
 * @param senderId the producer's client id if a delay queue is among the queues, and must keep it. Otherwise empty
 * @param onlyThrough for each deduplicating exchange on the route, the queues that the message reaches in no other way
 * @param archives the archives of the exchanges on the route. A message that only they take is still unroutable
 */
public record Destinations(
        List<Queue> queues,
        Map<Queue, NotificationEnvelope> envelopes,
        String senderId,
        Map<String, List<Queue>> onlyThrough,
        List<Queue> archives) {
    static Destinations of(List<Queue> queues) {
        return new Destinations(queues, Map.of(), "", Map.of(), List.of());
    }

    /** The queues without one that only collects for a peer. Such a queue is always the last. */
    List<Queue> ownQueues() {
        return !queues.isEmpty()
                        && PeerQueues.includes(queues.get(queues.size() - 1).name())
                ? queues.subList(0, queues.size() - 1)
                : queues;
    }

    /** A message for a queue that is missing here counts as routed if the peer gets it, since the queue may be there. So does a duplicate that an exchange drops. */
    public boolean isRouted(Message message) {
        return !onlyThrough.isEmpty() || !(message.route().exchange().isEmpty() ? queues : ownQueues()).isEmpty();
    }

    Destinations withQueues(List<Queue> some) {
        return new Destinations(some, envelopes, senderId, onlyThrough, archives);
    }

    Destinations withArchives(List<Queue> others) {
        return others.equals(archives) ? this : new Destinations(queues, envelopes, senderId, onlyThrough, others);
    }

    List<Queue> queuesAndArchives() {
        if (archives.isEmpty()) {
            return queues;
        }
        List<Queue> all = new ArrayList<>(queues.size() + archives.size());
        all.addAll(queues);
        all.addAll(liveArchives());
        return all;
    }

    /** A transaction's message was routed when it was sent, and an archive may have been deleted since. */
    List<Queue> liveArchives() {
        for (Queue archive : archives) {
            if (archive.isRetired()) {
                return archives.stream().filter(each -> !each.isRetired()).toList();
            }
        }
        return archives;
    }

    Destinations withOnlyThrough(Map<String, List<Queue>> byExchange) {
        return new Destinations(queues, envelopes, senderId, byExchange, archives);
    }

    boolean deduplicatesByHeader() {
        for (Queue queue : queues) {
            if (queue.rules().deduplicatesByHeader()) {
                return true;
            }
        }
        return !onlyThrough.isEmpty();
    }

    Destinations withSender(String clientId) {
        return !clientId.isEmpty() && queues.stream().anyMatch(Queue::isDelayQueue)
                ? new Destinations(queues, envelopes, clientId, onlyThrough, archives)
                : this;
    }

    /** Puts the message's sequence number in a FIFO topic into the envelopes. */
    Destinations withSequence(long sequence) {
        Map<Queue, NotificationEnvelope> numbered = new HashMap<>(envelopes);
        numbered.replaceAll((queue, envelope) -> envelope.numbered(sequence));
        return new Destinations(queues, numbered, senderId, onlyThrough, archives);
    }
}
