package io.quayside.core.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.access.Principal;
import io.quayside.core.api.Alarm;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.audit.Backpressure;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.report.ConnectionInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Events are told apart by their times. */
@Timeout(60)
class EventPublisherTest {
    private static final long LIMIT_BYTES = 1 << 20;

    private final ScriptedVhost root = new ScriptedVhost();
    private final ScriptedVhost tenant = new ScriptedVhost();
    private final Backpressure backpressure = new Backpressure();
    private final MemoryTree memory =
            new MemoryTree(MemoryPlan.ofHeap(64 << 20).withLimit(Budget.AUDIT_EVENTS, LIMIT_BYTES));
    private final Map<String, Vhost> vhosts = Map.of("/", root, "tenant", tenant);
    private final EventPublisher publisher =
            new EventPublisher(name -> Optional.of(vhosts.get(name)), vhosts::containsKey, backpressure, memory);

    private static final class ScriptedVhost implements Vhost {
        final BlockingQueue<AuditEvent> published = new LinkedBlockingQueue<>();
        volatile CompletableFuture<Void> answers = CompletableFuture.completedFuture(null);
        volatile boolean hasLeader = true;

        @Override
        @SuppressWarnings("unchecked")
        public <R> R administer(Request<R> request) throws IOException {
            answers.join();
            if (!hasLeader) {
                throw new IOException("there is no leader");
            }
            published.addAll(((Request.PublishEvents) request).events());
            Object isBound = true;
            return (R) isBound;
        }

        List<Long> take(int count) throws InterruptedException {
            List<Long> times = new ArrayList<>();
            while (times.size() < count) {
                times.add(published.take().time());
            }
            return times;
        }

        @Override
        public String name() {
            return "scripted";
        }

        @Override
        public Alarm alarm() {
            return null;
        }

        @Override
        public VhostConnection connect(
                Principal principal, ConnectionInfo info, Executor executor, VhostConnection.Listener listener) {
            throw new UnsupportedOperationException();
        }
    }

    @AfterEach
    void close() {
        publisher.close();
        assertThat(memory.usedBytes(Budget.AUDIT_EVENTS)).isZero();
    }

    private static List<Long> times(int count) {
        return LongStream.range(0, count).boxed().toList();
    }

    /** As a client does, waits after each event for as long as it is told to. */
    private void cause(int count, String vhost) {
        for (long time : times(count)) {
            publisher.accept(
                    new AuditEvent(time, Actor.SERVER, AuditAction.of("key").with("vhost", vhost), ""));
            backpressure.awaitRelief();
            assertThat(memory.usedBytes(Budget.AUDIT_EVENTS)).isLessThan(LIMIT_BYTES + 2000);
        }
    }

    @Test
    void aBurstFarBeyondTheMemoryArrivesWholeAndInOrder() throws InterruptedException {
        cause(20_000, "unbound");

        assertThat(root.take(20_000)).isEqualTo(times(20_000));
    }

    @Test
    void aVhostWithoutALeaderHoldsUpNoOtherAndGetsItsEventsLater() throws InterruptedException {
        root.hasLeader = false;

        cause(500, "tenant");
        assertThat(tenant.take(500)).isEqualTo(times(500));
        root.hasLeader = true;

        assertThat(root.take(500)).isEqualTo(times(500));
    }

    @Test
    void aVhostThatHangsLetsClientsGoOnAndIsToldHowManyEventsFoundNoRoom() throws InterruptedException {
        root.answers = new CompletableFuture<>();

        cause(10_000, "/");
        root.answers.complete(null);

        int kept = 0;
        AuditEvent event = root.published.take();
        for (; event.action().key().equals("key"); event = root.published.take()) {
            assertThat(event.time()).isEqualTo(kept++);
        }
        assertThat(kept).isGreaterThan(EventOutbox.MAX_WITHOUT_PRESSURE);
        assertThat(event.action()).isEqualTo(AuditAction.of("events.dropped").with("count", 10_000 - kept));
    }
}
