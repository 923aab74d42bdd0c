package io.quayside.amqp.v091;

import io.netty.buffer.ByteBuf;
import io.quayside.amqp.transport.AmqpSocket;
import io.quayside.amqp.transport.Countdown;
import io.quayside.amqp.transport.LargeMessageReservation;
import io.quayside.core.Broker;
import io.quayside.core.api.VhostConnection;
import io.quayside.core.tenant.TenantConnection;
import io.quayside.net.ConnectionPermit;
import io.quayside.net.MemoryCost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The open channels of one connection, and the state that they share. */
final class ConnectionChannels {
    final Broker broker;
    final Amqp091Handshake.Negotiated negotiated;
    final VhostConnection connection;
    final LargeMessageReservation reservation;
    final FrameWriter out;

    private final ConnectionPermit permit;
    private final TenantConnection tenant;
    private final BiConsumer<Amqp091Exception, @Nullable AmqpMethod> failConnection;
    private final Map<Integer, AmqpChannel> byNumber = new HashMap<>();
    private final List<PublisherConfirms> pendingConfirms = new ArrayList<>();
    private long announcedBytes;
    private long bufferedBytes;
    private long readAt;

    ConnectionChannels(
            Broker broker,
            Amqp091Handshake.Negotiated negotiated,
            VhostConnection connection,
            AmqpSocket socket,
            LargeMessageReservation reservation,
            FrameWriter out,
            BiConsumer<Amqp091Exception, @Nullable AmqpMethod> failConnection) {
        this.broker = broker;
        this.negotiated = negotiated;
        this.connection = connection;
        this.permit = socket.permit();
        this.tenant = socket.tenant();
        this.reservation = reservation;
        this.out = out;
        this.failConnection = failConnection;
        beginRead();
    }

    /** The messages of one read share their time of arrival, which spares a call of the clock for each. */
    void beginRead() {
        readAt = broker.clock().millis();
    }

    long readAt() {
        return readAt;
    }

    void handleMethod(int number, AmqpMethod method, MethodReader arguments) {
        if (method == AmqpMethod.CHANNEL_OPEN) {
            open(number);
        } else if (method != AmqpMethod.CHANNEL_CLOSE_OK || byNumber.containsKey(number)) {
            // When both sides close at once, the client's close-ok can arrive after the channel has been removed.
            channel(number).handleMethod(method, arguments);
        }
    }

    void handleContent(int type, int number, ByteBuf payload) {
        if (type != FrameWriter.HEADER && type != FrameWriter.BODY) {
            throw new Amqp091Exception(ReplyCode.FRAME_ERROR, "unknown frame type " + type);
        }
        if (number == 0) {
            throw new Amqp091Exception(ReplyCode.UNEXPECTED_FRAME, "content on channel 0");
        }
        reservation.recordProgress();
        channel(number).handleContent(type == FrameWriter.HEADER, payload);
    }

    private void open(int number) {
        // As in RabbitMQ, channel_max limits the count of channels and not their numbers.
        if (byNumber.size() >= negotiated.channelMax()) {
            throw new Amqp091Exception(
                    ReplyCode.NOT_ALLOWED,
                    "number of channels opened (" + byNumber.size() + ") has reached the negotiated channel_max ("
                            + negotiated.channelMax() + ")");
        }
        if (byNumber.containsKey(number)) {
            throw new Amqp091Exception(ReplyCode.CHANNEL_ERROR, "second 'channel.open' seen");
        }
        acquire(MemoryCost.CHANNEL);
        tenant.openChannel().ifPresent(why -> {
            throw new Amqp091Exception(ReplyCode.NOT_ALLOWED, why);
        });
        byNumber.put(number, new AmqpChannel(new ChannelSession(number, this)));
        out.method(number, AmqpMethod.CHANNEL_OPEN_OK).longString("").end();
    }

    private AmqpChannel channel(int number) {
        AmqpChannel channel = byNumber.get(number);
        if (channel == null) {
            throw new Amqp091Exception(ReplyCode.CHANNEL_ERROR, "expected 'channel.open'");
        }
        return channel;
    }

    void remove(int number) {
        AmqpChannel channel = byNumber.remove(number);
        if (channel != null) {
            channel.onClosed();
            release(MemoryCost.CHANNEL, 1);
            tenant.closeChannel();
        }
    }

    void acquire(MemoryCost part) {
        permit.acquire(part, 1).ifPresent(why -> {
            throw new Amqp091Exception(ReplyCode.NOT_ALLOWED, why);
        });
    }

    void release(MemoryCost part, int count) {
        permit.release(part, count);
    }

    /** The memory to reserve for messages that are still arriving: their announced size, or 0 if that is small. */
    long bytesToReserve() {
        return announcedBytes > LargeMessageReservation.UNRESERVED_BYTES ? announcedBytes : 0;
    }

    /** The memory that incomplete messages occupy so far. */
    long bufferedBytes() {
        return bufferedBytes;
    }

    /** Adjusts the announced and the buffered size of incomplete messages. Both are negative when a message ends. */
    void addIncompleteBytes(long moreAnnounced, long moreKept) {
        announcedBytes += moreAnnounced;
        bufferedBytes += moreKept;
        if (moreAnnounced > 0 && bytesToReserve() > 0) {
            reservation.checkSize(announcedBytes).ifPresent(why -> {
                throw new Amqp091Exception(ReplyCode.RESOURCE_ERROR, why);
            });
        }
    }

    void closeAll(Runnable then) {
        Countdown.afterAll(List.copyOf(byNumber.values()), (channel, done) -> channel.session.close(done), then);
    }

    void failConnection(Amqp091Exception error, @Nullable AmqpMethod cause) {
        failConnection.accept(error, cause);
    }

    void addPendingConfirms(PublisherConfirms confirms) {
        pendingConfirms.add(confirms);
    }

    void writeConfirms() {
        pendingConfirms.forEach(PublisherConfirms::writePending);
        pendingConfirms.clear();
    }
}
