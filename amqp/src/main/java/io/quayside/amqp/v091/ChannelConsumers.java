package io.quayside.amqp.v091;

import io.quayside.amqp.transport.GeneratedNames;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.Request;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.StreamOffset;
import io.quayside.mapping.MessageMapper;
import io.quayside.net.MemoryCost;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The consuming side of a channel: basic.qos, basic.consume, basic.cancel and basic.get. */
final class ChannelConsumers {
    private static final String STREAM_FILTER = "x-stream-filter";
    private static final String MATCH_UNFILTERED = "x-stream-match-unfiltered";

    private final ChannelSession channel;
    private final ChannelAcknowledgements acknowledgements;
    private final Set<String> tags = new HashSet<>();

    /** Applies to consumers that start after it is set. */
    private int prefetch;

    private @Nullable DirectReplyConsumer replyConsumer;

    /** A consumer of direct replies. A channel has at most one. */
    private record DirectReplyConsumer(String tag, String queue) {}

    ChannelConsumers(ChannelSession channel, ChannelAcknowledgements acknowledgements) {
        this.channel = channel;
        this.acknowledgements = acknowledgements;
    }

    /** As in RabbitMQ, setting a per-consumer prefetch removes the channel's shared prefetch. */
    void qos(MethodReader arguments) {
        long bytes = arguments.uint32();
        if (bytes != 0) {
            throw new Amqp091Exception(ReplyCode.NOT_IMPLEMENTED, "prefetch_size!=0 (" + bytes + ")");
        }
        int count = arguments.uint16();
        boolean global = arguments.bit();
        prefetch = global ? prefetch : count;
        channel.ask(
                AmqpMethod.BASIC_QOS,
                new Request.SetSharedPrefetch(global ? count : 0),
                false,
                AmqpMethod.BASIC_QOS_OK);
    }

    int prefetch() {
        return prefetch;
    }

    void consume(MethodReader arguments) {
        String queue = channel.queueName(arguments.skipTicket().shortString());
        String stated = arguments.shortString();
        arguments.bit(); // no-local, which RabbitMQ ignores too
        boolean noAck = arguments.bit();
        boolean exclusive = arguments.bit();
        boolean noWait = arguments.bit();
        Map<String, Value> table = arguments.table();
        String tag = stated.isEmpty() ? GeneratedNames.random("amq.ctag-") : stated;
        if (!tags.add(tag)) {
            throw new Amqp091Exception(ReplyCode.NOT_ALLOWED, "attempt to reuse consumer tag '" + tag + "'");
        }
        channel.connection.acquire(MemoryCost.CONSUMER);
        DeliveryListener listener = new TaggedConsumer(tag, noAck);
        Request<QueueDefinition> request = queue.equals(QueueDefinition.REPLY_TO)
                ? new Request.ConsumeReplies(openReplies(tag, noAck), tag, Long.MAX_VALUE, listener)
                : new Request.Consume(queue, tag, terms(queue, noAck, exclusive, table), listener);
        channel.ask(AmqpMethod.BASIC_CONSUME, request, started -> writeTag(AmqpMethod.BASIC_CONSUME_OK, tag, noWait));
    }

    private ConsumerOptions terms(String queue, boolean noAck, boolean exclusive, Map<String, Value> arguments) {
        if (!(arguments.getOrDefault("x-priority", Value.of(0)) instanceof Value.Int priority)) {
            throw invalid("x-priority", queue, "expected integer");
        }
        Value timeout = arguments.get(QueueSetting.CONSUMER_TIMEOUT.key());
        Optional.ofNullable(timeout)
                .flatMap(QueueSetting.CONSUMER_TIMEOUT::objection)
                .ifPresent(why -> {
                    throw invalid(QueueSetting.CONSUMER_TIMEOUT.key(), queue, why);
                });
        return new ConsumerOptions(
                noAck,
                exclusive,
                prefetch,
                Long.MAX_VALUE,
                priority.value(),
                QueueRules.limit(timeout),
                null,
                false,
                streamOptions(queue, arguments),
                false);
    }

    /** Null unless the consumer states an argument for streams. */
    private @Nullable StreamOptions streamOptions(String queue, Map<String, Value> arguments) {
        if (Stream.of(StreamOffset.KEY, STREAM_FILTER, MATCH_UNFILTERED).noneMatch(arguments::containsKey)) {
            return null;
        }
        StreamOffset start = StreamOffset.parse(arguments.getOrDefault(StreamOffset.KEY, Value.of("next")))
                .orElseThrow(() -> invalid(StreamOffset.KEY, queue, "expected " + StreamOffset.DESCRIPTION));
        Value filter = arguments.getOrDefault(STREAM_FILTER, new Value.Array(List.of()));
        List<Value> values = filter instanceof Value.Array several ? several.values() : List.of(filter);
        if (!values.stream().allMatch(Value.Text.class::isInstance)) {
            throw invalid(STREAM_FILTER, queue, "expected a string or an array of strings");
        }
        if (!(arguments.getOrDefault(MATCH_UNFILTERED, new Value.Bool(false)) instanceof Value.Bool unfiltered)) {
            throw invalid(MATCH_UNFILTERED, queue, "expected boolean");
        }
        return new StreamOptions(
                start, values.stream().map(Value::show).collect(Collectors.toSet()), unfiltered.value());
    }

