package io.quayside.core.vhost;

import io.quayside.core.message.Notice;
import io.quayside.core.queue.Queue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The queues that one message goes to, each once.
 *
 * @param notices for those whose consumers get it in SNS's envelope
 * @param senderId the producer's client id if a waiting room is among the queues, and so must keep it; otherwise empty
 */
record Destinations(List<Queue> queues, Map<Queue, Notice> notices, String senderId) {
    static Destinations bare(List<Queue> queues) {
        return new Destinations(queues, Map.of(), "");
    }

    Destinations only(List<Queue> some) {
        return new Destinations(some, notices, senderId);
    }

    Destinations sentBy(String clientId) {
        return !clientId.isEmpty() && queues.stream().anyMatch(Queue::isWaitingRoom)
                ? new Destinations(queues, notices, clientId)
                : this;
    }

    /** With the message's number in a FIFO topic. */
    Destinations numbered(long sequence) {
        Map<Queue, Notice> numbered = new HashMap<>(notices);
        numbered.replaceAll((queue, notice) -> notice.numbered(sequence));
        return new Destinations(queues, numbered, senderId);
    }
}
