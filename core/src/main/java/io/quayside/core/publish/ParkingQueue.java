package io.quayside.core.publish;

import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Queue;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueSetting;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The queue {@link QueueDefinition#PARKED}, which keeps the dead letters that no other queue takes. */
public record ParkingQueue(TopologyState topology, FactRecorder recorder, Enqueuer enqueuer, Timers timers) {
    private static final QueueDefinition DEFINITION = QueueDefinition.durable(
            QueueDefinition.PARKED,
            QueuePreset.DECLARED,
            Map.of(QueueSetting.MESSAGE_TTL.key(), Value.of(Duration.ofDays(14).toMillis())));

    /** Creates the queue if it is missing. */
    public Queue queue() {
        Queue queue = topology.queue(QueueDefinition.PARKED);
        return queue != null ? queue : recorder.createQueue(DEFINITION);
    }

    public void park(Queue from, Message message, Death.Reason reason) {
        Queue parked = queue();
        enqueuer.store(
                message.deadLettered(from.name(), reason, 0, false, Route.toQueue(parked.name()), timers.now()),
                List.of(parked),
                0);
    }
}
