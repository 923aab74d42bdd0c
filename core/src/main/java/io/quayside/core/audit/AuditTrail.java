package io.quayside.core.audit;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Writes this node's audit events to the log, keeps the latest of them, and tells its listeners. Thread-safe. */
public final class AuditTrail {
    public static final int KEPT_EVENTS = 1000;
    static final int REFUSALS_PER_HOST = 20;
    static final int REFUSALS_IN_ALL = 100;

    private static final Logger LOG = LoggerFactory.getLogger("quayside.audit");

    private final InstantSource clock;
    private final FloodLimiter refusals;
    private final Deque<AuditEvent> latest = new ArrayDeque<>();
    private final List<Consumer<AuditEvent>> listeners = new CopyOnWriteArrayList<>();
    private final Backpressure backpressure = new Backpressure();
    private volatile boolean isLogged = true;

    public AuditTrail(InstantSource clock) {
        this.clock = clock;
        this.refusals = new FloodLimiter(REFUSALS_PER_HOST, REFUSALS_IN_ALL, clock, this::recordSkipped);
    }

    /** The listener runs on the thread that records an event, and must not block. */
    public void addListener(Consumer<AuditEvent> listener) {
        listeners.add(listener);
    }

    /** For a broker that only rehearses changes. In the log, its events would pass for those of the real server. */
    public void keepOutOfLog() {
        isLogged = false;
    }

    /** Recording never waits. A client whose action has been recorded waits here before its next action. */
    public Backpressure backpressure() {
        return backpressure;
    }

    public void record(Actor actor, AuditAction action) {
        add(new AuditEvent(clock.millis(), actor, action, ""));
    }

    /** In a flood, the refusal is only counted. */
    public void recordRefusal(Actor actor, AuditAction action, String reason) {
        if (refusals.admits(actor.host())) {
            add(new AuditEvent(clock.millis(), actor, action, reason));
        }
    }

    public void recordRefusedLogin(Actor actor, String reason) {
        recordRefusal(actor, AuditAction.of("user.authentication.failure").with("name", actor.user()), reason);
    }

    private void recordSkipped(String host, long count) {
        add(new AuditEvent(
                clock.millis(),
                new Actor("", host, ""),
                AuditAction.of("refusals.skipped").with("count", count),
                "too many refusals to log each one"));
    }

    /** Records the counts of a flood that is still going on. */
    public void flush() {
        refusals.reportSkipped();
    }

    /** The latest events, oldest first. */
    public List<AuditEvent> latest() {
        synchronized (latest) {
            return List.copyOf(latest);
        }
    }

    private void add(AuditEvent event) {
        if (isLogged) {
            log(event);
        }
        synchronized (latest) {
            if (latest.size() == KEPT_EVENTS) {
                latest.removeFirst();
            }
            latest.addLast(event);
        }
        listeners.forEach(listener -> listener.accept(event));
    }

    /** The fields are also in the logging context, which a log in JSON shows as an object. */
    private static void log(AuditEvent event) {
        if (!LOG.isInfoEnabled()) {
            return;
        }
        Map<String, String> texts = new LinkedHashMap<>();
        event.fields().forEach((name, value) -> texts.put(name, AuditAction.asText(value)));
        String line = texts.entrySet().stream()
                .map(field -> field.getKey() + "=" + quoted(field.getValue()))
                .collect(Collectors.joining(" "));

        texts.put("event", event.action().key());
        texts.forEach(MDC::put);
        try {
            LOG.info("Audit: {} {}", event.action().key(), line);
        } finally {
            texts.keySet().forEach(MDC::remove);
        }
    }

    private static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
