package io.quayside.core.engine;

import io.quayside.core.consume.ConsumerManager;
import io.quayside.core.deadletter.DeadLetterComponents;
import io.quayside.core.dispatch.DispatchComponents;
import io.quayside.core.publish.Publisher;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Page;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.session.ConsumerRegistry;
import io.quayside.core.state.DamagedQueues;
import io.quayside.core.stream.StreamComponents;

/**
 * The work that no request asks for: delivering, expiring, trimming and dead-lettering. It learns of that work from the
 * queues' storage, and does it in slices.
 */
final class BackgroundWork implements QueueStorage.Listener {
    private final String vhost;
    private final ConsumerRegistry consumers;
    private final ConsumerManager consumerManager;
    private final DispatchComponents dispatch;
    private final DeadLetterComponents deadLetters;
    private final Publisher publisher;
    private final StreamComponents streams;
    private final DamagedQueues damagedQueues;

    BackgroundWork(VhostComponents parts, DamagedQueues damagedQueues) {
        this.vhost = parts.vhost.name();
        this.consumers = parts.sessions.consumers;
        this.consumerManager = parts.consume.consumers;
        this.dispatch = parts.dispatch;
        this.deadLetters = parts.deadLetters;
        this.publisher = parts.publish.publisher;
        this.streams = parts.streams;
        this.damagedQueues = damagedQueues;
    }

    /** Does a slice of the work that earlier requests have caused. */
    void catchUp() {
        deadLetters.processor.work();
        deadLetters.trimmer.work();
        streams.work();
        dispatch.dispatcher.work();
        publisher.publishTraces();
    }

    /** Does a slice of the expiry that timers have found due. */
    void expire() {
        deadLetters.deadlines.work();
    }

    boolean hasWork() {
        return consumers.anyScheduled()
                || streams.hasWork()
                || deadLetters.deadlines.hasWork()
                || deadLetters.trimmer.hasWork()
                || deadLetters.processor.hasWork();
    }

    @Override
    public void readyChanged(Queue queue) {
        consumers.schedule(queue);
        deadLetters.trimmer.watch(queue);
        if (queue.isStream()) {
            streamDue(queue);
        }
    }

    @Override
    public void streamDue(Queue stream) {
        streams.upkeep.watch(stream);
    }

    @Override
    public void entryDue(Queue queue, Entry entry) {
        deadLetters.deadlines.entryDue(queue, entry);
    }

    @Override
    public void groupReleased(Queue queue, long messageId) {
        consumers.offerAgainFrom(queue, messageId);
    }

    @Override
    public void pageDue(Page page) {
        dispatch.duePages.add(page);
    }

    @Override
    public void damaged(Queue queue, String what) {
        damagedQueues.add(queue, what);
        consumerManager.refuseAll(queue, DamagedQueues.refusal(vhost, queue));
    }
}
