package io.quayside.amqp.v10;

import io.quayside.amqp.v10.endpoint.ReceivedTransfer;
import io.quayside.core.api.BranchResult;
import io.quayside.core.api.BranchStatus;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Modified;

/** Runs the XA commands that arrive on one coordinator link. */
final class BranchCommands {
    /** An answer has to fit into one frame. */
    private static final int XIDS_PER_ANSWER = 50;

    private final CoordinatorLink link;

    /** The transactions that collect work for a branch, between its start and its end. */
    private final Set<Amqp10Transaction> working = new HashSet<>();

    BranchCommands(CoordinatorLink link) {
        this.link = link;
    }

    void run(ReceivedTransfer transfer, BranchCommand command) {
        switch (command.name()) {
            case "start" -> start(transfer, command.toStart());
            case "end" -> end(transfer, command);
            case "prepare" -> ask(transfer, new Request.PrepareBranch(command.branch()));
            case "commit" -> ask(transfer, new Request.CommitBranch(command.branch(), command.flag("one-phase")));
            case "rollback" -> ask(transfer, new Request.RollBackBranch(command.branch()));
            case "forget" -> ask(transfer, new Request.ForgetBranch(command.branch()));
            case "recover" ->
                link.core.ask(
                        new Request.ListBranches(command.has("xid") ? command.branch() : null, XIDS_PER_ANSWER),
                        reply(transfer, BranchCommands::xids));
            default -> throw BranchCommand.malformed("xa");
        }
    }

    private void start(ReceivedTransfer transfer, Request.StartBranch request) {
        Amqp10Transaction transaction = link.openTransaction();
        working.add(transaction);
        Reply<BranchResult> answer = reply(transfer, result -> {
            Map<Symbol, Object> fields = fields(result);
            fields.put(Symbol.valueOf("txn-id"), transaction.id);
            return fields;
        });
        transaction.startBranch(
                request,
                Reply.of(
                        result -> {
                            if (result.outcome() != BranchResult.Outcome.DONE) {
                                discard(transaction);
                            }
                            answer.answer(result);
                        },
                        refusal -> {
                            discard(transaction);
                            answer.refused(refusal);
                        }));
    }

    private void end(ReceivedTransfer transfer, BranchCommand command) {
        String failure = command.failure();
        Amqp10Transaction transaction = link.links.transactions.get(command.transactionId());
        if (transaction == null || !working.remove(transaction)) {
            throw Amqp10Transaction.unknown();
        }
        link.links.transactions.remove(transaction.id);
        transaction.endBranch(failure, reply(transfer, BranchCommands::fields));
    }

    private void ask(ReceivedTransfer transfer, Request<BranchResult> request) {
        link.core.ask(request, reply(transfer, BranchCommands::fields));
    }

    /** Modified is the only outcome that can carry data. */
    private <R> Reply<R> reply(ReceivedTransfer transfer, Function<R, Map<Symbol, Object>> toFields) {
        return Reply.of(
                answer -> {
                    Modified outcome = new Modified();
                    outcome.setMessageAnnotations(toFields.apply(answer));
                    link.sendOutcome(transfer, outcome);
                },
                refusal -> link.reject(transfer, Amqp10Exception.of(refusal)));
    }

    private static Map<Symbol, Object> fields(BranchResult result) {
        String outcome = switch (result.outcome()) {
            case DONE -> "done";
            case READ_ONLY -> "read-only";
            case UNKNOWN -> "unknown";
            case DUPLICATE -> "duplicate";
            case ALREADY_PREPARED -> "already-prepared";
            case WRONG_STATE -> "wrong-state";
            case ROLLED_BACK -> "rolled-back";
            case TIMED_OUT -> "timed-out";
            case HEURISTIC_COMMIT -> "heuristic-commit";
            case HEURISTIC_ROLLBACK -> "heuristic-rollback";
        };
        return new HashMap<>(Map.of(Symbol.valueOf("outcome"), outcome, Symbol.valueOf("detail"), result.detail()));
    }

    private static Map<Symbol, Object> xids(List<BranchStatus> branches) {
        Map<Symbol, Object> fields = fields(BranchResult.DONE);
        fields.put(
                Symbol.valueOf("xids"),
                branches.stream()
                        .map(branch -> BranchCommand.encode(branch.id()))
                        .toList());
        return fields;
    }

    private void discard(Amqp10Transaction transaction) {
        working.remove(transaction);
        link.links.transactions.remove(transaction.id);
        transaction.rollBack(() -> {});
    }

    /** Rolls back the branches whose work has not been ended. */
    void close() {
        List.copyOf(working).forEach(this::discard);
    }
}
