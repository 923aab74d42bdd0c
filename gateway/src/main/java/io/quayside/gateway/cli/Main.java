package io.quayside.gateway.cli;

import io.quayside.gateway.Version;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

@Command(
        name = "quayside",
        description = "One durable queue core behind three doors: AMQP 0-9-1, AMQP 1.0 and SQS.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.class,
        scope = ScopeType.INHERIT)
public final class Main implements CommandLine.IVersionProvider {
    public static void main(String[] arguments) {
        // Set here and not by a logback.xml at the root, which would take over the logs of a program that embeds us.
        System.getProperties().putIfAbsent("logback.configurationFile", "io/quayside/gateway/cli/logback.xml");
        System.exit(commandLine(System.getenv()).execute(arguments));
    }

    static CommandLine commandLine(Map<String, String> environment) {
        OutsideOptions outside = new OutsideOptions(environment);
        CommandLine serve = new CommandLine(new Serve()).setDefaultValueProvider(outside);
        return new CommandLine(new Main())
                .addSubcommand(serve)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, arguments) -> {
                    CommandLine command = mistake.getCommandLine();
                    command.getErr()
                            .println("quayside: "
                                    + (command.equals(serve) ? outside.explain(mistake) : mistake.getMessage()));
                    CommandLine.UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
                    command.getErr().println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
                    return CommandLine.ExitCode.USAGE;
                });
    }

    @Override
    public String[] getVersion() {
        return new String[] {"Quayside " + Version.read()};
    }
}
