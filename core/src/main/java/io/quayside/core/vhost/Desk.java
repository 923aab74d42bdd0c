package io.quayside.core.vhost;

import io.quayside.core.report.Protocol;
import io.quayside.core.request.Outcome;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Request;
import io.quayside.core.request.Request.Done;
import java.util.List;

/** Takes each request to those who decide on it, and closes sessions. */
record Desk(
        Guard guard,
        Ledger ledger,
        TopologyDesk topology,
        AwsDesk aws,
        JmsDesk jms,
        OperatorDesk operator,
        ClientIds clientIds,
        Publishing publishing,
        Transactions transactions,
        Consuming consuming,
        Settling settling,
        Runnable catchUp) {
    void handle(Call<?> call) {
        Holder holder = call.holder();
        if ((holder.closed || holder.mailbox.isReplaced) && !(call.request() instanceof Request.Close)) {
            return;
        }
        try {
            guard.check(call);
            decide(call, holder);
        } catch (Refusal refusal) {
            call.refuse(refusal, ledger.awaitAll());
            if (holder.afterRefusal == Session.AfterRefusal.CLOSE) {
                close(holder, Outcome.FAILED);
            } else if (holder.afterRefusal == Session.AfterRefusal.SPOIL) {
                holder.spoiled = true;
                transactions.rollBack(holder);
            }
        }
    }

    private void decide(Call<?> call, Holder holder) {
        Request<?> request = call.request();
        if (request instanceof Request.Publish publish) {
            publishing.publish(call.as(publish), publish);
        } else if (request instanceof Request.Settle settle) {
            settling.settle(holder, settle.receipts(), settle.outcome());
            call.as(settle).answerAfterAll(Done.DONE, ledger);
        } else if (request instanceof Request.Send send) {
            publishing.send(call.as(send), send);
        } else if (request instanceof Request.Broadcast broadcast) {
            publishing.broadcast(call.as(broadcast), broadcast);
        } else if (request instanceof Request.Put put) {
            publishing.put(call.as(put), put);
        } else if (request instanceof Request.Relay relay) {
            publishing.relay(call.as(relay), relay);
        } else if (request instanceof Request.Delete delete) {
            settling.delete(delete, holder);
            call.as(delete).answerAfterAll(Done.DONE, ledger);
        } else if (request instanceof Request.Credit credit) {
            consuming.credit(call.as(credit), credit);
        } else if (request instanceof Request.Stage stage) {
            holder.mailbox.sessions.put(holder.id, holder);
            transactions.stage(call.as(stage), stage);
        } else if (request instanceof Request.TakeOver takeOver) {
            holder.mailbox.sessions.put(holder.id, holder);
            settling.takeOver(takeOver, holder);
            call.as(takeOver).answer(Done.DONE, 0);
        } else if (request instanceof Request.GiveBack giveBack) {
            settling.giveBack(giveBack.receipt(), giveBack.how(), holder);
            call.as(giveBack).answerAfterAll(Done.DONE, ledger);
        } else {
            // The rest look at queues, so they must see the deliveries and dead letters that earlier requests caused.
            catchUp.run();
            holder.mailbox.sessions.put(holder.id, holder);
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
        } else if (request instanceof Request.ConsumeReplies consume) {
            consuming.consumeReplies(call.as(consume), consume);
        } else if (request instanceof Request.OfAws) {
            aws.decide(call, holder);
        } else if (request instanceof Request.OfOperator) {
            operator.decide(call);
        } else if (request instanceof Request.OfJms) {
            jms.decide(call, holder);
        } else if (request instanceof Request.Identify identify) {
            clientIds.claim(holder.mailbox, identify).ifPresent(this::replace);
            call.as(identify).answer(Done.DONE, 0);
        } else if (performInSession(request, holder)) {
            call.as(new Request.Barrier()).answerAfterAll(Done.DONE, ledger);
        } else {
            topology.decide(call, holder);
        }
    }

    /** Returns false unless it is a request about the session whose only answer is that it is done. */
    private boolean performInSession(Request<?> request, Holder holder) {
        if (request instanceof Request.Commit commit) {
            transactions.commit(holder, commit.settlements());
        } else if (request instanceof Request.Rollback) {
            transactions.rollBack(holder);
        } else if (request instanceof Request.Extend extend) {
            settling.extend(extend, holder);
        } else if (request instanceof Request.Cancel cancel) {
            consuming.cancel(holder, cancel.tag());
        } else if (request instanceof Request.SharePrefetch share) {
            consuming.sharePrefetch(holder, share.prefetch());
        } else if (request instanceof Request.DescribeChannel channel) {
            holder.describe(channel.mode());
        } else if (request instanceof Request.ForgetProducer forget) {
            publishing.forgetProducer(forget.producer());
        } else if (request instanceof Request.ReviewConsumers) {
            consuming.cancelUnpermitted();
        } else if (request instanceof Request.Close) {
            close(holder, Outcome.FAILED);
        } else {
            return request instanceof Request.Barrier;
        }
        return true;
    }

    private void replace(Mailbox lost) {
        lost.isReplaced = true;
        release(lost);
        lost.client.stop("its client has connected again");
    }

    void disconnect(Mailbox mailbox) {
        release(mailbox);
        mailbox.unwritten.clear();
    }

    private void release(Mailbox mailbox) {
        clientIds.release(mailbox);
        // A bridge that could not pass a message on has not tried it, and must not bring it to its delivery limit.
        Outcome ofLeases = mailbox.protocol() == Protocol.BRIDGE ? Outcome.RELEASED : Outcome.FAILED;
        List.copyOf(mailbox.sessions.values()).forEach(holder -> close(holder, ofLeases));
        List.copyOf(mailbox.exclusiveQueues).forEach(topology.queues()::delete);
    }

    /**
     * Ends sessions because the server stops. Their consumers neither left nor failed, so auto-delete queues stay and
     * no message comes nearer its delivery limit.
     */
    void dismiss(Mailbox mailbox) {
        mailbox.unwritten.clear();
        for (Holder holder : List.copyOf(mailbox.sessions.values())) {
            List.copyOf(holder.subscriptions.values()).forEach(consuming::withdraw);
            close(holder, Outcome.RELEASED);
        }
    }

    private void close(Holder holder, Outcome ofItsLeases) {
        holder.closed = true;
        holder.mailbox.sessions.remove(holder.id);
        transactions.rollBack(holder);
        List.copyOf(holder.pulls).forEach(Pull::withdraw);
        List.copyOf(holder.subscriptions.keySet()).forEach(tag -> consuming.cancel(holder, tag));
        settling.settle(holder, List.copyOf(holder.leases.keySet()), ofItsLeases);
        jms.provisions().dropTemporaries(holder);
    }
}
