package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who takes from one queue. They are served in turn, whatever their door. */
final class Line {
    final Queue queue;
    final Set<Subscription> subscriptions = new LinkedHashSet<>();

    final Set<Pull> pulls = new LinkedHashSet<>();

    /** Those who may have room, the next one first. One without room leaves, and joins again when it has some. */
    final Set<Taker> waiting = new LinkedHashSet<>();

    /** Those who want an answer as soon as the queue is dry. */
    final Set<Taker> impatient = new LinkedHashSet<>();

    /** The connection that an exclusive queue belongs to. */
    @Nullable
    Mailbox owner;

    /** The journal position of the fact that lets its messages go out unrecorded. */
    long exposedAt;

    boolean reading;
    boolean stirred;

    Line(Queue queue) {
        this.queue = queue;
    }

    @Nullable
    Taker next() {
        return waiting.isEmpty() ? null : waiting.iterator().next();
    }

    void sendToBack(Taker taker) {
        if (waiting.size() > 1 && waiting.remove(taker)) {
            waiting.add(taker);
        }
    }

    void leave(Taker taker) {
        waiting.remove(taker);
        impatient.remove(taker);
        taker.holder.mailbox.stalled.remove(taker);
    }
}
