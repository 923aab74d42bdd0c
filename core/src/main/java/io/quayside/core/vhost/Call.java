package io.quayside.core.vhost;

import io.quayside.core.request.Refusal;
import io.quayside.core.request.Reply;
import io.quayside.core.request.Request;

/** A request on its way to the writer.  */
record Call<R>(Holder holder, Request<R> request, Reply<R> reply) {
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
