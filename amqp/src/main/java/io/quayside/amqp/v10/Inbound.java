package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Route;
import io.quayside.core.request.Placement;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import io.quayside.mapping.amqp10.Transferred;
import io.quayside.mapping.content.MalformedException;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Released;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.LinkError;
import org.apache.qpid.proton.amqp.transport.ReceiverSettleMode;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Receiver;
import org.jspecify.annotations.Nullable;

/** A link that a client sends on. A message is accepted once it is durable, and credit stops during an alarm. */
final class Inbound extends LinkEnd {
    private static final int CREDIT = 1000;

    private final Receiver receiver;
    private final Links links;
    private @Nullable Address address;
    private int unanswered;

    Inbound(Receiver receiver, Links links) {
        super(receiver, links.client);
        this.receiver = receiver;
        this.links = links;
    }

    @Override
    void attach() {
        if (!(receiver.getRemoteTarget() instanceof Target target)) {
            throw LinkFault.notSupported(
                    receiver.getRemoteTarget() == null ? "links without a target" : "transactions");
        }
        Address named = Address.of(target);
        if (named instanceof Address.OfQueue queue) {
            findQueue(queue, () -> open(named));
        } else if (named instanceof Address.OfExchange exchange) {
            ask(new Request.InspectExchange(exchange.name()), found -> open(named));
        }
    }

    private void open(Address named) {
        address = named;
        receiver.setSource(receiver.getRemoteSource());
        receiver.setTarget(receiver.getRemoteTarget());
        receiver.setSenderSettleMode(receiver.getRemoteSenderSettleMode());
        receiver.setReceiverSettleMode(ReceiverSettleMode.FIRST);
        receiver.setMaxMessageSize(UnsignedLong.valueOf(links.broker.maxBodyBytes()));
        receiver.open();
        topUpCredit();
    }

    void topUpCredit() {
        int spent = CREDIT - receiver.getCredit() - unanswered;
        if (address != null && !isEnding() && spent >= CREDIT / 4 && links.vhost.alarm() == null) {
            receiver.flow(spent);
        }
    }

    @Override
    void updated(Delivery transfer) {
        if (!transfer.isReadable()) {
            return;
        }
        if (address == null) {
            fail(new LinkFault(LinkError.TRANSFER_LIMIT_EXCEEDED, "a message came before any credit"));
        } else if (transfer.available() > links.broker.maxBodyBytes()) {
            fail(new LinkFault(
                    LinkError.MESSAGE_SIZE_EXCEEDED,
                    "the message is larger than " + links.broker.maxBodyBytes() + " bytes"));
        }
        if (isEnding() || transfer.isAborted()) {
            discard(transfer);
        } else if (!transfer.isPartial()) {
            byte[] encoded = new byte[transfer.available()];
            receiver.recv(encoded, 0, encoded.length);
            receiver.advance();
            unanswered++;
            publish(transfer, encoded);
        }
    }

    /** Half a message would otherwise count against its session for good. */
    @Override
    void beforeClose(Runnable then) {
        if (receiver.current() != null) {
            receiver.recv();
        }
        then.run();
    }

    private void discard(Delivery transfer) {
        receiver.recv();
        if (!transfer.isPartial() || transfer.isAborted()) {
            receiver.advance();
            transfer.settle();
            topUpCredit();
        }
    }

    private void publish(Delivery transfer, byte[] encoded) {
        try {
            if (transfer.getMessageFormat() != 0) {
                throw LinkFault.notSupported("message formats other than 0");
            }
            long now = links.broker.clock().millis();
            Transferred sections = new Transferred(encoded);
            sections.userId().ifPresent(this::checkClaim);
            Request.Publish request =
                    new Request.Publish(sections.message(now, route(sections)), sections.delayMillis(now));
            links.published(encoded.length);
            core.ask(
                    request,
                    Reply.of(
                            placement -> placed(transfer, placement),
                            refusal -> reject(transfer, LinkFault.of(refusal))));
        } catch (MalformedException e) {
            reject(transfer, new LinkFault(AmqpError.DECODE_ERROR, e.text()));
        } catch (LinkFault error) {
            reject(transfer, error);
        }
    }

    private void checkClaim(String claimed) {
        if (!links.broker.gatekeeper().mayClaim(links.user, claimed)) {
            throw new LinkFault(
                    AmqpError.UNAUTHORIZED_ACCESS,
                    "user-id is '" + claimed + "' but the authenticated user is '" + links.user.name() + "'");
        }
    }

    private Route route(Transferred sections) {
        if (address instanceof Address.OfExchange exchange) {
            return new Route(
                    exchange.name(), exchange.key() != null ? exchange.key() : Address.name(sections.routingKey()));
        }
        return Route.toQueue(((Address.OfQueue) requireNonNull(address)).name());
    }

    private void placed(Delivery transfer, Placement placement) {
        if (placement == Placement.REFUSED) {
            answer(
                    transfer,
                    rejected(new LinkFault(
                            AmqpError.RESOURCE_LIMIT_EXCEEDED, "a queue that the message is routed to is full")));
        } else if (placement == Placement.TAKEN
                || (address instanceof Address.OfExchange exchange && exchange.isTopic())) {
            answer(transfer, Accepted.getInstance());
        } else {
            answer(transfer, Released.getInstance());
        }
    }

    private void reject(Delivery transfer, LinkFault error) {
        if (transfer.remotelySettled()) {
            // The sender awaits no outcome, so only the link's end can tell it.
            fail(error);
        }
        answer(transfer, rejected(error));
    }

    private static Rejected rejected(LinkFault error) {
        Rejected rejected = new Rejected();
        rejected.setError(error.toCondition());
        return rejected;
    }

    private void answer(Delivery transfer, DeliveryState outcome) {
        if (!transfer.remotelySettled()) {
            transfer.disposition(outcome);
        }
        transfer.settle();
        unanswered--;
        topUpCredit();
    }
}
