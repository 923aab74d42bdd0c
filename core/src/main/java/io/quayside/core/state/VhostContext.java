package io.quayside.core.state;

import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.QueueStorage;
import io.quayside.core.tenant.VhostQuota;
import io.quayside.core.time.Timers;
import java.util.random.RandomGenerator;

/** What every package of a vhost builds on. Only the writer's thread may use it. */
public record VhostContext(
        String name,
        VhostState state,
        FactRecorder recorder,
        QueueStorage storage,
        DiskReads reads,
        StreamReads streamReads,
        Timers timers,
        ResourceAlarm alarm,
        VhostQuota quota,
        MessageReader reader,
        RandomGenerator random) {
    public TopologyState topology() {
        return state.topology();
    }
}
