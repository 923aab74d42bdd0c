package io.quayside.amqp.v10;

import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.MessageMapper;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transport.LinkError;
import org.apache.qpid.proton.amqp.transport.SenderSettleMode;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Sender;

/** A link on which the client receives. */
abstract sealed class OutboundLink extends ServerLink permits ConsumerLink, BrowserLink, ManagementResponseLink {
    final Sender sender;
    long delivered;
    private boolean untypedAsText;

    OutboundLink(Sender sender, ConnectionLinks links) {
        super(sender, links);
        this.sender = sender;
    }

    abstract void creditChanged();

    /** Called after the engine has written all that it can. Returns true to be called again after the next write. */
    abstract boolean checkWindow();

    final void open(Source source, QueueDefinition queue, boolean presettled) {
        untypedAsText = queue.flag(QueueSetting.UNTYPED_AS_TEXT);
        sender.setSource(source);

        sender.setTarget(sender.getRemoteTarget());
        sender.setSenderSettleMode(presettled ? SenderSettleMode.SETTLED : SenderSettleMode.UNSETTLED);
        sender.setReceiverSettleMode(sender.getRemoteReceiverSettleMode());
        sender.open();
        creditChanged();
    }

    final boolean wantsPresettled() {
        return sender.getRemoteSenderSettleMode() == SenderSettleMode.SETTLED;
    }

    final List<byte[]> encode(io.quayside.core.api.Delivery delivery) {
        return links.isRabbitMqClient()
                ? MessageMapper.toAmqp10AsRabbitMq(delivery, untypedAsText)
                : MessageMapper.toAmqp10(delivery, untypedAsText);
    }

    /** Returns false, and ends the link, if the message exceeds the client's maximum message size. */
    final boolean fits(List<byte[]> parts) {
        long size = parts.stream().mapToLong(part -> part.length).sum();
        long limit = sender.getRemoteMaxMessageSize() == null
                ? 0
                : sender.getRemoteMaxMessageSize().longValue();
        if (limit > 0 && size > limit) {
            fail(new Amqp10Exception(
                    LinkError.MESSAGE_SIZE_EXCEEDED,
                    "the next message has " + size + " bytes, and the link takes " + limit));
        }
        return !isEnding();
    }

    final Delivery transfer(List<byte[]> parts) {
        links.watchWindow(this);
        Delivery transfer = sender.delivery(
                ByteBuffer.allocate(Long.BYTES).putLong(delivered++).array());
        for (byte[] part : parts) {
            if (part.length > 0) {
                sender.send(part, 0, part.length);
            }
        }
        sender.advance();
        return transfer;
    }
}
