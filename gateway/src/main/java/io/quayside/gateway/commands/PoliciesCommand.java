package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.Screen.column;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

@Command(name = "policies", description = "List, set and delete policies.")
final class PoliciesCommand extends Remote {
    @Option(
            names = "--operator",
            scope = ScopeType.INHERIT,
            description = "Operator policies, which are limits over all others.")
    private boolean ofOperator;

    @Override
    @Command(name = "list", description = "List them. This is the default.")
    void run() throws IOException {
        screen().table(
                        api().get(in(collection())),
                        column("NAME", "/name"),
                        column("PATTERN", "/pattern"),
                        column("APPLIES TO", "/apply-to"),
                        column("PRIORITY", "/priority"),
                        column("DEFINITION", "/definition"));
    }

    @Command(description = "Add a policy, or replace one.")
    void set(
            @Parameters(index = "0", paramLabel = "POLICY") String name,
            @Parameters(index = "1", paramLabel = "REGEX", description = "The names that it applies to.")
                    String pattern,
            @Parameters(
                            index = "2..*",
                            arity = "1..*",
                            paramLabel = "KEY=VALUE",
                            description = "Such as max-length=1000." + Typed.RULE)
                    Map<String, String> definition,
            @Option(
                            names = "--apply-to",
                            paramLabel = "KIND",
                            description = "queues, exchanges or all. Default: all, or queues for an operator policy")
                    @Nullable
                    String scope,
            @Option(names = "--priority", paramLabel = "N", description = "Of those that match, the highest applies.")
                    int priority)
            throws IOException {
        api().put(
                        in(collection(), name),
                        Map.of(
                                "pattern",
                                pattern,
                                "definition",
                                Typed.table(definition),
                                "apply-to",
                                requireNonNullElse(scope, ofOperator ? "queues" : "all"),
                                "priority",
                                priority));
        screen().done("Set the policy " + name);
    }

    @Command(description = "Delete a policy.")
    void delete(@Parameters(paramLabel = "POLICY") String name) throws IOException {
        api().delete(in(collection(), name));
        screen().done("Deleted the policy " + name);
    }

    private String collection() {
        return ofOperator ? "operator-policies" : "policies";
    }
}
