package io.quayside.admin.api.migration;

import io.quayside.bridge.management.ManagementClient;
import io.quayside.bridge.management.ManagementLogin;
import io.quayside.bridge.migration.steps.BrokerPair;
import io.quayside.bridge.migration.steps.MigrationEnd;
import io.quayside.bridge.migration.steps.MigrationPlan;
import io.quayside.bridge.migration.steps.MigrationStart;
import io.quayside.bridge.spec.RemoteServer;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A step of a migration from RabbitMQ. */
record RabbitMigrationTask(
        MigrationStep step,
        boolean force,
        ManagementLogin login,
        @Nullable Path caFile,
        @Nullable String amqpUrl,
        List<String> vhosts)
        implements MigrationTask {
    private static final String FROM_FORM =
            "'from' must be RabbitMQ's management port, like http://host:15672, or a region, like aws:eu-west-1";

    static RabbitMigrationTask read(MigrationStep step, boolean force, JsonFields json) {
        Optional<String> amqpUrl = json.optionalText("from-amqp");
        amqpUrl.ifPresent(BrokerPair::requireAmqpUrl);
        return new RabbitMigrationTask(
                step, force, login(json), caFile(json), amqpUrl.orElse(null), json.keys("vhost"));
    }

    private static ManagementLogin login(JsonFields json) {
        RemoteServer server;
        try {
            server = RemoteServer.parse(json.text("from"), "http", "");
        } catch (IllegalArgumentException e) {
            throw json.invalid(FROM_FORM);
        }
        // A password with a slash in it would otherwise pass for a path, which is shown and audited.
        if (!server.url().getRawPath().matches("[\\w.~/-]*")
                || server.url().getRawQuery() != null
                || server.url().getRawFragment() != null) {
            throw json.invalid(FROM_FORM);
        }
        return new ManagementLogin(
                server.origin() + server.url().getRawPath().replaceFirst("(/api)?/?$", ""),
                json.optionalText("user").or(server::user).orElseThrow(() -> json.invalid("'user' is missing")),
                json.optionalText("password")
                        .or(server::password)
                        .orElseThrow(() -> json.invalid("'password' is missing")),
                Optional.empty());
    }

    private static @Nullable Path caFile(JsonFields json) {
        try {
            return json.optionalText("from-ca-file").map(Path::of).orElse(null);
        } catch (InvalidPathException e) {
            throw json.invalid("'from-ca-file' must be the path of a file on the server");
        }
    }

    @Override
    public Map<String, Object> publicSettings() {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("from", login.url());
        settings.put("user", login.user());
        Optional.ofNullable(amqpUrl).ifPresent(url -> settings.put("from-amqp", url));
        Optional.ofNullable(caFile).ifPresent(file -> settings.put("from-ca-file", file.toString()));
        settings.put("vhost", vhosts);
        settings.put("force", force);
        return settings;
    }

    @Override
    public Object run(Context context) throws IOException, InterruptedException {
        BrokerPair brokers = new BrokerPair(
                login,
                caFile,
                amqpUrl,
                ManagementClient.forServer(login, caFile, context.meter()),
                context.quayside(),
                vhosts);
        return switch (step) {
            case PLAN -> MigrationPlan.run(brokers, context.loader());
            case START -> MigrationStart.run(brokers);
            case FINISH -> MigrationEnd.finish(brokers, force, context.progress());
            case ABORT -> MigrationEnd.abort(brokers, force, context.progress());
        };
    }
}
