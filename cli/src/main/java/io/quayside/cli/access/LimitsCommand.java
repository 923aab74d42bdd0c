package io.quayside.cli.access;

import static io.quayside.cli.CommandOutput.column;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.quayside.bridge.management.ManagementClient;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.ServerCommand;
import io.quayside.core.access.TenantLimit;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

@Command(name = "limits", description = "Show what vhosts and users use, and set their limits.")
public final class LimitsCommand extends ServerCommand {
    @Option(
            names = "--of-user",
            paramLabel = "USER",
            scope = ScopeType.INHERIT,
            description = "A user's limits, and not a vhost's.")
    private @Nullable String limitedUser;

    @Override
    @Command(name = "list", description = "List usage and limits, of all unless one is named. This is the default.")
    protected void run() throws IOException {
        boolean listsAll = limitedUser == null && chosenVhost().isEmpty();
        List<JsonNode> rows = api().get("limits")
                .valueStream()
                .filter(row -> listsAll
                        || (row.path("scope").asText().equals(scope().label())
                                && row.path("name").asText().equals(tenant())))
                .toList();
        output().printTable(
                        JsonNodeFactory.instance.arrayNode().addAll(rows),
                        column("OF", "/scope"),
                        column("NAME", "/name"),
                        column("LIMIT", "/limit"),
                        column("USED", "/used"),
                        column("VALUE", "/value"),
                        column("TIMES REACHED", "/times_reached"));
    }

    @Command(description = "Set limits of the vhost, or of a user.")
    void set(
            @Parameters(
                            arity = "1..*",
                            paramLabel = "LIMIT=N",
                            description = "A vhost has max-connections, max-queues and max-stored-bytes. A user has"
                                    + " max-connections, max-channels and max-publish-rate.")
                    Map<String, Long> values)
            throws IOException {
        values.keySet().forEach(this::requireKnown);
        for (Map.Entry<String, Long> limit : values.entrySet()) {
            api().put(pathOf(limit.getKey()), Map.of("value", limit.getValue()));
        }
        report("Set", values.keySet());
    }

    @Command(description = "Lift limits of the vhost, or of a user.")
    void clear(@Parameters(arity = "1..*", paramLabel = "LIMIT") List<String> keys) throws IOException {
        keys.forEach(this::requireKnown);
        for (String key : keys) {
            api().delete(pathOf(key));
        }
        report("Cleared", keys);
    }

    /** Checked here, because the API clears a misspelt limit without complaint, as RabbitMQ's does. */
    private void requireKnown(String key) {
        if (scope().limitNamed(key).isEmpty()) {
            throw new CommandFailure(CommandFailure.Kind.USAGE, scope().whyNoLimitNamed(key));
        }
    }

    private void report(String verb, Collection<String> keys) {
        output().printMessage(verb + " " + String.join(", ", keys) + " of the " + scope().label() + " " + tenant());
    }

    private TenantLimit.Scope scope() {
        return limitedUser == null ? TenantLimit.Scope.VHOST : TenantLimit.Scope.USER;
    }

    private String tenant() {
        return limitedUser == null ? vhost() : limitedUser;
    }

    private String pathOf(String key) {
        return ManagementClient.path(scope().label() + "-limits", tenant(), key);
    }
}