    private Amqp091Exception invalid(String argument, String queue, String why) {
        String described = Resource.queue(queue)
                .describeIn(channel.connection.negotiated.vhost().name());
        return new Amqp091Exception(
                ReplyCode.PRECONDITION_FAILED, "invalid arg '" + argument + "' for " + described + ": " + why);
    }

    private String openReplies(String tag, boolean noAck) {
        if (!noAck || replyConsumer != null) {
            throw new Amqp091Exception(
                    ReplyCode.PRECONDITION_FAILED,
                    noAck ? "reply consumer already set" : "reply consumer cannot acknowledge");
        }
        replyConsumer = new DirectReplyConsumer(tag, GeneratedNames.random(QueueDefinition.REPLY_TO + "."));
        return replyConsumer.queue();
    }

    /** Returns the pseudo-queue that receives direct replies to this channel's requests. */
    String replyQueue() {
        if (replyConsumer == null) {
            throw new Amqp091Exception(ReplyCode.PRECONDITION_FAILED, "fast reply consumer does not exist");
        }
        return replyConsumer.queue();
    }

    void cancel(MethodReader arguments) {
        String tag = arguments.shortString();
        boolean noWait = arguments.bit();
        forget(tag);
        channel.ask(
                AmqpMethod.BASIC_CANCEL,
                new Request.CancelConsumer(tag),
                done -> writeTag(AmqpMethod.BASIC_CANCEL_OK, tag, noWait));
    }

    private boolean forget(String tag) {
        if (replyConsumer != null && replyConsumer.tag().equals(tag)) {
            replyConsumer = null;
        }
        boolean wasKnown = tags.remove(tag);
        channel.connection.release(MemoryCost.CONSUMER, wasKnown ? 1 : 0);
        return wasKnown;
    }

    void onClosed() {
        channel.connection.release(MemoryCost.CONSUMER, tags.size());
        tags.clear();
    }

    private void writeTag(AmqpMethod ok, String tag, boolean noWait) {
        if (!noWait) {
            channel.write(ok).shortString(tag).end();
        }
    }

    void get(MethodReader arguments) {
        String queue = channel.queueName(arguments.skipTicket().shortString());
        boolean noAck = arguments.bit();
        channel.ask(AmqpMethod.BASIC_GET, new Request.Get(queue, noAck), fetched -> {
            if (fetched.deliveries().isEmpty()) {
                channel.write(AmqpMethod.BASIC_GET_EMPTY).shortString("").end();
            }
            for (Delivery delivery : fetched.deliveries()) {
                MessageMapper.Amqp091Message basic = toAmqp091(delivery);
                writeDeliveryFields(channel.write(AmqpMethod.BASIC_GET_OK), delivery, noAck)
                        .uint32(fetched.remaining())
                        .end();
                channel.writeContent(basic.head(), basic.body());
            }
        });
    }

    private MessageMapper.Amqp091Message toAmqp091(Delivery delivery) {
        return MessageMapper.toAmqp091(delivery, channel.connection.out.maxHeadBytes());
    }

    /** Assigns a delivery tag, and writes the fields that basic.deliver and basic.get-ok share. */
    private FrameWriter.MethodWriter writeDeliveryFields(
            FrameWriter.MethodWriter fields, Delivery delivery, boolean noAck) {
        return fields.int64(acknowledgements.tag(delivery, noAck))
                .bit(delivery.isRedelivered())
                .route(delivery.message().route());
    }

    private final class TaggedConsumer implements DeliveryListener {
        private final String tag;
        private final byte[] encodedTag;
        private final boolean noAck;

        TaggedConsumer(String tag, boolean noAck) {
            this.tag = tag;
            this.encodedTag = FrameWriter.shortStrings(tag);
            this.noAck = noAck;
        }

        @Override
        public void deliver(Delivery delivery) {
            MessageMapper.Amqp091Message basic = toAmqp091(delivery);
            writeDeliveryFields(channel.write(AmqpMethod.BASIC_DELIVER).encoded(encodedTag), delivery, noAck)
                    .end();
            channel.writeContent(basic.head(), basic.body());
        }

        @Override
        public void cancelled() {
            if (forget(tag) && channel.connection.negotiated.hasClientCapability("consumer_cancel_notify")) {
                channel.write(AmqpMethod.BASIC_CANCEL)
                        .shortString(tag)
                        .bit(true)
                        .end();
            }
        }
    }
}
