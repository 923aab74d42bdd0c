package io.quayside.admin.api.migration;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.migration.MigrationRun.Outcome;
import io.quayside.admin.api.migration.MigrationRun.State;
import io.quayside.admin.definitions.DefinitionsJson;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.InProcessCalls;
import io.quayside.bridge.management.ManagementException;
import io.quayside.bridge.migration.aws.ScratchServer;
import io.quayside.bridge.pump.BridgeThreads;
import io.quayside.core.Broker;
import io.quayside.core.api.Refusal;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.mapping.json.Json;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one step at a time on a thread of its own, because a drain can take hours, and remembers this node's latest run.
 * Nothing is stored, since every step can be run again. Thread-safe.
 */
public final class MigrationRunner {
    private static final Logger LOG = LoggerFactory.getLogger(MigrationRunner.class);
    private static final String SEE_THE_LOG = "The server's log says why";

    private final Broker broker;
    private final ServerInfo server;
    private final InProcessCalls calls;
    private final ScratchServer.Starter scratch;

    /** The next three are null until the first run. */
    private @Nullable MigrationRun latest;

    private @Nullable MigrationMeter meter;
    private @Nullable MemoryAccount memory;

    /** The answer has one run at most, with its report only if the run has this id. */
    record ReadLatestRun(String idForReport) implements RpcRequest<List<MigrationRun>> {}

    /** The answer is true if this node's latest run has the id. */
    record StopRun(String id) implements RpcRequest<Boolean> {}

    public MigrationRunner(Broker broker, ServerInfo server, InProcessCalls calls, ScratchServer.Starter scratch) {
        this.broker = broker;
        this.server = server;
        this.calls = calls;
        this.scratch = scratch;
    }

    /** From now on, any node of the cluster can read and stop this node's run. */
    public void answerCalls() {
        broker.rpcHandlers().register(ReadLatestRun.class, request -> read(request.idForReport()));
        broker.rpcHandlers().register(StopRun.class, request -> stop(request.id()));
    }

    private synchronized List<MigrationRun> read(String idForReport) {
        return Stream.ofNullable(latest)
                .map(run -> run.id().equals(idForReport) ? run : run.withoutReport())
                .toList();
    }

    private synchronized boolean stop(String id) {
        boolean isLatest = latest != null && latest.id().equals(id);
        if (isLatest) {
            stop();
        }
        return isLatest;
    }

    /** The step ends at its next call to either broker. */
    public synchronized void stop() {
        if (meter != null) {
            meter.stop();
        }
    }

    static ApiException busyWith(MigrationRun run) {
        return new ApiException(
                HttpResponseStatus.CONFLICT,
                "conflict",
                "user '%s' is running the step %s. Wait for it, or stop it"
                        .formatted(run.user(), run.step().label()));
    }

    synchronized MigrationRun begin(MigrationTask task, ApiRequest origin) {
        if (latest != null && latest.isRunning()) {
            throw busyWith(latest);
        } else if (memory != null) {
            memory.close();
        }
        MigrationRun run = new MigrationRun(
                UUID.randomUUID().toString(),
                server.node(),
                task.step(),
                origin.user().name(),
                toJson(task.publicSettings()),
                broker.clock().millis(),
                Outcome.running(0, 0));
        MemoryAccount account = broker.memory().open(Budget.MANAGEMENT);
        MigrationMeter newMeter = new MigrationMeter(account);
        MigrationTask.Context context = new MigrationTask.Context(
                new InProcessManagementApi(calls, origin, newMeter, account),
                newMeter,
                (moved, total) -> update(outcome -> Outcome.running(moved, total)),
                DefinitionsJson.loader(server.metadataCheck()),
                scratch);
        broker.audit().record(origin.actor(), auditAction("migration.step.started", run));
        BridgeThreads.named("migration-step")
                .newThread(() -> execute(task, context, origin.actor()))
                .start();
        latest = run;
        meter = newMeter;
        memory = account;
        return run;
    }

    private void execute(MigrationTask task, MigrationTask.Context context, Actor actor) {
        String error = SEE_THE_LOG;
        String report = "";
        try {
            report = toJson(task.run(context));
            error = "";
        } catch (ManagementException | IOException | InterruptedException e) {
            error = String.valueOf(e.getMessage());
        } catch (Refusal refusal) {
            error = refusal.text();
        } catch (RuntimeException e) {
            LOG.error("A migration's step failed", e);
        } finally {
            end(actor, error, report);
        }
    }

    private synchronized void end(Actor actor, String error, String report) {
        State state = error.isEmpty() ? State.DONE : requireNonNull(meter).isStopped() ? State.STOPPED : State.FAILED;
        MigrationRun run = update(outcome -> outcome.then(state, state == State.FAILED ? error : "", report));
        requireNonNull(memory).set((long) Character.BYTES * (report.length() + error.length()));
        AuditAction ended = auditAction("migration.step.ended", run);
        if (state == State.DONE) {
            broker.audit().record(actor, ended);
        } else {
            // The error is left out, because it may quote the other broker.
            broker.audit()
                    .recordRefusal(actor, ended, "the step " + (state == State.FAILED ? "failed" : "was stopped"));
        }
    }

    private synchronized MigrationRun update(UnaryOperator<Outcome> change) {
        MigrationRun run = requireNonNull(latest);
        latest = run.with(change.apply(run.outcome()));
        return latest;
    }

    private static AuditAction auditAction(String key, MigrationRun run) {
        return AuditAction.of(key)
                .with("step", run.step().label())
                .with("id", run.id())
                .with("settings", run.settingsJson());
    }

    private static String toJson(Object value) {
        JsonNode json = Json.MAPPER.valueToTree(value);
        return json.toString();
    }
}
