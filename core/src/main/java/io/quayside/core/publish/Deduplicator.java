package io.quayside.core.publish;

import io.quayside.core.api.AcceptedMessage;
import io.quayside.core.fact.DeduplicationRecord;
import io.quayside.core.fact.Fact;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.Queue;
import io.quayside.core.state.DeduplicationStore;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.NotInMemoryException;
import io.quayside.core.state.PreparedBranch;
import io.quayside.core.state.TopologyState;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a FIFO queue or topic has accepted a message with the same deduplication id in the last five minutes.
 *
 * @param byHeader the other kind of deduplication, whose reads are asked for together with these
 */
public record Deduplicator(
        TopologyState topology,
        FactRecorder recorder,
        MessageReader reader,
        Timers timers,
        HeaderDeduplicator byHeader) {
    /**
     * Null if the message cannot be a duplicate in this queue. A dead letter is never a duplicate, since dropping it
     * would lose it.
     */
    @Nullable
    UUID key(Queue queue, Message message) {
        if (!queue.rules().fifo() || !message.deaths().isEmpty()) {
            return null;
        }
        QueueDefinition definition = queue.definition();
        String id = reader.deduplicationId(message, definition.flag(QueueSetting.DEDUPLICATE_BY_CONTENT));
        return id == null
                ? null
                : key(message, id, QueueSetting.BY_GROUP.equals(definition.text(QueueSetting.DEDUPLICATION_SCOPE)));
    }

    UUID key(Message message, String id, boolean byGroup) {
        return DeduplicationStore.key("send", byGroup ? reader.fifoGroup(message) : "", id);
    }

    /**
     * Null if the key is new.
     *
     * @throws NotInMemoryException if a page has to be read first
     */
    @Nullable
    AcceptedMessage findOriginal(Resource owner, @Nullable UUID key) {
        return key == null ? null : topology.deduplication().findSend(owner, key, timers.now());
    }

    boolean mayNeedReads() {
        return topology.deduplication().hasPages() || !topology.headerIds().isEmpty();
    }

    /**
     * Must be called before a publish has any effect.
     *
     * @throws NotInMemoryException unless it can be told for each destination whether the message is a duplicate
     */
    void requireInMemory(Message message, Destinations destinations) {
        if (mayNeedReads()) {
            requireInMemory(List.of(new RoutedMessage(message, destinations)));
        }
    }

    /** Checks all the messages of a transaction at once. */
    public void requireInMemory(List<RoutedMessage> messages) {
        if (mayNeedReads()) {
            topology.deduplication()
                    .requireInMemory(messages.stream()
                            .flatMap(each -> keys(each.message(), each.targets().queues()).stream())
                            .toList());
            NotInMemoryException.checkEach(messages, each -> byHeader.check(each.message(), each.targets()));
        }
    }

    private List<Map.Entry<Resource, UUID>> keys(Message message, List<Queue> queues) {
        List<Map.Entry<Resource, UUID>> keys = new ArrayList<>(0);
        for (Queue queue : queues) {
            UUID key = key(queue, message);
            if (key != null) {
                keys.add(Map.entry(queue.definition().resource(), key));
            }
        }
        return keys;
    }

    /** @throws NotInMemoryException unless {@link #admit} can answer for each send of the branch */
    public void requireInMemory(PreparedBranch branch) {
        if (mayNeedReads()) {
            List<Map.Entry<Resource, UUID>> keys = new ArrayList<>();
            for (PreparedBranch.Work work : branch.work()) {
                if (work.fact() instanceof Fact.SendPrepared send && send.deduplication() != null) {
                    keys.add(Map.entry(
                            work.queue().definition().resource(),
                            send.deduplication().key()));
                }
            }
            topology.deduplication().requireInMemory(keys);
        }
    }

    /** Remembers a prepared send that is being committed. Returns false if it is a duplicate. */
    public boolean admit(Queue queue, Fact.SendPrepared send) {
        Fact.PendingDeduplication pending = send.deduplication();
        if (pending == null) {
            return true;
        }
        Resource owner = queue.definition().resource();
        boolean isNew = findOriginal(owner, pending.key()) == null;
        if (isNew) {
            remember(owner, pending.key(), new AcceptedMessage(pending.messageUuid(), send.messageId()));
        }
        return isNew;
    }

    void remember(Resource owner, UUID key, AcceptedMessage accepted) {
        recorder.recordForDeduplication(owner, key, new DeduplicationRecord.OfSend(accepted));
    }
}
