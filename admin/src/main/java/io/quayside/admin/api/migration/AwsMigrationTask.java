package io.quayside.admin.api.migration;

import io.quayside.bridge.migration.aws.AwsMigration;
import io.quayside.bridge.migration.aws.AwsSelection;
import io.quayside.bridge.spec.AwsAccess;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A step of a migration from AWS. */
record AwsMigrationTask(
        MigrationStep step,
        boolean force,
        AwsSelection selection,
        @Nullable String vhost,
        Duration patience) implements MigrationTask {
    static AwsMigrationTask read(MigrationStep step, boolean force, JsonFields json) {
        String accessKey = json.optionalText("aws-access-key").orElse("");
        String secretKey = json.optionalText("aws-secret-key").orElse("");
        List<String> vhosts = json.keys("vhost");
        if (accessKey.isEmpty() != secretKey.isEmpty()) {
            throw json.invalid("give both 'aws-access-key' and 'aws-secret-key', or neither");
        } else if (vhosts.size() > 1) {
            throw json.invalid("an AWS account moves into one 'vhost'");
        } else if (json.has("wait") && !step.drains()) {
            throw json.invalid("'wait' is for finish and abort");
        }
        return new AwsMigrationTask(
                step,
                force,
                new AwsSelection(
                        AwsSelection.accessTo(json.text("from"), endpoint(json), accessKey, secretKey),
                        json.keys("prefix"),
                        !json.flag("queues-only", false)),
                vhosts.isEmpty() ? null : vhosts.get(0),
                Duration.ofSeconds(json.number("wait", AwsMigration.DEFAULT_WAIT_SECONDS, 1, Integer.MAX_VALUE)));
    }

    private static @Nullable URI endpoint(JsonFields json) {
        try {
            return json.has("aws-endpoint") ? new URI(json.text("aws-endpoint")) : null;
        } catch (URISyntaxException e) {
            throw json.invalid("'aws-endpoint' is not a URL");
        }
    }

    @Override
    public Map<String, Object> publicSettings() {
        AwsAccess access = selection.access();
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("from", AwsSelection.SCHEME + access.region());
        Optional.ofNullable(access.endpoint()).ifPresent(url -> settings.put("aws-endpoint", url.toString()));
        if (!access.accessKey().isEmpty()) {
            settings.put("aws-access-key", access.accessKey());
        }
        settings.put("vhost", vhost == null ? List.of() : List.of(vhost));
        settings.put("prefix", selection.prefixes());
        settings.put("queues-only", !selection.includesTopics());
        settings.put("force", force);
        return settings;
    }

    @Override
    public Object run(Context context) throws IOException, InterruptedException {
        try (AwsMigration migration =
                AwsMigration.read(selection, context.quayside(), vhost, context.scratch(), context.meter())) {
            return switch (step) {
                case PLAN -> migration.plan();
                case START -> migration.start();
                case FINISH -> migration.finish(force, patience, context.progress());
                case ABORT -> migration.abort(force, patience, context.progress());
            };
        }
    }
}
