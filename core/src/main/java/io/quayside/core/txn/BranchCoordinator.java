package io.quayside.core.txn;

import io.quayside.core.access.Principal;
import io.quayside.core.api.BranchId;
import io.quayside.core.api.BranchResult;
import io.quayside.core.api.BranchResult.Outcome;
import io.quayside.core.api.BranchStatus;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.consume.LeaseManager;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.PreparedBranch;
import io.quayside.core.state.PreparedBranches;
import java.util.List;
import java.util.function.Function;

/** XA's state table: which request a branch accepts in which state, and from whom. */
public record BranchCoordinator(
        ActiveBranches active,
        PreparedBranches prepared,
        BranchRecorder recorder,
        TransactionManager transactions,
        LeaseManager leases) {

    public BranchResult start(Request.StartBranch request, SessionState session) {
        BranchId id = request.id();
        if (active.isWorking(session)) {
            return BranchResult.wrongState(id, "cannot start in a session that works in a branch");
        } else if (!request.joins()) {
            if (active.find(id) != null || prepared.find(id) != null) {
                return new BranchResult(Outcome.DUPLICATE, "branch " + id + " exists already");
            }
            active.join(active.create(request, session.connection.principal.user()), session);
            return BranchResult.DONE;
        }
        return byState(
                id,
                session,
                branch -> {
                    if (branch.failure != null) {
                        return branch.failure;
                    }
                    active.join(branch, session);
                    return BranchResult.DONE;
                },
                branch -> BranchResult.wrongState(id, "is prepared"));
    }

    public BranchResult prepare(Request.PrepareBranch request, SessionState session) {
        return byState(
                request.id(),
                session,
                branch -> complete(branch, sends -> {
                    if (sends.isEmpty() && branch.receives.isEmpty()) {
                        return new BranchResult(Outcome.READ_ONLY, "");
                    }
                    transactions.requireRoom(sends, true);
                    recorder.prepare(branch, sends);
                    return BranchResult.DONE;
                }),
                branch ->
                        new BranchResult(Outcome.ALREADY_PREPARED, "branch " + request.id() + " is prepared already"));
    }

    public BranchResult commit(Request.CommitBranch request, SessionState session) {
        return byState(
                request.id(),
                session,
                branch -> request.onePhase()
                        ? commitInOnePhase(branch, session)
                        : BranchResult.wrongState(request.id(), "is not prepared"),
                branch -> request.onePhase()
                        ? BranchResult.wrongState(request.id(), "is prepared")
                        : end(branch, true, session));
    }

    private BranchResult commitInOnePhase(ActiveBranch branch, SessionState session) {
        return complete(branch, sends -> {
            transactions.requireInMemory(sends);
            transactions.requireRoom(sends, false);
            branch.receives.forEach(lease -> leases.accept(lease, session));
            transactions.enqueue(sends);
            return BranchResult.DONE;
        });
    }

    /** Ends an active branch by giving its sends to {@code action}, or rolls it back if that is refused. */
    private BranchResult complete(ActiveBranch branch, Function<List<StagedMessage>, BranchResult> action) {
        BranchResult result = branch.failure;
        if (result == null && branch.workingSessions > 0) {
            return BranchResult.wrongState(branch.id, "has a session that is still working in it");
        } else if (result == null) {
            try {
                result = action.apply(transactions.rerouted(branch.sends));
            } catch (Refusal refusal) {
                result = active.fail(branch, BranchResult.rolledBack(refusal.text()));
            }
        }
        active.remove(branch);
        return result;
    }

    /** A session that is still working in the branch has its work rolled back when it ends it. */
    public BranchResult rollBack(Request.RollBackBranch request, SessionState session) {
        return byState(
                request.id(),
                session,
                branch -> {
                    active.fail(branch, BranchResult.rolledBack("its transaction manager rolled it back"));
                    active.remove(branch);
                    return BranchResult.DONE;
                },
                branch -> end(branch, false, session));
    }

    private BranchResult end(PreparedBranch branch, boolean commits, SessionState session) {
        if (branch.state() != BranchStatus.State.IN_DOUBT) {
            return heuristicOutcome(branch);
        }
        recorder.end(branch, commits, session);
        return BranchResult.DONE;
    }

    public BranchResult decide(Request.DecideBranch request, SessionState session) {
        return byState(
                request.id(), session, branch -> BranchResult.wrongState(request.id(), "is not prepared"), branch -> {
                    if (branch.state() != BranchStatus.State.IN_DOUBT) {
                        return heuristicOutcome(branch);
                    }
                    recorder.decide(branch, request.commits(), session);
                    return BranchResult.DONE;
                });
    }

    private static BranchResult heuristicOutcome(PreparedBranch branch) {
        BranchId id = branch.declaration().id();
        return branch.state() == BranchStatus.State.HEURISTIC_COMMIT
                ? new BranchResult(Outcome.HEURISTIC_COMMIT, "an operator has committed branch " + id)
                : new BranchResult(Outcome.HEURISTIC_ROLLBACK, "an operator has rolled back branch " + id);
    }

    public BranchResult forget(Request.ForgetBranch request, SessionState session) {
        BranchResult undecided = BranchResult.wrongState(request.id(), "has not been decided by an operator");
        return byState(request.id(), session, branch -> undecided, branch -> {
            if (branch.state() == BranchStatus.State.IN_DOUBT) {
                return undecided;
            }
            recorder.forget(branch);
            return BranchResult.DONE;
        });
    }

    public List<BranchStatus> list(Request.ListBranches request, SessionState session) {
        return prepared.after(request.after()).stream()
                .filter(branch -> session.connection.principal.mayActFor(
                        branch.declaration().user()))
                .limit(request.limit())
                .map(PreparedBranch::status)
                .toList();
    }

    private BranchResult byState(
            BranchId id,
            SessionState session,
            Function<ActiveBranch, BranchResult> ifActive,
            Function<PreparedBranch, BranchResult> ifPrepared) {
        ActiveBranch running = active.find(id);
        if (running != null) {
            requireOwner(id, running.user, session.connection.principal);
            return ifActive.apply(running);
        }
        PreparedBranch stored = prepared.find(id);
        if (stored != null) {
            requireOwner(id, stored.declaration().user(), session.connection.principal);
            return ifPrepared.apply(stored);
        }
        return BranchResult.unknown(id);
    }

    private static void requireOwner(BranchId id, String owner, Principal asking) {
        if (!asking.mayActFor(owner)) {
            throw new Refusal(
                    Refusal.Reason.FORBIDDEN, "branch " + id + " belongs to another user than '" + asking.user() + "'");
        }
    }
}
