package io.quayside.interop.limits;

import static org.awaitility.Awaitility.await;

import io.quayside.bench.VhostDefinitions;
import io.quayside.bench.stress.Disturbance;
import io.quayside.bench.stress.FailingEndpoints;
import io.quayside.bench.stress.QueueDisturbances;
import io.quayside.bench.stress.RunningDisturbances;
import io.quayside.bench.stress.WellBehavedClient;
import io.quayside.interop.fixtures.SmallHeapServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The stress benchmark at an eighth of its size, and with no clock. */
@Tag("slow")
@Tag("heavy")
class StressTest {
    private static final int DIVISOR = 8;
    private static final long NEARLY_NOTHING_BYTES = 8 << 20;

    @Test
    void aClientInAnotherVhostSeesNoErrorWhileEverythingGoesWrongAtOnce() throws Exception {
        try (SmallHeapServer small = new SmallHeapServer()) {
            small.management.load(WellBehavedClient.DEFINITIONS);
            small.management.load(VhostDefinitions.named(QueueDisturbances.VHOSTS));
            try (FailingEndpoints endpoints = new FailingEndpoints(() -> small.at, DIVISOR);
                    WellBehavedClient client = new WellBehavedClient(small.at)) {
                QueueDisturbances queues = new QueueDisturbances(() -> small.at, DIVISOR);
                List<Disturbance> all = new ArrayList<>(queues.all());
                all.add(queues.exhaustMemory());
                all.addAll(endpoints.disturbances());

                try (RunningDisturbances running = new RunningDisturbances(all)) {
                    await().atMost(Duration.ofMinutes(3)).pollInSameThread().until(() -> {
                        client.makeRound(new Histogram(1));
                        return running.progress().values().stream().allMatch(count -> count >= 10)
                                && small.management
                                                .json("memory")
                                                .path("common_free_bytes")
                                                .asLong()
                                        < NEARLY_NOTHING_BYTES;
                    });
                }
            }
            small.requireUnharmed();
        }
    }
}
