package io.quayside.amqp.v10;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quayside.core.request.Outcome;
import io.quayside.core.request.Receipt;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import io.quayside.core.vhost.Client;
import io.quayside.core.vhost.Session;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.transaction.TransactionErrors;
import org.jspecify.annotations.Nullable;

/** A session of its own in the core, which holds what links have sent and settled in it until it is discharged. */
final class Transaction {
    final Binary id;
    private final Session core;
    private final Map<Outcome, List<Receipt>> settlements = new EnumMap<>(Outcome.class);
    private final List<Unsettled> unsettled = new ArrayList<>();

    /** Why it can no longer be committed. */
    private @Nullable LinkFault failure;

    /** A delivery that the client has given an outcome in the transaction, and has not settled. */
    interface Unsettled {
        /** The outcome holds, or the message has gone back to its queue. */
        void conclude(boolean committed);

        /** The client has it as before, and the link must take over its lease from this session. */
        void restore(Session from);
    }

    Transaction(Client client) {
        this.core =
                client.openSession(Session.AfterRefusal.CLOSE, timeoutMillis -> doom(LinkFault.overdue(timeoutMillis)));
        this.id = new Binary(Long.toString(core.id()).getBytes(UTF_8));
    }

    static LinkFault unknown() {
        return new LinkFault(TransactionErrors.UNKNOWN_ID, "no such transaction is open");
    }

    void stage(Request.Stage stage) {
        check(stage);
    }

    void settle(Session holder, Receipt receipt, Outcome outcome) {
        if (failure == null) {
            check(new Request.TakeOver(holder.id(), receipt));
            settlements.computeIfAbsent(outcome, first -> new ArrayList<>()).add(receipt);
        }
        // If it has failed, in the core's eyes at least, the lease is still the link's.
        holder.tell(new Request.Settle(List.of(receipt), Outcome.FAILED));
    }

    void await(Unsettled delivery) {
        unsettled.add(delivery);
    }

    void doom(LinkFault cause) {
        if (failure == null) {
            failure = cause;
            core.tell(new Request.Close());
        }
    }

    void commit(Runnable onCommit, Consumer<LinkFault> onRollback) {
        check(new Request.Commit(settlements.entrySet().stream()
                .map(alike -> new Request.Settle(alike.getValue(), alike.getKey()))
                .toList()));
        core.tell(new Request.Close(), () -> {
            LinkFault cause = failure;
            unsettled.forEach(delivery -> delivery.conclude(cause == null));
            if (cause == null) {
                onCommit.run();
            } else {
                onRollback.accept(cause);
            }
        });
    }

    /** What the client has settled goes back to its queues, as failed. */
    void rollBack(Runnable then) {
        unsettled.forEach(delivery -> delivery.restore(core));
        core.tell(new Request.Close(), then);
    }

    private <R> void check(Request<R> request) {
        core.ask(request, Reply.onRefusal(refusal -> doom(LinkFault.of(refusal))));
    }
}
