package io.quayside.core.api;

import io.quayside.core.report.VhostEventCounter;
import io.quayside.core.report.VhostSample;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.QueueDefinition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A vhost whose writer runs in this process. Any thread can read these values without waiting for the writer. */
public interface LocalVhost extends Vhost {
    ResourceDirectory<QueueDefinition> queues();

    ResourceDirectory<ExchangeDefinition> exchanges();

    VhostEventCounter events();

    /** Rises with each change to a queue, exchange, binding, subscription or policy. */
    long topologyVersion();

    /** True if anything is bound to the event exchange. */
    boolean hasEventBindings();

    /** The names of the queues for direct replies, which no report or export lists. */
    List<String> directReplyQueues();

    /** How many queues clients can list, as of the writer's last turn. */
    int queueCount();

    /** The size of all messages, each counted once for every queue that has it, as of the writer's last turn. */
    long storedBytes();

    /** @param peer null to end the link */
    void setPeer(@Nullable PeerBroker peer);

    /** True if the memory for messages that wait for the disk has room for this many more bytes. */
    boolean hasRoomToPublish(long bytes);

    /** Counts bytes that a protocol had to accept in spite of the alarm. Returns the total since the alarm began. */
    long addBytesDuringAlarm(long bytes);

    /** False if the writer has stopped, or has been stuck for a minute. */
    boolean isResponsive();

    /**
     * Samples what has changed since the last call. It does not wake an idle writer, and never completes if the writer stops.
     *
     * @param everyQueue asks for a complete sample
     */
    CompletableFuture<VhostSample> sample(boolean everyQueue);
}
