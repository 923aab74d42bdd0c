package io.quayside.amqp.v10;

import static java.util.Objects.requireNonNull;

import io.quayside.amqp.v10.endpoint.ReceivedTransfer;
import io.quayside.amqp.v10.endpoint.ReceivingEndpoint;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.transaction.Coordinator;
import org.apache.qpid.proton.amqp.transaction.Declare;
import org.apache.qpid.proton.amqp.transaction.Declared;
import org.apache.qpid.proton.amqp.transaction.Discharge;
import org.apache.qpid.proton.amqp.transaction.TransactionErrors;
import org.apache.qpid.proton.amqp.transaction.TxnCapability;
import org.apache.qpid.proton.amqp.transport.AmqpError;
import org.apache.qpid.proton.message.Message;
import org.jspecify.annotations.Nullable;

/** A link on which a client declares and discharges local transactions, and sends XA commands. Closing it rolls back the transactions that are open. */
final class CoordinatorLink extends InboundLink {
    private static final int MAX_COMMAND_BYTES = 4096;
    private static final int MAX_OPEN = 4096;

    private final Set<Amqp10Transaction> declared = new HashSet<>();

    private final BranchCommands branches = new BranchCommands(this);

    CoordinatorLink(ReceivingEndpoint receiver, ConnectionLinks links) {
        super(receiver, links, MAX_COMMAND_BYTES);
    }

    @Override
    void attach() {
        Coordinator coordinator = new Coordinator();
        coordinator.setCapabilities(
                TxnCapability.LOCAL_TXN, TxnCapability.MULTI_TXNS_PER_SSN, TxnCapability.MULTI_SSNS_PER_TXN);
        open(coordinator);
    }

    /** Consumers must be able to commit during an alarm, because their commits are what clears it. */
    @Override
    boolean canGrantCredit() {
        return true;
    }

    @Override
    void take(ReceivedTransfer transfer, byte[] encoded) {
        Object command = command(encoded);
        if (command instanceof Declare) {
            declare(transfer);
        } else if (command instanceof Discharge discharge) {
            discharge(transfer, discharge);
        } else if (command instanceof Map<?, ?> fields) {
            branches.run(transfer, new BranchCommand(fields));
        } else {
            throw new Amqp10Exception(
                    AmqpError.DECODE_ERROR, "a coordinator takes only a local declare, a discharge or an XA command");
        }
    }

    private static @Nullable Object command(byte[] encoded) {
        Message message = Message.Factory.create();
        try {
            message.decode(encoded, 0, encoded.length);
        } catch (RuntimeException unreadable) {
            return null;
        }
        return message.getBody() instanceof AmqpValue body ? body.getValue() : null;
    }

    Amqp10Transaction openTransaction() {
        if (links.transactions.size() == MAX_OPEN) {
            throw new Amqp10Exception(
                    AmqpError.RESOURCE_LIMIT_EXCEEDED, "a connection can have " + MAX_OPEN + " open transactions");
        }
        Amqp10Transaction transaction = new Amqp10Transaction(links.connection);
        links.transactions.put(transaction.id, transaction);
        return transaction;
    }

    private void declare(ReceivedTransfer transfer) {
        Amqp10Transaction transaction = openTransaction();
        declared.add(transaction);
        Declared answer = new Declared();
        answer.setTxnId(transaction.id);
        sendOutcome(transfer, answer);
    }

    private void discharge(ReceivedTransfer transfer, Discharge discharge) {
        Amqp10Transaction transaction = links.transactions.get(discharge.getTxnId());
        if (!declared.remove(transaction)) {
            throw Amqp10Transaction.unknown();
        }
        links.transactions.remove(requireNonNull(transaction).id);
        Runnable accept = () -> sendOutcome(transfer, Accepted.getInstance());
        if (Boolean.TRUE.equals(discharge.getFail())) {
            transaction.rollBack(accept);
        } else {
            transaction.commit(accept, cause -> reject(transfer, rolledBack(cause)));
        }
    }

    /**
     * Qpid JMS reports a commit as in doubt if it fails with amqp:transaction:rollback, and as rolled back otherwise.
     */
    private Amqp10Exception rolledBack(Amqp10Exception cause) {
        return new Amqp10Exception(
                links.client.isQpidJms() ? AmqpError.PRECONDITION_FAILED : TransactionErrors.TRANSACTION_ROLLBACK,
                "the transaction was rolled back: " + cause.getMessage());
    }

    @Override
    void beforeClose(Runnable then) {
        for (Amqp10Transaction transaction : declared) {
            links.transactions.remove(transaction.id);
            transaction.rollBack(() -> {});
        }
        declared.clear();
        branches.close();
        super.beforeClose(then);
    }
}
