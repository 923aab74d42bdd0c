package io.quayside.amqp.v10;

import io.quayside.amqp.v10.endpoint.ReceivedTransfer;
import io.quayside.amqp.v10.endpoint.ReceivingEndpoint;
import io.quayside.core.api.Refusal;
import io.quayside.mapping.amqp10.HttpOverAmqp;
import io.quayside.net.NodeNames;
import java.util.Map;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.jspecify.annotations.Nullable;

/** The link on which a client declares and deletes queues, exchanges and bindings, as at RabbitMQ's management node. */
final class ManagementRequestLink extends InboundLink {
    static final String ADDRESS = "/management";
    static final Map<Symbol, Object> PAIRED = Map.of(Symbol.valueOf("paired"), true);

    private static final int MAX_REQUEST_BYTES = 128 * 1024;

    ManagementRequestLink(ReceivingEndpoint receiver, ConnectionLinks links) {
        super(receiver, links, MAX_REQUEST_BYTES);
    }

    @Override
    void attach() {
        Attach answer = new Attach();
        answer.setProperties(PAIRED);
        open(receiver.remote().getTarget(), answer);
    }

    /** Deleting or purging a queue is one way to clear an alarm. */
    @Override
    boolean canGrantCredit() {
        return true;
    }

    @Override
    void take(ReceivedTransfer transfer, byte[] encoded) {
        HttpOverAmqp request = HttpOverAmqp.read(encoded);
        ManagementResponseLink responses = links.responseLinkOf(link)
                .orElseThrow(() -> new Amqp10Exception(
                        AmqpError.PRECONDITION_FAILED,
                        "attach a receiver named '" + name() + "' to " + ADDRESS + " in the same session first"));
        new ManagementCall(request, core, links.vhost.name(), NodeNames.serving(links.broker, links.vhost.name()))
                .run(new ManagementCall.Listener() {
                    @Override
                    public void respond(int status, @Nullable Object content) {
                        responses.send(request.response(status, content));
                        if (!isEnding()) {
                            sendOutcome(transfer, Accepted.getInstance());
                        }
                    }

                    @Override
                    public void renewToken(String token) {
                        links.renewToken(token, () -> respond(204, null));
                    }

                    /** RabbitMQ's clients recognise a missing permission only by the end of the session. */
                    @Override
                    public void forbid(Refusal refusal) {
                        links.failSession(link.session(), Amqp10Exception.of(refusal));
                    }
                });
    }
}
