package io.quayside.cli.bridges;

import static java.util.Objects.requireNonNullElse;

import io.quayside.bridge.migration.aws.AwsMigration;
import io.quayside.bridge.migration.aws.AwsSelection;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.Logins;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code migrate --from aws:REGION}. */
final class AwsMigrateOptions {
    @Option(
            names = "--aws-endpoint",
            paramLabel = "URL",
            description = "From AWS: where SQS and SNS are. Default: the region's own")
    private @Nullable URI endpoint;

    @Option(
            names = "--aws-access-key",
            paramLabel = "ID",
            description =
                    "From AWS: a key for this command and for the server, which stores it. Its secret is in AWS_SECRET_ACCESS_KEY. Default: each uses its own credential chain")
    private @Nullable String accessKey;

    @Option(
            names = "--prefix",
            paramLabel = "TEXT",
            description =
                    "From AWS: only the queues and topics whose names start so, and the queues that they feed; may be repeated.")
    private List<String> prefixes = new ArrayList<>();

    @Option(names = "--queues-only", description = "From AWS: make no call to SNS.")
    private boolean queuesOnly;

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            description = "From AWS: how long finish and abort wait without progress. Default: "
                    + AwsMigration.DEFAULT_WAIT_SECONDS)
    private @Nullable Integer waitSeconds;

    void requireNone() {
        if (endpoint != null || accessKey != null || !prefixes.isEmpty() || queuesOnly || waitSeconds != null) {
            throw usage(
                    "--aws-endpoint, --aws-access-key, --prefix, --queues-only and --wait are for --from aws:REGION");
        }
    }

    AwsSelection selection(String from) {
        String secret = accessKey == null
                ? ""
                : Logins.variable("AWS_SECRET_ACCESS_KEY")
                        .orElseThrow(() -> usage("--aws-access-key needs its secret in AWS_SECRET_ACCESS_KEY"));
        return new AwsSelection(
                AwsSelection.accessTo(from, endpoint, requireNonNullElse(accessKey, ""), secret),
                prefixes,
                !queuesOnly);
    }

    /** @param drains whether the step waits for messages to cross */
    Duration patience(boolean drains) {
        if (waitSeconds != null && (!drains || waitSeconds < 1)) {
            throw usage("--wait is for finish and abort, and is at least 1");
        }
        return Duration.ofSeconds(requireNonNullElse(waitSeconds, AwsMigration.DEFAULT_WAIT_SECONDS));
    }

    static CommandFailure usage(String mistake) {
        return new CommandFailure(CommandFailure.Kind.USAGE, mistake);
    }
}
