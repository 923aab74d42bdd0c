package io.quayside.amqp.v10;

import io.quayside.amqp.v10.endpoint.OutgoingDelivery;
import io.quayside.amqp.v10.endpoint.SendingEndpoint;
import io.quayside.core.api.Delivery;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueueSetting;
import io.quayside.mapping.MessageMapper;
import java.util.List;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.LinkError;
import org.apache.qpid.proton.amqp.transport.SenderSettleMode;

/** A link on which the client receives. */
abstract sealed class OutboundLink extends ServerLink implements SendingEndpoint.Listener
        permits ConsumerLink, BrowserLink, ManagementResponseLink {
    final SendingEndpoint sender;
    long delivered;
    private boolean untypedAsText;

    OutboundLink(SendingEndpoint sender, ConnectionLinks links) {
        super(sender, links);
        this.sender = sender;
        sender.setListener(this);
    }

    /** Called before the connection flushes its frames. Returns true to be called before the next flush too. */
    abstract boolean checkWindow();

    final void open(Source source, QueueDefinition queue, Attach answer) {
        untypedAsText = queue.flag(QueueSetting.UNTYPED_AS_TEXT);
        answer.setSource(source);
        answer.setTarget(sender.remote().getTarget());
        answer.setSndSettleMode(wantsPresettled() ? SenderSettleMode.SETTLED : SenderSettleMode.UNSETTLED);
        answer.setRcvSettleMode(sender.remote().getRcvSettleMode());
        sender.attach(answer);
        creditChanged();
    }

    final boolean wantsPresettled() {
        return sender.remote().getSndSettleMode() == SenderSettleMode.SETTLED;
    }

    final List<byte[]> encode(Delivery delivery) {
        return links.isRabbitMqClient()
                ? MessageMapper.toAmqp10AsRabbitMq(delivery, untypedAsText)
                : MessageMapper.toAmqp10(delivery, untypedAsText);
    }

    /** Returns false, and ends the link, if the message exceeds the client's maximum message size. */
    final boolean fits(List<byte[]> parts) {
        UnsignedLong stated = sender.remote().getMaxMessageSize();
        long limit = stated == null ? 0 : stated.longValue();
        long size = limit > 0 ? parts.stream().mapToLong(part -> part.length).sum() : 0;
        if (limit > 0 && size > limit) {
            fail(new Amqp10Exception(
                    LinkError.MESSAGE_SIZE_EXCEEDED,
                    "the next message has " + size + " bytes, and the link takes " + limit));
        }
        return !isEnding();
    }

    final OutgoingDelivery transfer(List<byte[]> parts, boolean settled) {
        delivered++;
        OutgoingDelivery transfer = sender.send(parts, settled);
        if (sender.queuedCount() > 0) {
            links.watchWindow(this);
        }
        return transfer;
    }
}
