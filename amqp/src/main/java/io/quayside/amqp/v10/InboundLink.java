package io.quayside.amqp.v10;

import io.quayside.mapping.content.MalformedException;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.LinkError;
import org.apache.qpid.proton.amqp.transport.ReceiverSettleMode;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Receiver;

/** A link on which the client sends. Grants credit, assembles messages and sends their outcomes. */
abstract sealed class InboundLink extends ServerLink
        permits ProducerLink, CoordinatorLink, ManagementRequestLink, TokenLink {
    static final int CREDIT = 1000;

    final Receiver receiver;
    private final int maxBytes;
    private int unsettled;

    /** True if the arriving message has exceeded the size limit. */
    private boolean oversized;

    InboundLink(Receiver receiver, ConnectionLinks links, int maxBytes) {
        super(receiver, links);
        this.receiver = receiver;
        this.maxBytes = maxBytes;
    }

    /** Must call {@link #sendOutcome}, now or later, or throw an {@link Amqp10Exception}. */
    abstract void received(Delivery transfer, byte[] encoded);

    abstract boolean canGrantCredit();

    /** How many messages the client may have on their way, or unanswered. */
    int creditWindow() {
        return CREDIT;
    }

    final void open(org.apache.qpid.proton.amqp.transport.Target target) {
        receiver.setSource(receiver.getRemoteSource());
        receiver.setTarget(target);
        receiver.setSenderSettleMode(receiver.getRemoteSenderSettleMode());
        receiver.setReceiverSettleMode(receiver.getRemoteReceiverSettleMode());
        receiver.setMaxMessageSize(UnsignedLong.valueOf(maxBytes));
        receiver.open();
        topUpCredit();
    }

    final void topUpCredit() {
        int window = creditWindow();
        int spent = window - receiver.getCredit() - unsettled;
        if (isOpen() && spent >= Math.max(1, window / 4) && canGrantCredit()) {
            receiver.flow(spent);
        }
    }

    @Override
    final void updated(Delivery transfer) {
        if (!transfer.isReadable()) {
            if (transfer.remotelySettled() && transfer.getLocalState() != null) {
                transfer.settle();
            }
            return;
        }
        if (!isOpen()) {
            fail(new Amqp10Exception(LinkError.TRANSFER_LIMIT_EXCEEDED, "a message came before any credit"));
        } else if (transfer.available() > maxBytes) {
            oversized = true;
        }
        if (isEnding() || transfer.isAborted()) {
            discard(transfer);
        } else if (oversized) {
            skipOversized(transfer);
        } else if (!transfer.isPartial()) {
            byte[] encoded = new byte[transfer.available()];
            receiver.recv(encoded, 0, encoded.length);
            receiver.advance();
            unsettled++;
            take(transfer, encoded);
        }
    }

    /** Rejects the message and keeps the link, because one link may serve all of an application's producers. */
    private void skipOversized(Delivery transfer) {
        receiver.recv();
        if (!transfer.isPartial()) {
            oversized = false;
            receiver.advance();
            unsettled++;
            reject(
                    transfer,
                    new Amqp10Exception(
                            LinkError.MESSAGE_SIZE_EXCEEDED, "the message is larger than " + maxBytes + " bytes"));
        }
    }

    private void take(Delivery transfer, byte[] encoded) {
        try {
            if (transfer.getMessageFormat() != 0) {
                throw Amqp10Exception.notSupported("message formats other than 0");
            }
            received(transfer, encoded);
        } catch (MalformedException e) {
            reject(transfer, new Amqp10Exception(AmqpError.DECODE_ERROR, e.text()));
        } catch (Amqp10Exception fault) {
            reject(transfer, fault);
        }
    }

    /** Discards a partial message, which would otherwise count against its session forever. */
    @Override
    void beforeClose(Runnable then) {
        if (receiver.current() != null) {
            receiver.recv();
        }
        then.run();
    }

    private void discard(Delivery transfer) {
        oversized = false;
        if (!transfer.isAborted()) {
            failTransactionOf(
                    transfer, new Amqp10Exception(LinkError.DETACH_FORCED, "a message came on a link that had failed"));
        }
        receiver.recv();
        if (!transfer.isPartial() || transfer.isAborted()) {
            receiver.advance();
            transfer.settle();
            topUpCredit();
        }
    }

    final void reject(Delivery transfer, Amqp10Exception fault) {
        failTransactionOf(transfer, fault);
        if (transfer.remotelySettled()) {
            // The sender expects no outcome, so closing the link is the only way to tell it.
            fail(fault);
        }
        sendOutcome(transfer, fault.toRejected());
    }

    /** Many clients commit without waiting for their messages' outcomes, so the commit itself must fail. */
    private void failTransactionOf(Delivery transfer, Amqp10Exception fault) {
        links.transactionOf(transfer).ifPresent(transaction -> transaction.markRollbackOnly(fault));
    }

    final void sendOutcome(Delivery transfer, DeliveryState outcome) {
        if (!transfer.remotelySettled()) {
            transfer.disposition(outcome);
        }
        if (transfer.remotelySettled() || receiver.getReceiverSettleMode() != ReceiverSettleMode.SECOND) {
            transfer.settle();
        }
        unsettled--;
        topUpCredit();
    }
}
