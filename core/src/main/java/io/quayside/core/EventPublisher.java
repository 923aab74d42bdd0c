package io.quayside.core;

import io.quayside.core.access.Catalog;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.topology.ExchangeDefinition;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends audit events to the event exchange of the default vhost, and to that of the vhost that they concern. It has its own
 * thread, because such a vhost may be on another node, or have no leader.
 */
final class EventPublisher implements Consumer<AuditEvent>, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(EventPublisher.class);
    private static final int MAX_WAITING = 2000;
    private static final int MAX_BATCH = 200;

    private final Function<String, Optional<Vhost>> vhosts;
    private final BlockingQueue<AuditEvent> waiting = new ArrayBlockingQueue<>(MAX_WAITING);
    private final AtomicLong dropped = new AtomicLong();

    /** One waiting task is enough, because it takes every event. */
    private final ExecutorService thread = new ThreadPoolExecutor(
            0,
            1,
            10,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            EventPublisher::newThread,
            new ThreadPoolExecutor.DiscardPolicy());

    EventPublisher(Function<String, Optional<Vhost>> vhosts) {
        this.vhosts = vhosts;
    }

    private static Thread newThread(Runnable task) {
        Thread thread = new Thread(task, "audit-events");
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public void accept(AuditEvent event) {
        if (!waiting.offer(event)) {
            dropped.incrementAndGet();
        }
        thread.execute(this::publishWaiting);
    }

    private void publishWaiting() {
        for (List<AuditEvent> batch = new ArrayList<>(); waiting.drainTo(batch, MAX_BATCH) > 0; batch.clear()) {
            publish(Catalog.DEFAULT_VHOST, List.copyOf(batch));
            batch.stream()
                    .collect(Collectors.groupingBy(
                            event -> event.action().vhost().orElse(Catalog.DEFAULT_VHOST)))
                    .forEach((vhost, events) -> {
                        if (!vhost.equals(Catalog.DEFAULT_VHOST)) {
                            publish(vhost, events);
                        }
                    });
        }
        long count = dropped.getAndSet(0);
        if (count > 0) {
            LOG.info(
                    "{} audit events came too fast for {}, and are only in this log", count, ExchangeDefinition.EVENTS);
        }
    }

    private void publish(String name, List<AuditEvent> events) {
        try {
            Optional<Vhost> vhost = vhosts.apply(name);
            if (vhost.isPresent()) {
                vhost.get().administer(new Request.PublishEvents(events));
            }
        } catch (IOException | Refusal e) {
            LOG.debug("Audit events did not reach vhost '{}': {}", name, e.getMessage());
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
