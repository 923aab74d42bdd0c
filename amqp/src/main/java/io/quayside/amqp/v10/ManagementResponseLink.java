package io.quayside.amqp.v10;

import io.quayside.amqp.v10.endpoint.OutgoingDelivery;
import io.quayside.amqp.v10.endpoint.SendingEndpoint;
import java.util.List;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.SenderSettleMode;

/** The link on which a client gets the management node's responses. They are sent settled. */
final class ManagementResponseLink extends OutboundLink {
    /** Bounds the responses that wait for a client which does not take them. */
    private static final int MAX_WAITING = 1000;

    ManagementResponseLink(SendingEndpoint sender, ConnectionLinks links) {
        super(sender, links);
    }

    @Override
    void attach() {
        Attach answer = new Attach();
        answer.setSource(sender.remote().getSource());
        answer.setTarget(sender.remote().getTarget());
        answer.setSndSettleMode(SenderSettleMode.SETTLED);
        answer.setProperties(ManagementRequestLink.PAIRED);
        sender.attach(answer);
    }

    void send(byte[] response) {
        if (sender.queuedCount() >= MAX_WAITING) {
            fail(new Amqp10Exception(
                    AmqpError.RESOURCE_LIMIT_EXCEEDED, MAX_WAITING + " management responses are waiting for credit"));
        } else if (isOpen()) {
            transfer(List.of(response), true);
        }
    }

    @Override
    public void creditChanged() {
        sender.finishDrain();
    }

    @Override
    boolean checkWindow() {
        return false;
    }

    @Override
    public void updated(OutgoingDelivery transfer) {}

    @Override
    void beforeClose(Runnable then) {
        then.run();
    }
}
