package io.quayside.core.vhost;

import io.quayside.core.access.Principal;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;
import io.quayside.core.topology.Resource;
import java.util.Set;

/**
 * A request on its way to the writer.
 *
 * @param granted what its user may use for this request, whatever their permissions say
 */
record Call<R>(Holder holder, Request<R> request, Set<Resource> granted, Reply<R> reply) {
    Principal principal() {
        return holder.mailbox.principal;
    }

    /** The same call, typed by a request that has been found to be its own. */
    @SuppressWarnings({"unchecked", "unused"})
    <T> Call<T> as(Request<T> same) {
        return (Call<T>) this;
    }

    void answer(R answer, long position) {
        answer(answer, position, 0);
    }

    void answer(R answer, long position, long deliveredBytes) {
        if (reply.wantsAnswer()) {
            holder.outbox.add(position, deliveredBytes, () -> reply.answer(answer));
        }
    }

    /** For an answer that may have seen any fact so far, and so waits for them all. */
    void answerAfterAll(R answer, Ledger ledger) {
        if (reply.wantsAnswer()) {
            answer(answer, ledger.awaitAll());
        }
    }

    void refuse(Refusal refusal, long position) {
        holder.outbox.add(position, 0, () -> reply.refused(refusal));
    }
}
