package io.quayside.admin.api.migration;

import io.quayside.bridge.management.ManagementApi;
import io.quayside.bridge.management.ReadMeter;
import io.quayside.bridge.migration.aws.AwsSelection;
import io.quayside.bridge.migration.aws.ScratchServer;
import io.quayside.bridge.migration.steps.DefinitionsLoader;
import io.quayside.bridge.migration.steps.DrainListener;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.Map;

/**
 * A step with its settings, which are checked. They have the names of the command's options, because the steps' errors
 * advise by those names.
 */
sealed interface MigrationTask permits RabbitMigrationTask, AwsMigrationTask {
    /** What the server lends to a step. */
    record Context(
            ManagementApi quayside,
            ReadMeter meter,
            DrainListener progress,
            DefinitionsLoader loader,
            ScratchServer.Starter scratch) {}

    static MigrationTask read(MigrationStep step, JsonFields json) {
        boolean force = json.flag("force", false);
        if (force && !step.drains()) {
            throw json.invalid("'force' is for finish and abort");
        }
        MigrationTask task = AwsSelection.isAws(json.text("from"))
                ? AwsMigrationTask.read(step, force, json)
                : RabbitMigrationTask.read(step, force, json);
        json.refuseUnread();
        return task;
    }

    MigrationStep step();

    /** The settings, without any secret. */
    Map<String, Object> publicSettings();

    /** Returns the report that the command prints with {@code --json}. */
    Object run(Context context) throws IOException, InterruptedException;
}
