package io.quayside.core.stream;

import io.quayside.core.api.Request;
import io.quayside.core.dispatch.SelectorEvaluator;
import io.quayside.core.message.Message;
import io.quayside.core.publish.Enqueuer;
import io.quayside.core.publish.QueueAdmission;
import io.quayside.core.queue.Queue;
import io.quayside.core.state.VhostContext;
import java.util.List;

/** Puts a copy of a stream's message into a queue. A message's id is its place in a queue, so the copy is stored again. */
record MessageCopier(VhostContext vhost, Enqueuer enqueuer, QueueAdmission admission, SelectorEvaluator selectors) {
    /** Past either of these, a copy is not delivered soon, and would only push other queues' messages out of the cache. */
    private static final int CACHED_MESSAGES = 1024;

    private static final int CACHED_BYTES = 2 << 20;

    /** False while the copy would push another message out, or be refused. */
    boolean hasRoom(Queue destination, Message message) {
        return admission.hasRoomFor(destination, message.body().length);
    }

    boolean hasRoomInVhost(Message message) {
        return vhost.quota().hasRoomForBytes(vhost.storage().storedBytes(), message.size());
    }

    /** False if the queue has a selector of its own, which the message does not pass, or if the message would circle. */
    boolean isWanted(Queue destination, Message message) {
        return !message.wouldCircleIn(destination.name())
                && selectors.selects(destination.rules().selector(), message, 0);
    }

    /**
     * The copy is persistent, because the progress of the copying is. It has no time to live, which ran out in the stream, and
     * is never dropped as a duplicate.
     */
    void copy(Message message, Queue destination) {
        enqueuer.store(message.persistentWithoutTtl(), List.of(destination), Request.QUEUE_DEFAULT);
        if (destination.readyCount() > CACHED_MESSAGES || destination.readyBytes() > CACHED_BYTES) {
            vhost.storage().forgetStoredBody(vhost.state().lastMessageId());
        }
    }
}
