package io.quayside.gateway.cli;

import static java.util.Objects.requireNonNull;

import io.quayside.gateway.Version;
import io.quayside.gateway.commands.Commands;
import io.quayside.gateway.commands.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

@Command(
        name = "quayside",
        description = "One durable queue core behind three doors: AMQP 0-9-1, AMQP 1.0 and SQS.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done",
            "1:Refused or failed",
            "2:A wrong option",
            "3:The server cannot be reached",
            "4:A wrong login, or no permission",
            "5:No such thing",
            "6:No message was routed, or none was ready"
        },
        scope = ScopeType.INHERIT)
public final class Main implements CommandLine.IVersionProvider {
    private static final char UNREADABLE = 0xFFFD;

    public static void main(String[] arguments) {
        // Set here and not by a logback.xml at the root, which would take over the logs of a program that embeds us.
        System.getProperties().putIfAbsent("logback.configurationFile", "io/quayside/gateway/cli/logback.xml");
        if (Stream.of(arguments).anyMatch(argument -> argument.indexOf(UNREADABLE) >= 0)) {
            System.err.println("quayside: an argument is not text in this locale; set LC_ALL=C.UTF-8");
            System.exit(CommandLine.ExitCode.USAGE);
        }
        System.exit(execute(arguments));
    }

    private static int execute(String[] arguments) {
        // Reading the others' annotations would hold up the server's start.
        boolean onlyServes = arguments.length > 0 && arguments[0].equals("serve");
        return commandLine(System.getenv(), onlyServes ? List.of() : Commands.all())
                .execute(arguments);
    }

    static CommandLine commandLine(Map<String, String> environment, List<Callable<Integer>> others) {
        OutsideOptions outside = new OutsideOptions(environment);
        CommandLine serve = new CommandLine(new Serve()).setDefaultValueProvider(outside);
        CommandLine main = new CommandLine(new Main()).addSubcommand(serve);
        others.forEach(main::addSubcommand);
        CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
        completion
                .getCommandSpec()
                .usageMessage()
                .description("Print a script for bash and zsh: source <(quayside completion)");
        completion.getCommandSpec().name("completion");
        return main.addSubcommand(completion)
                .setExpandAtFiles(false)
                .setInterpolateVariables(false)
                .setParameterExceptionHandler((mistake, arguments) -> {
                    CommandLine command = mistake.getCommandLine();
                    command.getErr()
                            .println("quayside: "
                                    + (command.equals(serve) ? outside.explain(mistake) : mistake.getMessage()));
                    CommandLine.UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
                    command.getErr().println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
                    return CommandLine.ExitCode.USAGE;
                })
                .setExecutionExceptionHandler((thrown, command, parsed) -> {
                    Failure failure = asFailure(
                            thrown instanceof UncheckedIOException wrapped
                                    ? requireNonNull(wrapped.getCause())
                                    : thrown);
                    command.getErr().println("quayside: " + failure.text());
                    return failure.exitCode();
                });
    }

    /** Some of the JDK's file errors give just a path, and say the rest by their type. */
    private static Failure asFailure(Exception thrown) throws Exception {
        if (thrown instanceof Failure failure) {
            return failure;
        } else if (thrown instanceof NoSuchFileException) {
            return new Failure(Failure.Kind.REFUSED, thrown.getMessage() + ": no such file or directory");
        } else if (thrown instanceof AccessDeniedException) {
            return new Failure(Failure.Kind.REFUSED, thrown.getMessage() + ": permission denied");
        } else if (thrown instanceof FileAlreadyExistsException) {
            return new Failure(Failure.Kind.REFUSED, thrown.getMessage() + ": a file is in the way");
        } else if (thrown instanceof IOException) {
            return new Failure(Failure.Kind.REFUSED, String.valueOf(thrown.getMessage()));
        }
        throw thrown;
    }

    @Override
    public String[] getVersion() {
        return new String[] {"Quayside " + Version.read()};
    }
}
