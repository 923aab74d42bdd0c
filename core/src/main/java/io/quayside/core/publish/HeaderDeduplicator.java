package io.quayside.core.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.state.DeduplicationStore;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.HeaderIdRetention;
import io.quayside.core.topology.Resource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Deduplicates by the header {@code x-deduplication-header}, in queues and at exchanges, as RabbitMQ's deduplication
 * plugin does. A dead letter is never a duplicate, since dropping it would lose it.
 */
public record HeaderDeduplicator(TopologyState topology, FactRecorder recorder, MessageReader reader, Timers timers) {
    private static final String HEADER = "x-deduplication-header";

    /**
     * @param remaining the destinations in which the message is no duplicate
     * @param duplicate null unless one of the queues has the message's id already
     */
    record Verdict(Destinations remaining, @Nullable Duplicate duplicate) {}

    record Duplicate(Queue queue, AcceptedMessage original) {}

    /** @throws NotInMemoryException if a page has to be read first. A second call in the same turn then does not throw */
    Verdict check(Message message, Destinations destinations) {
        UUID key = topology.headerIds().isEmpty() || !message.deaths().isEmpty() || !destinations.deduplicatesByHeader()
                ? null
                : key(reader.headers(message));
        if (key == null) {
            return new Verdict(destinations, null);
        }
        Set<Queue> remaining = new LinkedHashSet<>(destinations.queues());
        destinations.onlyThrough().forEach((exchange, queues) -> {
            if (topology.headerIds().findOriginal(Resource.exchange(exchange), key) != null) {
                queues.forEach(remaining::remove);
            }
        });
        Duplicate duplicate = null;
        for (Queue queue : destinations.queues()) {
            AcceptedMessage original = queue.rules().deduplicatesByHeader()
                    ? topology.headerIds().findOriginal(queue.definition().resource(), key)
                    : null;
            if (original != null && remaining.remove(queue)) {
                duplicate = new Duplicate(queue, original);
            }
        }
        return new Verdict(destinations.withQueues(List.copyOf(remaining)), duplicate);
    }

    void rememberIn(Queue queue, Message message, long messageId) {
        UUID key = queue.rules().deduplicatesByHeader() ? key(reader.headers(message)) : null;
        if (key != null) {
            recorder.recordHeaderId(
                    new Fact.HeaderIdRecorded(
                            queue.definition().resource(),
                            key,
                            Timers.NEVER,
                            new AcceptedMessage(message.uuid(), messageId)),
                    recorder.isJournaled(message, queue));
        }
    }

    /**
     * An exchange remembers the id only if all the queues behind it have taken the message. Otherwise it would drop the
     * producer's retry.
     */
    void rememberAtExchanges(Message message, Destinations taken) {
        if (taken.onlyThrough().isEmpty() || !message.deaths().isEmpty()) {
            return;
        }
        Map<String, Value> headers = reader.headers(message);
        UUID key = key(headers);
        Set<Queue> taking = Set.copyOf(taken.queues());
        taken.onlyThrough().forEach((name, queues) -> {
            Exchange exchange = topology.exchange(name);
            HeaderIdRetention retention = exchange == null ? null : exchange.idRetention();
            if (key != null && retention != null && taking.containsAll(queues)) {
                Resource owner = Resource.exchange(name);
                long ttlMillis = HeaderIdRetention.positive(headers.get(HeaderIdRetention.TTL))
                        .orElse(retention.ttlMillis());
                recorder.recordHeaderId(
                        new Fact.HeaderIdRecorded(
                                owner,
                                key,
                                timers.now() + Math.min(ttlMillis, Timers.NEVER - timers.now()),
                                new AcceptedMessage(
                                        message.uuid(), topology.headerIds().nextSequence(owner))),
                        true);
            }
        });
    }

    /** Ids are compared as text, because protocols differ in the types that they give the same value. A table or an array is no id. */
    private static @Nullable UUID key(Map<String, Value> headers) {
        Value id = headers.get(HEADER);
        if (id == null || id instanceof Value.Null || id instanceof Value.Table || id instanceof Value.Array) {
            return null;
        }
        String text = id instanceof Value.Binary bytes ? new String(bytes.value(), ISO_8859_1) : id.show();
        return DeduplicationStore.key("header", text);
    }
}
