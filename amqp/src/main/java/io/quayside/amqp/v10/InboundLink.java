package io.quayside.amqp.v10;

import io.quayside.amqp.v10.endpoint.ReceivedTransfer;
import io.quayside.amqp.v10.endpoint.ReceivingEndpoint;
import io.quayside.mapping.content.MalformedException;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.LinkError;
import org.jspecify.annotations.Nullable;

/** A link on which the client sends. Grants credit, and sends the outcomes of messages. */
abstract sealed class InboundLink extends ServerLink implements ReceivingEndpoint.Listener
        permits ProducerLink, CoordinatorLink, ManagementRequestLink, TokenLink {
    static final int CREDIT = 1000;

    final ReceivingEndpoint receiver;
    private final int maxBytes;
    private int unsettled;

    InboundLink(ReceivingEndpoint receiver, ConnectionLinks links, int maxBytes) {
        super(receiver, links);
        this.receiver = receiver;
        this.maxBytes = maxBytes;
        receiver.setListener(this);
    }

    /** Must call {@link #sendOutcome}, now or later, or throw an {@link Amqp10Exception}. */
    abstract void take(ReceivedTransfer transfer, byte[] encoded);

    abstract boolean canGrantCredit();

    /** How many messages the client may have on their way, or unanswered. */
    int creditWindow() {
        return CREDIT;
    }

    final void open(org.apache.qpid.proton.amqp.transport.@Nullable Target target) {
        open(target, new Attach());
    }

    final void open(org.apache.qpid.proton.amqp.transport.@Nullable Target target, Attach answer) {
        answer.setSource(receiver.remote().getSource());
        answer.setTarget(target);
        answer.setSndSettleMode(receiver.remote().getSndSettleMode());
        answer.setRcvSettleMode(receiver.remote().getRcvSettleMode());
        answer.setMaxMessageSize(UnsignedLong.valueOf(maxBytes));
        receiver.attach(answer);
        receiver.takeMessagesUpTo(maxBytes);
        topUpCredit();
    }

    final void topUpCredit() {
        int window = creditWindow();
        long spent = window - receiver.credit() - unsettled;
        if (isOpen() && spent >= Math.max(1, window / 4) && canGrantCredit()) {
            receiver.grantCredit(spent);
        }
    }

    @Override
    public final void received(ReceivedTransfer transfer, byte[] encoded) {
        unsettled++;
        try {
            if (transfer.messageFormat() != 0) {
                throw Amqp10Exception.notSupported("message formats other than 0");
            }
            take(transfer, encoded);
        } catch (MalformedException e) {
            reject(transfer, new Amqp10Exception(AmqpError.DECODE_ERROR, e.text()));
        } catch (Amqp10Exception fault) {
            reject(transfer, fault);
        }
    }

    /** Rejects the message and keeps the link, because one link may serve all of an application's producers. */
    @Override
    public final void tooLarge(ReceivedTransfer transfer) {
        unsettled++;
        reject(
                transfer,
                new Amqp10Exception(
                        LinkError.MESSAGE_SIZE_EXCEEDED, "the message is larger than " + maxBytes + " bytes"));
    }

    @Override
    public final void discarded(ReceivedTransfer transfer) {
        fail(new Amqp10Exception(LinkError.TRANSFER_LIMIT_EXCEEDED, "a message came before any credit"));
        failTransactionOf(
                transfer, new Amqp10Exception(LinkError.DETACH_FORCED, "a message came on a link that had failed"));
    }

    @Override
    public final void aborted() {
        topUpCredit();
    }

    @Override
    void beforeClose(Runnable then) {
        receiver.stopTakingMessages();
        then.run();
    }

    final void reject(ReceivedTransfer transfer, Amqp10Exception fault) {
        failTransactionOf(transfer, fault);
        if (transfer.isRemotelySettled()) {
            // The sender expects no outcome, so closing the link is the only way to tell it.
            fail(fault);
        }
        sendOutcome(transfer, fault.toRejected());
    }

    /** Many clients commit without waiting for their messages' outcomes, so the commit itself must fail. */
    private void failTransactionOf(ReceivedTransfer transfer, Amqp10Exception fault) {
        links.transactionOf(transfer.remoteState()).ifPresent(transaction -> transaction.markRollbackOnly(fault));
    }

    final void sendOutcome(ReceivedTransfer transfer, DeliveryState outcome) {
        transfer.sendOutcome(outcome);
        unsettled--;
        topUpCredit();
    }
}
