package io.quayside.admin.api.migration;

import io.quayside.core.rpc.WireSchema;

/** The wire numbers of the calls by which any node reaches a step that another node runs. A number never changes. */
public final class MigrationRunProtocol {
    public static final WireSchema SCHEMA = new WireSchema()
            .rpc(140, MigrationRunner.ReadLatestRun.class, "1:idForReport")
            .rpc(141, MigrationRunner.StopRun.class, "1:id")
            .record(MigrationRun.class, "1:id 2:node 3:step 4:user 5:settingsJson 6:startedAt 7:outcome")
            .record(MigrationRun.Outcome.class, "1:state 2:movedMessages 3:totalMessages 4:error 5:reportJson")
            .enumeration(MigrationStep.class, "1:PLAN 2:START 3:FINISH 4:ABORT")
            .enumeration(MigrationRun.State.class, "1:RUNNING 2:DONE 3:FAILED 4:STOPPED");

    private MigrationRunProtocol() {}
}
