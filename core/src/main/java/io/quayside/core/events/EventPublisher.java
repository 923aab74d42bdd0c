package io.quayside.core.events;

import io.quayside.core.access.Catalog;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.audit.Backpressure;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryTree;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends audit events to the event exchange of the default vhost, and to that of the vhost that they concern. Each vhost has
 * its own {@link EventOutbox}, because it may be on another node, have an alarm or have no leader. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A task deals with its own failures.
public final class EventPublisher implements Consumer<AuditEvent>, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(EventPublisher.class);
    private static final int MAX_THREADS = 8;

    /** A vhost that takes longer to answer counts as stalled, which bounds how long it can hold up clients or a stop. */
    private static final long STALL_MILLIS = 2000;

    private static final long RETRY_MILLIS = 250;

    /** Spares another node a call for each event, when the last call found nothing bound there. */
    private static final long UNBOUND_REST_MILLIS = 100;

    private final Function<String, Optional<Vhost>> vhosts;
    private final Predicate<String> mayHaveBindings;
    private final Backpressure backpressure;
    private final MemoryTree memory;
    private final ScheduledThreadPoolExecutor threads = new ScheduledThreadPoolExecutor(
            MAX_THREADS, EventPublisher::newThread, new ThreadPoolExecutor.DiscardPolicy());

    /** Each outbox has exactly one {@link #send} scheduled or running, which removes the outbox when it is empty. */
    private final Map<String, EventOutbox> outboxes = new HashMap<>();

    private boolean closed;

    /** @param mayHaveBindings false for a vhost whose event exchange is known to be unused. It must not block */
    public EventPublisher(
            Function<String, Optional<Vhost>> vhosts,
            Predicate<String> mayHaveBindings,
            Backpressure backpressure,
            MemoryTree memory) {
        this.vhosts = vhosts;
        this.mayHaveBindings = mayHaveBindings;
        this.backpressure = backpressure;
        this.memory = memory;
        threads.setKeepAliveTime(10, TimeUnit.SECONDS);
        threads.allowCoreThreadTimeOut(true);
    }

    private static Thread newThread(Runnable task) {
        Thread thread = new Thread(task, "audit-events");
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public void accept(AuditEvent event) {
        String concerned = event.action().vhost().orElse(Catalog.DEFAULT_VHOST);
        if (mayHaveBindings.test(Catalog.DEFAULT_VHOST)) {
            add(Catalog.DEFAULT_VHOST, event);
        }
        if (!concerned.equals(Catalog.DEFAULT_VHOST) && mayHaveBindings.test(concerned)) {
            add(concerned, event);
        }
    }

    private synchronized void add(String vhost, AuditEvent event) {
        if (closed) {
            return;
        }
        EventOutbox outbox = outboxes.get(vhost);
        if (outbox == null) {
            outbox = new EventOutbox(vhost, memory.open(Budget.AUDIT_EVENTS), backpressure);
            outbox.add(event);
            outboxes.put(vhost, outbox);
            schedule(outbox, 0);
        } else {
            outbox.add(event);
        }
    }

    /** The time limit starts now, so that it also covers a wait for a thread while other vhosts hold them all. */
    private void schedule(EventOutbox outbox, long delayMillis) {
        CompletableFuture<Void> answered = new CompletableFuture<>();
        answered.orTimeout(delayMillis + STALL_MILLIS, TimeUnit.MILLISECONDS).exceptionally(late -> {
            stall(outbox);
            return null;
        });
        threads.schedule(
                () -> {
                    long restMillis = send(outbox);
                    answered.complete(null);
                    continueOrRemove(outbox, restMillis);
                },
                delayMillis,
                TimeUnit.MILLISECONDS);
    }

    /** Returns how long to rest before the next call. */
    private long send(EventOutbox outbox) {
        List<AuditEvent> batch = outbox.nextBatch();
        int waiting = outbox.size();
        try {
            Optional<Vhost> vhost = vhosts.apply(outbox.vhost());
            if (batch.isEmpty() || (vhost.isPresent() && vhost.get().administer(new Request.PublishEvents(batch)))) {
                outbox.remove(batch.size());
                return 0;
            }
            // A binding that is made from now on is owed none of the events that waited before the call.
            outbox.remove(waiting);
            return UNBOUND_REST_MILLIS;
        } catch (IOException | RuntimeException e) {
            LOG.debug("Audit events wait for vhost '{}': {}", outbox.vhost(), e.getMessage());
            stall(outbox);
            return RETRY_MILLIS;
        }
    }

    private synchronized void stall(EventOutbox outbox) {
        outbox.stall();
        notifyAll();
    }

    private synchronized void continueOrRemove(EventOutbox outbox, long restMillis) {
        if (outbox.size() > 0 || restMillis > 0) {
            schedule(outbox, restMillis);
        } else {
            outboxes.remove(outbox.vhost());
            outbox.close();
        }
        notifyAll();
    }

    /** First waits for the events whose vhosts still take them. */
    @Override
    public synchronized void close() {
        closed = true;
        try {
            while (outboxes.values().stream().anyMatch(EventOutbox::isMoving)) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        threads.shutdownNow();
        outboxes.values().forEach(EventOutbox::close);
    }
}
