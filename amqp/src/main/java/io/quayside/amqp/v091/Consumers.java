package io.quayside.amqp.v091;

import static java.util.Objects.requireNonNull;

import io.quayside.core.request.Delivery;
import io.quayside.core.request.Outcome;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Request;
import io.quayside.core.request.Subscriber;
import io.quayside.mapping.Mapping;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A channel's way out: its consumers and gets, and the delivery tags that stand for their leases. */
final class Consumers {
    /** RabbitMQ acts on these, so to accept them without effect would mislead. */
    private static final Set<String> UNSUPPORTED_ARGUMENTS =
            Set.of("x-priority", "x-stream-offset", "x-consumer-timeout");

    private final ChannelSession channel;
    private final Set<String> tags = new HashSet<>();

    /** In the order of their tags. */
    private final Map<Long, Receipt> unacknowledged = new LinkedHashMap<>();

    private long lastDeliveryTag;

    /** For consumers that start from now on. */
    private int prefetch;

    Consumers(ChannelSession channel) {
        this.channel = channel;
    }

    void qos(Arguments arguments) {
        long bytes = arguments.uint32();
        if (bytes != 0) {
            throw new AmqpError(ReplyCode.NOT_IMPLEMENTED, "prefetch_size!=0 (" + bytes + ")");
        }
        int count = arguments.uint16();
        boolean global = arguments.bit();
        prefetch = global ? prefetch : count;
        channel.ask(
                Method.BASIC_QOS,
                global ? new Request.SharePrefetch(count) : new Request.Barrier(),
                false,
                Method.BASIC_QOS_OK);
    }

    void consume(Arguments arguments) {
        String queue = channel.queueName(arguments.afterTicket().shortString());
        String stated = arguments.shortString();
        arguments.bit(); // no-local, which RabbitMQ ignores too
        boolean noAck = arguments.bit();
        boolean exclusive = arguments.bit();
        boolean noWait = arguments.bit();
        for (String name : arguments.table().keySet()) {
            if (UNSUPPORTED_ARGUMENTS.contains(name)) {
                throw new AmqpError(
                        ReplyCode.PRECONDITION_FAILED, "invalid arg '" + name + "' for a consumer: not supported");
            }
        }
        String tag = stated.isEmpty() ? "amq.ctag-" + UUID.randomUUID() : stated;
        if (!tags.add(tag)) {
            throw new AmqpError(ReplyCode.NOT_ALLOWED, "attempt to reuse consumer tag '" + tag + "'");
        }
        Request.Consume request =
                new Request.Consume(queue, tag, noAck, exclusive, prefetch, Long.MAX_VALUE, new Tagged(tag, noAck));
        channel.ask(Method.BASIC_CONSUME, request, started -> writeTag(Method.BASIC_CONSUME_OK, tag, noWait));
    }

    void cancel(Arguments arguments) {
        String tag = arguments.shortString();
        boolean noWait = arguments.bit();
        tags.remove(tag);
        channel.ask(
                Method.BASIC_CANCEL, new Request.Cancel(tag), done -> writeTag(Method.BASIC_CANCEL_OK, tag, noWait));
    }

    private void writeTag(Method ok, String tag, boolean noWait) {
        if (!noWait) {
            channel.write(ok).shortString(tag).end();
        }
    }

    void get(Arguments arguments) {
        String queue = channel.queueName(arguments.afterTicket().shortString());
        boolean noAck = arguments.bit();
        channel.ask(Method.BASIC_GET, new Request.Get(queue, noAck), fetched -> {
            if (fetched.deliveries().isEmpty()) {
                channel.write(Method.BASIC_GET_EMPTY).shortString("").end();
            }
            for (Delivery delivery : fetched.deliveries()) {
                Mapping.Basic basic = show(delivery);
                describe(channel.write(Method.BASIC_GET_OK), delivery, noAck)
                        .uint32(fetched.remaining())
                        .end();
                channel.writeContent(basic.head(), basic.body());
            }
        });
    }

    private Mapping.Basic show(Delivery delivery) {
        return Mapping.toAmqp091(delivery, channel.connection.out.maxHeadBytes());
    }

    /** Gives the delivery its tag, and writes the fields that basic.deliver and basic.get-ok share. */
    private FrameWriter.Fields describe(FrameWriter.Fields fields, Delivery delivery, boolean noAck) {
        lastDeliveryTag++;
        if (!noAck) {
            unacknowledged.put(lastDeliveryTag, delivery.receipt());
        }
        return fields.int64(lastDeliveryTag)
                .bit(delivery.isRedelivered())
                .route(delivery.message().route());
    }

    void ack(Arguments arguments) {
        settle(take(arguments.int64(), arguments.bit()), Outcome.ACCEPTED);
    }

    void nack(Arguments arguments) {
        settle(take(arguments.int64(), arguments.bit()), arguments.bit() ? Outcome.FAILED : Outcome.REJECTED);
    }

    void reject(Arguments arguments) {
        settle(take(arguments.int64(), false), arguments.bit() ? Outcome.FAILED : Outcome.REJECTED);
    }

    void recover(Method method, Arguments arguments) {
        if (!arguments.bit()) {
            throw new AmqpError(ReplyCode.NOT_IMPLEMENTED, "requeue=false");
        }
        channel.ask(
                method,
                new Request.Settle(take(0, true), Outcome.FAILED),
                method == Method.BASIC_RECOVER_ASYNC,
                Method.BASIC_RECOVER_OK);
    }

    private void settle(List<Receipt> receipts, Outcome outcome) {
        channel.core().tell(new Request.Settle(receipts, outcome));
    }

    /** With {@code multiple}, every delivery up to the tag; or all of them, if the tag is 0. */
    private List<Receipt> take(long tag, boolean multiple) {
        boolean all = multiple && tag == 0;
        if (!all && !unacknowledged.containsKey(tag)) {
            throw new AmqpError(ReplyCode.PRECONDITION_FAILED, "unknown delivery tag " + Long.toUnsignedString(tag));
        }
        if (!multiple) {
            return List.of(requireNonNull(unacknowledged.remove(tag)));
        }
        List<Receipt> receipts = new ArrayList<>();
        for (Iterator<Map.Entry<Long, Receipt>> oldest =
                        unacknowledged.entrySet().iterator();
                oldest.hasNext(); ) {
            Map.Entry<Long, Receipt> next = oldest.next();
            if (!all && next.getKey() > tag) {
                break;
            }
            receipts.add(next.getValue());
            oldest.remove();
        }
        return receipts;
    }

    private final class Tagged implements Subscriber {
        private final String tag;
        private final boolean noAck;

        Tagged(String tag, boolean noAck) {
            this.tag = tag;
            this.noAck = noAck;
        }

        @Override
        public void deliver(Delivery delivery) {
            Mapping.Basic basic = show(delivery);
            describe(channel.write(Method.BASIC_DELIVER).shortString(tag), delivery, noAck)
                    .end();
            channel.writeContent(basic.head(), basic.body());
        }

        @Override
        public void cancelled() {
            if (tags.remove(tag) && channel.connection.terms.clientKnows("consumer_cancel_notify")) {
                channel.write(Method.BASIC_CANCEL).shortString(tag).bit(true).end();
            }
        }
    }
}
