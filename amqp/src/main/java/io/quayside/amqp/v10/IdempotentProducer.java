package io.quayside.amqp.v10;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.amqp.v10.endpoint.LinkEndpoint;
import io.quayside.amqp.v10.endpoint.ReceivedTransfer;
import io.quayside.core.api.SendId;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/**
 * A sender that numbers its messages, so that the server recognises a resend on a later connection. Its link has a
 * secret in the property {@code quayside:producer}. Each delivery tag is two 64-bit numbers: the message's sequence
 * number, and the sequence number of the oldest message that the sender may still resend.
 */
record IdempotentProducer(UUID id) {
    private static final Symbol PROPERTY = Symbol.valueOf("quayside:producer");
    private static final int TAG_BYTES = 2 * Long.BYTES;

    /** Returns null if the link lacks the property. Two users never share an id, whatever secrets they choose. */
    static @Nullable IdempotentProducer of(LinkEndpoint link, String user) {
        return link.remoteProperties().get(PROPERTY) instanceof String secret
                ? new IdempotentProducer(UUID.nameUUIDFromBytes((user.length() + ":" + user + secret).getBytes(UTF_8)))
                : null;
    }

    /** @throws Amqp10Exception if the delivery tag is not two such numbers */
    SendId sendId(ReceivedTransfer transfer) {
        ByteBuffer numbers = transfer.tag();
        if (numbers.remaining() == TAG_BYTES) {
            SendId send = new SendId(id, numbers.getLong(), numbers.getLong());
            if (send.oldestUnanswered() >= 0 && send.oldestUnanswered() <= send.sequence()) {
                return send;
            }
        }
        throw new Amqp10Exception(
                AmqpError.INVALID_FIELD,
                "with " + PROPERTY
                        + ", a delivery tag is a 64-bit sequence number and then that of the oldest unanswered message");
    }
}
