package io.quayside.amqp.v091;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.quayside.core.Broker;
import io.quayside.core.access.Login;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.mapping.amqp091.ContentHeader;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The publishing side of a channel. Assembles each message from its frames, and reports confirms and returns. */
final class ChannelPublisher {
    private static final byte[] NO_BODY = {};

    /** Small enough for an idle channel to keep without counting it. */
    private static final int MAX_SHARED_HEAD_BYTES = 64;

    private static final PublishOptions.Target MANDATORY = new PublishOptions.Target.Routed(true);
    private static final PublishOptions TRANSACTIONAL = PublishOptions.DEFAULT.in(PublishOptions.Transaction.JOIN);

    private final ChannelSession channel;
    private final Broker broker;
    private final PublisherConfirms confirms;
    private final BooleanSupplier isTransactional;
    private final Supplier<String> replyQueue;
    private final Reply<PublishResult> unconfirmed;

    /** Consecutive messages mostly share it, which spares its copies in memory and the hashing of its names. */
    private Route lastRoute = new Route("", "");

    /** Short properties, such as a delivery mode and a content type, are often repeated too. */
    private @Nullable ContentHeader lastHead;

    // The route of the message that is arriving, or null between messages.
    private @Nullable Route route;
    private boolean mandatory;
    private @Nullable ContentHeader head;
    private byte[] body = NO_BODY;
    private int headSize;
    private int bodySize;
    private int received;

    ChannelPublisher(
            ChannelSession channel,
            PublisherConfirms confirms,
            BooleanSupplier isTransactional,
            Supplier<String> replyQueue) {
        this.confirms = confirms;
        this.isTransactional = isTransactional;
        this.replyQueue = replyQueue;
        this.channel = channel;
        this.broker = channel.connection.broker;
        this.unconfirmed = Reply.onRefusal(refusal -> channel.refused(refusal, AmqpMethod.BASIC_PUBLISH));
    }

    void requireNoContentPending() {
        if (route != null) {
            throw new Amqp091Exception(
                    ReplyCode.UNEXPECTED_FRAME, "expected content for class 60, got a method frame instead");
        }
    }

    void publish(MethodReader arguments) {
        arguments.skipTicket();
        String exchange = arguments.shortString(lastRoute.exchange());
        String key = arguments.shortString(lastRoute.key());
        if (!exchange.equals(lastRoute.exchange()) || !key.equals(lastRoute.key())) {
            lastRoute = new Route(exchange, key);
        }
        mandatory = arguments.bit();
        if (arguments.bit()) {
            throw new Amqp091Exception(ReplyCode.NOT_IMPLEMENTED, "immediate=true");
        }
        route = lastRoute;
    }

    void header(ByteBuf payload) {
        if (route == null || head != null || payload.readUnsignedShort() != AmqpMethod.BASIC_CLASS) {
            throw new Amqp091Exception(
                    ReplyCode.UNEXPECTED_FRAME, "a content header that no 'basic.publish' announced");
        }
        long size = payload.skipBytes(Short.BYTES).readLong();
        if (size < 0 || size > broker.maxBodyBytes()) {
            throw new Amqp091Exception(
                    ReplyCode.PRECONDITION_FAILED,
                    "message size " + Long.toUnsignedString(size) + " is larger than configured max size "
                            + broker.maxBodyBytes());
        }
        head = check(decode(ByteBufUtil.getBytes(payload)));
        headSize = payload.readableBytes();
        bodySize = (int) size;
        received = 0;
        channel.connection.addIncompleteBytes((long) headSize + bodySize, headSize);
        publishIfComplete();
    }

    private ContentHeader decode(byte[] properties) {
        if (lastHead != null && Arrays.equals(properties, lastHead.encoded())) {
            return lastHead;
        }
        ContentHeader decoded = new ContentHeader(properties);
        lastHead = properties.length <= MAX_SHARED_HEAD_BYTES ? decoded : null;
        return decoded;
    }

    private ContentHeader check(ContentHeader properties) {
        Login user = channel.connection.negotiated.login();
        Optional<String> claimed = properties.userId();
        if (claimed.isPresent() && !user.mayClaim(claimed.get())) {
            throw new Amqp091Exception(
                    ReplyCode.PRECONDITION_FAILED,
                    "user_id property set to '" + claimed.get() + "' but authenticated user was '" + user.name() + "'");
        }
        return properties.repliesTo(QueueDefinition.REPLY_TO) ? properties.withReplyTo(replyQueue.get()) : properties;
    }

    void body(ByteBuf payload) {
        int length = payload.readableBytes();
        if (head == null) {
            throw new Amqp091Exception(ReplyCode.UNEXPECTED_FRAME, "a content body that no header announced");
        }
        if (length > bodySize - received) {
            throw new Amqp091Exception(
                    ReplyCode.FRAME_ERROR, "the body is longer than the " + bodySize + " bytes announced");
        }
        if (received + length > body.length) {
            // The array grows as bytes arrive, because the connection may still have to wait for memory.
            int capacity = (int) Math.min(bodySize, 4L * (received + length));
            channel.connection.addIncompleteBytes(0, capacity - body.length);
            body = Arrays.copyOf(body, capacity);
        }
        payload.readBytes(body, received, length);
        received += length;
        publishIfComplete();
    }

    private void publishIfComplete() {
        if (received < bodySize) {
            return;
        }
        Message message = requireNonNull(head).message(channel.connection.readAt(), requireNonNull(route), body);
        Reply<PublishResult> reply = confirms.isSelected() || mandatory
                ? new PublishReply(confirms.isSelected() ? confirms.nextSequence() : 0, mandatory ? message : null)
                : unconfirmed;
        PublishOptions options = isTransactional.getAsBoolean() ? TRANSACTIONAL : PublishOptions.DEFAULT;
        channel.core().ask(new Request.Publish(message, mandatory ? options.to(MANDATORY) : options), reply);
        resetMessage();
    }

    void resetMessage() {
        channel.connection.addIncompleteBytes(-(long) headSize - bodySize, -(long) headSize - body.length);
        route = null;
        head = null;
        body = NO_BODY;
        headSize = 0;
        bodySize = 0;
    }

    private final class PublishReply implements Reply<PublishResult> {
        /** The confirm sequence number, or 0 if the channel is not in confirm mode. */
        private final long sequence;

        private final @Nullable Message toReturn;

        PublishReply(long sequence, @Nullable Message toReturn) {
            this.sequence = sequence;
            this.toReturn = toReturn;
        }

        @Override
        public void answer(PublishResult result) {
            PublishOutcome outcome = result.outcome();
            if (outcome == PublishOutcome.UNROUTABLE && toReturn != null) {
                channel.write(AmqpMethod.BASIC_RETURN)
                        .uint16(ReplyCode.NO_ROUTE.number)
                        .shortString(ReplyCode.NO_ROUTE.name())
                        .route(toReturn.route())
                        .end();
                channel.writeContent(toReturn.head(), toReturn.body());
            }
            if (sequence > 0 && (outcome == PublishOutcome.QUEUE_FULL || outcome == PublishOutcome.DUPLICATE)) {
                confirms.nack(sequence);
            } else if (sequence > 0) {
                confirms.confirm(sequence);
            }
        }

        @Override
        public void refused(Refusal refusal) {
            unconfirmed.refused(refusal);
        }
    }
}
