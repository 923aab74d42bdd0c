package io.quayside.admin.api.migration;

/**
 * One run of a step, at one moment. It holds no secret.
 *
 * @param settingsJson see {@link MigrationTask#publicSettings}
 * @param outcome what the step has come to so far
 */
record MigrationRun(
        String id, String node, MigrationStep step, String user, String settingsJson, long startedAt, Outcome outcome) {
    enum State {
        RUNNING,
        DONE,
        FAILED,
        STOPPED
    }

    /**
     * @param error empty unless the step has failed
     * @param reportJson empty unless the step is done, and the report was asked for
     */
    record Outcome(State state, long movedMessages, long totalMessages, String error, String reportJson) {
        static Outcome running(long movedMessages, long totalMessages) {
            return new Outcome(State.RUNNING, movedMessages, totalMessages, "", "");
        }

        Outcome then(State next, String newError, String newReportJson) {
            return new Outcome(next, movedMessages, totalMessages, newError, newReportJson);
        }
    }

    boolean isRunning() {
        return outcome.state() == State.RUNNING;
    }

    MigrationRun with(Outcome next) {
        return new MigrationRun(id, node, step, user, settingsJson, startedAt, next);
    }

    MigrationRun withoutReport() {
        return with(outcome.then(outcome.state(), outcome.error(), ""));
    }
}
