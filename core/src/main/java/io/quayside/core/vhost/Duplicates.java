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

    @Nullable
    Sent first(Resource owner, @Nullable UUID key) {
        return key != null && names.aws().memos.find(owner, key, timers.now()) instanceof Memo.OfSend memo
                ? memo.sent()
                : null;
    }

    void remember(Resource owner, UUID key, Sent sent) {
        ledger.remember(owner, key, new Memo.OfSend(sent));
    }
}
