package io.quayside.amqp.v091;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.Request;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Assigns a channel's delivery tags, maps them to leases, and handles ack, nack, reject, recover and transactions. */
final class ChannelAcknowledgements {
    private final ChannelSession channel;

    /** Ordered by delivery tag. */
    private final Map<Long, Receipt> unacknowledged = new LinkedHashMap<>();

    private long lastDeliveryTag;

    /** The acknowledgements and rejections of the open transaction. Null unless the channel is transactional. */
    private @Nullable List<Settlement> uncommitted;

    /** The deliveries that a single ack, nack or reject covers. */
    private record Settlement(List<Long> tags, Request.Settle request) {}

    ChannelAcknowledgements(ChannelSession channel) {
        this.channel = channel;
    }

    long tag(Delivery delivery, boolean noAck) {
        lastDeliveryTag++;
        if (!noAck) {
            unacknowledged.put(lastDeliveryTag, delivery.receipt());
        }
        return lastDeliveryTag;
    }

    void ack(MethodReader arguments) {
        settle(take(arguments.int64(), arguments.bit(), LeaseOutcome.ACCEPTED));
    }

    void nack(MethodReader arguments) {
        settle(take(arguments.int64(), arguments.bit(), arguments.bit() ? LeaseOutcome.NACKED : LeaseOutcome.REJECTED));
    }

    void reject(MethodReader arguments) {
        settle(take(arguments.int64(), false, arguments.bit() ? LeaseOutcome.FAILED : LeaseOutcome.REJECTED));
    }

    /** Takes effect immediately, even inside a transaction. */
    void recover(AmqpMethod method, MethodReader arguments) {
        if (!arguments.bit()) {
            throw new Amqp091Exception(ReplyCode.NOT_IMPLEMENTED, "requeue=false");
        }
        channel.ask(
                method,
                take(0, true, LeaseOutcome.NACKED).request(),
                method == AmqpMethod.BASIC_RECOVER_ASYNC,
                AmqpMethod.BASIC_RECOVER_OK);
    }

    boolean isTransactional() {
        return uncommitted != null;
    }

    void selectTransactions() {
        uncommitted = requireNonNullElse(uncommitted, new ArrayList<>());
    }

    void commit() {
        List<Request.Settle> settlements =
                endTransaction().stream().map(Settlement::request).toList();
        channel.ask(AmqpMethod.TX_COMMIT, new Request.Commit(settlements), false, AmqpMethod.TX_COMMIT_OK);
    }

    /** A rollback does not requeue the messages. They become unacknowledged again. */
    void rollBack() {
        SortedMap<Long, Receipt> all = new TreeMap<>(unacknowledged);
        for (Settlement settlement : endTransaction()) {
            Iterator<Receipt> receipts = settlement.request().receipts().iterator();
            settlement.tags().forEach(tag -> all.put(tag, receipts.next()));
        }
        unacknowledged.clear();
        unacknowledged.putAll(all);
        channel.ask(AmqpMethod.TX_ROLLBACK, new Request.Rollback(), false, AmqpMethod.TX_ROLLBACK_OK);
    }

    private List<Settlement> endTransaction() {
        List<Settlement> ended = uncommitted;
        if (ended == null) {
            throw new Amqp091Exception(ReplyCode.PRECONDITION_FAILED, "channel is not transactional");
        }
        uncommitted = new ArrayList<>();
        return ended;
    }

    private void settle(Settlement settlement) {
        if (uncommitted == null) {
            channel.core().tell(settlement.request());
        } else if (!settlement.tags().isEmpty()) {
            uncommitted.add(settlement);
        }
    }

    /** Removes the delivery with this tag. With {@code multiple}, removes all up to the tag, or all if the tag is 0. */
    private Settlement take(long tag, boolean multiple, LeaseOutcome outcome) {
        boolean all = multiple && tag == 0;
        if (!all && !unacknowledged.containsKey(tag)) {
            throw new Amqp091Exception(
                    ReplyCode.PRECONDITION_FAILED, "unknown delivery tag " + Long.toUnsignedString(tag));
        }
        if (!multiple) {
            return new Settlement(
                    List.of(tag), new Request.Settle(List.of(requireNonNull(unacknowledged.remove(tag))), outcome));
        }
        List<Long> tags = new ArrayList<>();
        List<Receipt> receipts = new ArrayList<>();
        for (Iterator<Map.Entry<Long, Receipt>> oldest =
                        unacknowledged.entrySet().iterator();
                oldest.hasNext(); ) {
            Map.Entry<Long, Receipt> next = oldest.next();
            if (!all && next.getKey() > tag) {
                break;
            }
            tags.add(next.getKey());
            receipts.add(next.getValue());
            oldest.remove();
        }
        return new Settlement(tags, new Request.Settle(receipts, outcome));
    }
}
