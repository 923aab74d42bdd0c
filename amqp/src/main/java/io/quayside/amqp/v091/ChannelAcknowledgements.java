package io.quayside.amqp.v091;

import static java.util.Objects.requireNonNullElse;

import io.quayside.amqp.v091.UnacknowledgedDeliveries.Tagged;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Assigns a channel's delivery tags, maps them to leases, and handles ack, nack, reject, recover and transactions. */
final class ChannelAcknowledgements {
    private final ChannelSession channel;

    private final UnacknowledgedDeliveries unacknowledged = new UnacknowledgedDeliveries();

    private long lastDeliveryTag;

    /** The acknowledgements and rejections of the open transaction. Null unless the channel is transactional. */
    private @Nullable List<Settlement> uncommitted;

    /** The deliveries that a single ack, nack or reject covers. */
    private record Settlement(List<Tagged> deliveries, LeaseOutcome outcome) {
        Request.Settle request() {
            List<Receipt> receipts = new ArrayList<>(deliveries.size());
            deliveries.forEach(delivery -> receipts.add(delivery.receipt()));
            return new Request.Settle(receipts, outcome);
        }
    }

    ChannelAcknowledgements(ChannelSession channel) {
        this.channel = channel;
    }

    long tag(Delivery delivery, boolean noAck) {
        lastDeliveryTag++;
        if (!noAck) {
            unacknowledged.add(lastDeliveryTag, delivery.receipt());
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
        unacknowledged.restore(endTransaction().stream()
                .flatMap(settlement -> settlement.deliveries().stream())
                .toList());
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
        } else if (!settlement.deliveries().isEmpty()) {
            uncommitted.add(settlement);
        }
    }

    /** Removes the delivery with this tag. With {@code multiple}, removes all up to the tag, or all if the tag is 0. */
    private Settlement take(long tag, boolean multiple, LeaseOutcome outcome) {
        if (multiple && tag == 0) {
            return new Settlement(unacknowledged.removeUpTo(lastDeliveryTag), outcome);
        } else if (!unacknowledged.contains(tag)) {
            throw new Amqp091Exception(
                    ReplyCode.PRECONDITION_FAILED, "unknown delivery tag " + Long.toUnsignedString(tag));
        }
        return new Settlement(multiple ? unacknowledged.removeUpTo(tag) : List.of(unacknowledged.remove(tag)), outcome);
    }
}
