package io.quayside.amqp.v10;

import io.quayside.amqp.v10.endpoint.ReceivedTransfer;
import io.quayside.amqp.v10.endpoint.ReceivingEndpoint;
import io.quayside.mapping.amqp10.Amqp10Sections;
import org.apache.qpid.proton.amqp.messaging.Accepted;

/** The link on which a client that does not use the management node sends new tokens, each as a message's string body. */
final class TokenLink extends InboundLink {
    static final String ADDRESS = "/quayside/token";

    private static final int MAX_MESSAGE_BYTES = 32 * 1024;

    TokenLink(ReceivingEndpoint receiver, ConnectionLinks links) {
        super(receiver, links, MAX_MESSAGE_BYTES);
    }

    @Override
    void attach() {
        open(receiver.remote().getTarget());
    }

    /** A consumer must be able to keep its connection during an alarm, since consuming clears the alarm. */
    @Override
    boolean canGrantCredit() {
        return true;
    }

    @Override
    void take(ReceivedTransfer transfer, byte[] encoded) {
        links.renewToken(new Amqp10Sections(encoded).bodyValue().show(), () -> {
            if (!isEnding()) {
                sendOutcome(transfer, Accepted.getInstance());
            }
        });
    }
}
