package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import io.quayside.core.request.QueueStatus;
import io.quayside.core.request.Request;
import io.quayside.core.request.Request.Done;

/** Takes each request about queues, exchanges, bindings and policies themselves to those who decide on it. */
record TopologyDesk(
        Ledger ledger,
        Lookup lookup,
        Exchanges exchanges,
        Queues queues,
        IdleQueues idleQueues,
        Governing governing,
        Importing importing) {
    void decide(Call<?> call, Holder holder) {
        Request<?> request = call.request();
        if (request instanceof Request.DeclareQueue declare) {
            describe(call.as(declare), queues.declare(declare.definition(), holder));
        } else if (request instanceof Request.DeclareServerNamedQueue declare) {
            describe(call.as(declare), queues.create(declare.definition(), holder));
        } else if (request instanceof Request.InspectQueue inspect) {
            describe(call.as(inspect), lookup.queueOrReplies(inspect.name(), holder));

        } else if (request instanceof Request.PurgeQueue purge) {
            call.as(purge)
                    .answerAfterAll(queues.purge(lookup.queue(purge.queue(), holder), purge.receivedToo()), ledger);
        } else if (request instanceof Request.DeleteQueue delete) {
            call.as(delete).answerAfterAll(queues.delete(delete, holder), ledger);
        } else if (request instanceof Request.CheckImport check) {
            call.as(check).answerAfterAll(importing.mistakes(check.topology()), ledger);
        } else if (request instanceof Request.Import whole) {
            call.as(whole).answerAfterAll(importing.declare(whole.topology(), holder), ledger);
        } else {
            perform(request, holder);
            call.as(new Request.Barrier()).answerAfterAll(Done.DONE, ledger);
        }
    }

    /** The requests whose only answer is that they are done. */
    private void perform(Request<?> request, Holder holder) {
        if (request instanceof Request.DeclareExchange declare) {
            exchanges.declare(declare.definition(), holder);
        } else if (request instanceof Request.InspectExchange inspect) {
            lookup.exchange(inspect.name());
        } else if (request instanceof Request.DeleteExchange delete) {
            exchanges.delete(delete.name(), delete.ifUnused());
        } else if (request instanceof Request.Bind bind) {
            exchanges.bind(bind.binding(), holder);
        } else if (request instanceof Request.Unbind unbind) {
            exchanges.unbind(unbind.binding(), holder);
        } else if (request instanceof Request.SetPolicy set) {
            governing.set(set.policy());
        } else if (request instanceof Request.ClearPolicy clear) {
            governing.clear(clear.id());
        } else {
            throw new IllegalArgumentException("no rule for " + request);
        }
    }

    private void describe(Call<QueueStatus> call, Queue queue) {
        idleQueues.used(queue);
        call.answerAfterAll(queues.status(queue), ledger);
    }
}
