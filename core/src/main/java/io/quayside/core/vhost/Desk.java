package io.quayside.core.vhost;

import io.quayside.core.request.Outcome;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.request.Request.Done;
import java.util.List;

/** Takes each request to those who decide on it, and closes sessions. */
record Desk(
        Ledger ledger,
        Lookup lookup,
        Exchanges exchanges,
        Queues queues,
        Publishing publishing,
        Consuming consuming,
        Settling settling,
        Runnable catchUp) {
    void handle(Call<?> call) {
        Holder holder = call.holder();
        if (holder.closed && !(call.request() instanceof Request.Close)) {
            return;
        }
        try {
            decide(call, holder);
        } catch (Refusal refusal) {
            call.refuse(refusal, ledger.awaitAll());
            if (holder.afterRefusal == Session.AfterRefusal.CLOSE) {
                close(holder);
            }
        }
    }

    private void decide(Call<?> call, Holder holder) {
        Request<?> request = call.request();
        if (request instanceof Request.Publish publish) {
            publishing.publish(call.as(publish), publish);
        } else if (request instanceof Request.Settle settle) {
            settling.settle(holder, settle.receipts(), settle.outcome());
            answer(call.as(settle), Done.DONE);
        } else if (request instanceof Request.Send send) {
            publishing.send(call.as(send), send);
        } else if (request instanceof Request.Delete delete) {
            settling.delete(delete, holder);
            answer(call.as(delete), Done.DONE);
        } else if (request instanceof Request.Credit credit) {
            consuming.credit(call.as(credit), credit);
        } else {
            // The rest look at queues, so they must see the deliveries and dead letters that earlier requests caused.
            catchUp.run();
            holder.mailbox.sessions.add(holder);
            decideOnQueues(call, holder);
        }
    }

    private void decideOnQueues(Call<?> call, Holder holder) {
        Request<?> request = call.request();
        if (request instanceof Request.Receive receive) {
            consuming.receive(call.as(receive), receive);
        } else if (request instanceof Request.Get get) {
            consuming.get(call.as(get), get);
        } else if (request instanceof Request.Consume consume) {
            consuming.consume(call.as(consume), consume);
        } else if (request instanceof Request.DeclareQueue declare) {
            answer(call.as(declare), queues.declare(declare.definition(), holder));
        } else if (request instanceof Request.InspectQueue inspect) {
            answer(call.as(inspect), queues.status(lookup.queue(inspect.name(), holder)));
        } else if (request instanceof Request.ListQueues list) {
            answer(call.as(list), queues.list(list));
        } else if (request instanceof Request.PurgeQueue purge) {
            answer(call.as(purge), queues.purge(lookup.queue(purge.name(), holder)));
        } else if (request instanceof Request.DeleteQueue delete) {
            answer(call.as(delete), queues.delete(delete, holder));
        } else {
            perform(request, holder);
            answer(call.as(new Request.Barrier()), Done.DONE);
        }
    }

    /** The requests whose only answer is that they are done. */
    private void perform(Request<?> request, Holder holder) {
        if (request instanceof Request.Extend extend) {
            settling.extend(extend, holder);
        } else if (request instanceof Request.Cancel cancel) {
            consuming.cancel(holder, cancel.tag());
        } else if (request instanceof Request.SharePrefetch share) {
            consuming.sharePrefetch(holder, share.prefetch());
        } else if (request instanceof Request.DeclareExchange declare) {
            exchanges.declare(declare.definition());
        } else if (request instanceof Request.InspectExchange inspect) {
            lookup.exchange(inspect.name());
        } else if (request instanceof Request.DeleteExchange delete) {
            exchanges.delete(delete.name(), delete.ifUnused());
        } else if (request instanceof Request.Bind bind) {
            exchanges.bind(bind.binding(), holder);
        } else if (request instanceof Request.Unbind unbind) {
            exchanges.unbind(unbind.binding(), holder);
        } else if (request instanceof Request.Close) {
            close(holder);
        } else if (!(request instanceof Request.Barrier)) {
            throw new IllegalArgumentException("no rule for " + request);
        }
    }

    /** An answer may have seen any fact so far, so it waits for them all. */
    private <R> void answer(Call<R> call, R answer) {
        if (call.reply().wantsAnswer()) {
            call.answer(answer, ledger.awaitAll());
        }
    }

    void disconnect(Mailbox mailbox) {
        List.copyOf(mailbox.sessions).forEach(this::close);
        List.copyOf(mailbox.exclusiveQueues).forEach(queues::delete);
        mailbox.unwritten.clear();
    }

    /** Ends sessions because the server stops. Their consumers did not leave, so auto-delete queues stay. */
    void dismiss(Mailbox mailbox) {
        for (Holder holder : List.copyOf(mailbox.sessions)) {
            List.copyOf(holder.subscriptions.values()).forEach(consuming::withdraw);
            close(holder);
        }
    }

    private void close(Holder holder) {
        holder.closed = true;
        holder.mailbox.sessions.remove(holder);
        List.copyOf(holder.pulls).forEach(Pull::withdraw);
        List.copyOf(holder.subscriptions.keySet()).forEach(tag -> consuming.cancel(holder, tag));
        settling.settle(holder, List.copyOf(holder.leases.keySet()), Outcome.FAILED);
    }
}
