package io.quayside.core.report;

import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue at one moment. The counts are exact.
 *
 * @param policies the policies that apply, the user's first
 * @param waitingDeadLetters the dead letters that wait for a target that is full or missing
 * @param oldestArrival when the oldest ready message arrived, or 0 if there is none or the age was not asked for
 * @param owner the connection that the queue is exclusive to
 * @param idleSince when a message last came or went, or 0 if the queue is busy or has not been used since the start
 * @param exclusiveConsumer the tag of the consumer that keeps all others out
 * @param singleActiveConsumer the tag of the consumer whose turn it is, if the queue serves one at a time
 * @param stream null unless the queue is a stream, whose messages do not count as ready
 * @param position null unless the queue reads a stream. Its lag counts as ready
 */
public record QueueReport(
        String vhost,
        QueueDefinition definition,
        QueueRules rules,
        List<Policy> policies,
        long ready,
        int leased,
        int delayed,
        long waitingDeadLetters,
        boolean damaged,
        long readyBytes,
        long oldestArrival,
        int consumers,
        int waitingReceives,
        long polledAt,
        @Nullable ConnectionInfo owner,
        EventCounts counts,
        List<Protocol> producerProtocols,
        List<Protocol> consumerProtocols,
        long leasedBytes,
        DepthRates depthRates,
        long idleSince,
        int consumersWithRoom,
        @Nullable String exclusiveConsumer,
        @Nullable String singleActiveConsumer,
        boolean paused,
        @Nullable StreamReport stream,
        @Nullable PositionReport position) {
    /** A client that polls counts as a consumer for this long after its last call. */
    public static final long POLL_MEMORY_MILLIS = 30_000;

    public String name() {
        return definition.name();
    }

    /** 1 if the queue could deliver a new message at once, and otherwise 0. */
    public double consumerCapacity() {
        return !paused && consumersWithRoom + waitingReceives > 0 ? 1 : 0;
    }

    /** As in RabbitMQ, includes the messages that wait, so that a queue is not taken for drained too early. */
    public long total() {
        return ready + leased + delayed + waitingDeadLetters;
    }

    /** True if a client is waiting in a long poll, or has polled lately. */
    public boolean isPolled(long now) {
        return waitingReceives > 0 || now - polledAt < POLL_MEMORY_MILLIS;
    }
}
