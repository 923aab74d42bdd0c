package io.quayside.cli.access;

import static io.quayside.bridge.management.ManagementClient.path;
import static io.quayside.cli.CommandOutput.column;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.CommandOutput;
import io.quayside.cli.ServerCommand;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "roles", description = "List, set and delete roles, which give temporary AWS credentials.")
public final class RolesCommand extends ServerCommand {
    @Override
    @Command(name = "list", description = "List them. This is the default.")
    protected void run() throws IOException {
        output().printTable(
                        api().get("roles"),
                        column("ARN", "/arn"),
                        column("ACTS AS", "/user"),
                        column("TRUSTED USERS", "/trusted_users"),
                        new CommandOutput.Column(
                                "TRUSTED SUBJECTS",
                                role -> JsonNodeFactory.instance
                                        .arrayNode()
                                        .addAll(role.path("trusted_web_identities")
                                                .findValues("subject"))));
    }

    @Command(description = "Add a role in the vhost's account, or replace one.")
    void set(
            @Parameters(paramLabel = "ROLE") String name,
            @Option(
                            names = "--as",
                            paramLabel = "USER",
                            required = true,
                            description = "Whose permissions the role has.")
                    String user,
            @Option(
                            names = "--trust-user",
                            paramLabel = "USER",
                            description = "Who may call AssumeRole. May be repeated.")
                    @Nullable
                    List<String> trustedUsers,
            @Option(names = "--issuer", paramLabel = "URL", description = "The issuer of the subjects' tokens.")
                    @Nullable
                    String issuer,
            @Option(
                            names = "--subject",
                            paramLabel = "PATTERN",
                            description =
                                    "Who may call AssumeRoleWithWebIdentity; * matches any text. May be repeated.")
                    @Nullable
                    List<String> subjects,
            @Option(
                            names = "--audience",
                            paramLabel = "NAME",
                            defaultValue = "sts.amazonaws.com",
                            description = "Default: ${DEFAULT-VALUE}")
                    String audience,
            @Option(
                            names = "--max-session-seconds",
                            paramLabel = "N",
                            defaultValue = "3600",
                            description = "Default: ${DEFAULT-VALUE}")
                    int maxSeconds)
            throws IOException {
        if ((issuer == null) != (subjects == null) || (subjects == null && trustedUsers == null)) {
            throw new CommandFailure(
                    CommandFailure.Kind.USAGE,
                    "say who may assume the role: by --issuer with --subject, or by --trust-user");
        }
        List<Map<String, String>> identities = subjects == null
                ? List.of()
                : subjects.stream()
                        .map(subject ->
                                Map.of("issuer", requireNonNull(issuer), "audience", audience, "subject", subject))
                        .toList();
        api().put(
                        path("roles", name),
                        Map.of(
                                "user", user,
                                "vhost", vhost(),
                                "trusted_users", requireNonNullElse(trustedUsers, List.of()),
                                "trusted_web_identities", identities,
                                "max_session_seconds", maxSeconds));
        JsonNode role = api().get(path("roles", name));
        output().printResult(role, "AWS_ROLE_ARN=" + role.path("arn").asText());
    }

    @Command(description = "Delete a role. Its credentials stop working at once.")
    void delete(@Parameters(paramLabel = "ROLE") String name) throws IOException {
        api().delete(path("roles", name));
        output().printMessage("Deleted the role " + name);
    }
}
