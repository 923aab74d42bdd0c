package io.quayside.core.vhost;

import io.quayside.core.fact.Memo;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.queue.Queue;
import io.quayside.core.request.Sent;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tells whether a FIFO queue or topic has taken a message of the same deduplication id in the last five minutes. */
record Duplicates(Namespace names, Ledger ledger, MessageReader reader, Timers timers) {
    /** Null if the message cannot be a duplicate in this queue. A dead letter never is: it has left another. */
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
        return Memos.key("send", byGroup ? reader.fifoGroup(message) : "", id);
    }

    /** @throws NotInMemory if that cannot be told without a read */
    @Nullable
    Sent first(Resource owner, @Nullable UUID key) {
        return key == null ? null : names.aws().memos.findSend(owner, key, timers.now());
    }

    boolean mayNeedReads() {
        return names.aws().memos.hasPages();
    }

    /**
     * To be called before a publish has any effect.
     *
     * @throws NotInMemory unless {@link #first} can answer for the message in each of these queues
     */
    void requireInMemory(Message message, List<Queue> queues) {
        if (mayNeedReads()) {
            names.aws().memos.requireInMemory(keys(message, queues));
        }
    }

    /** The same for the messages of a transaction. */
    void requireInMemory(List<Transactions.Staged> messages) {
        if (mayNeedReads()) {
            names.aws()
                    .memos
                    .requireInMemory(messages.stream()
                            .flatMap(staged -> keys(staged.publish().message(), staged.queues()).stream())
                            .toList());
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

    void remember(Resource owner, UUID key, Sent sent) {
        ledger.remember(owner, key, new Memo.OfSend(sent));
    }
}
