package io.quayside.admin.api.migration;

import java.util.Locale;

/** The steps that the server can run. The bridges' own routes show a migration's status. */
enum MigrationStep {
    PLAN,
    START,
    FINISH,
    ABORT;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** True if the step empties one broker. */
    boolean drains() {
        return this == FINISH || this == ABORT;
    }
}
