package io.quayside.cluster.raft;

import io.quayside.core.api.UnavailableException;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.server.RaftServer;

/**
 * Gives a follower's Ratis the requests of one group, one at a time and in the order of their arrival. A request does
 * not wait for the sync of the request before it, so that one sync can cover several. Thread-safe.
 */
final class AppendQueue {
    /** The requests whose entries wait for a sync, by their numbers. */
    private final Set<Long> syncing = ConcurrentHashMap.newKeySet();

    private final AtomicLong lastRequest = new AtomicLong();

    private CompletableFuture<?> lastStarted = CompletableFuture.completedFuture(null);

    /** Makes a request ready for Ratis. It may block. */
    interface Preparation {
        AppendEntriesRequestProto run() throws IOException;
    }

    synchronized CompletableFuture<AppendEntriesReplyProto> add(
            RaftServer.Division division, Preparation request, Executor workers) {
        CompletableFuture<AppendEntriesReplyProto> reply = new CompletableFuture<>();
        lastStarted = lastStarted.whenCompleteAsync((earlier, never) -> startOrFail(division, request, reply), workers);
        return reply;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the reply.
    private void startOrFail(
            RaftServer.Division division, Preparation request, CompletableFuture<AppendEntriesReplyProto> reply) {
        try {
            start(division, request.run()).whenComplete((given, failure) -> {
                if (failure == null) {
                    reply.complete(given);
                } else {
                    reply.completeExceptionally(failure);
                }
            });
        } catch (IOException | RuntimeException e) {
            reply.completeExceptionally(e);
        }
    }

    private CompletableFuture<AppendEntriesReplyProto> start(
            RaftServer.Division division, AppendEntriesRequestProto request) throws IOException {
        if (request.getEntriesCount() == 0) {
            return RatisInternals.appendEntries(division, request);
        }
        // Ratis accepts entries at once if it has them already, even if it has them only in memory.
        if (!syncing.isEmpty()
                && request.getEntries(0).getIndex() < division.getRaftLog().getNextIndex()) {
            throw new UnavailableException("it is still storing entries that were sent earlier");
        }
        CompletableFuture<AppendEntriesReplyProto> reply = RatisInternals.appendEntries(division, request);
        long term = request.getLeaderTerm();
        long number = lastRequest.incrementAndGet();
        syncing.add(number);
        return reply.whenComplete((any, failure) -> syncing.remove(number))
                .thenApply(given -> verified(division, term, given));
    }

    /**
     * Ratis checks the term before it adds the entries, and may vote in between as if it lacked them. It can also report an
     * entry as stored before its sync, as it does for the log's first.
     */
    private static AppendEntriesReplyProto verified(
            RaftServer.Division division, long term, AppendEntriesReplyProto reply) {
        if (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS
                && (division.getInfo().getCurrentTerm() != term
                        || division.getRaftLog().getFlushIndex() < reply.getMatchIndex())) {
            throw new CompletionException(
                    new UnavailableException("it has not stored the entries in the leader's term"));
        }
        return reply;
    }

    /** Ratis drops the writes that wait when it installs a snapshot, and never replies to their requests. */
    void snapshotInstalled() {
        syncing.clear();
    }
}
