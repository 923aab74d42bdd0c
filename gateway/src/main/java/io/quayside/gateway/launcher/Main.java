package io.quayside.gateway.launcher;

import ch.qos.logback.classic.Level;
import io.quayside.admin.definitions.DefinitionsJson;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.access.KeysCommand;
import io.quayside.cli.access.LimitsCommand;
import io.quayside.cli.access.RolesCommand;
import io.quayside.cli.access.UsersCommand;
import io.quayside.cli.access.VhostsCommand;
import io.quayside.cli.bridges.BridgesCommand;
import io.quayside.cli.bridges.MigrateCommand;
import io.quayside.cli.messages.MessagesCommand;
import io.quayside.cli.messages.PeekCommand;
import io.quayside.cli.messages.PurgeCommand;
import io.quayside.cli.messages.ReceiveCommand;
import io.quayside.cli.messages.RedriveCommand;
import io.quayside.cli.messages.ReplayCommand;
import io.quayside.cli.messages.ReplaysCommand;
import io.quayside.cli.messages.SendCommand;
import io.quayside.cli.messages.TraceCommand;
import io.quayside.cli.messages.TransactionsCommand;
import io.quayside.cli.server.AuditCommand;
import io.quayside.cli.server.BackupCommand;
import io.quayside.cli.server.ClusterCommand;
import io.quayside.cli.server.MemoryCommand;
import io.quayside.cli.server.StatusCommand;
import io.quayside.cli.topology.BindingsCommand;
import io.quayside.cli.topology.DefinitionsCommand;
import io.quayside.cli.topology.ExchangesCommand;
import io.quayside.cli.topology.PoliciesCommand;
import io.quayside.cli.topology.QueuesCommand;
import io.quayside.gateway.ReleaseVersion;
import io.quayside.gateway.ScratchServers;
import io.quayside.gateway.config.EnvironmentAndFileDefaults;
import io.quayside.gateway.config.OptionConverters;
import io.quayside.sqs.SqsListener;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of the jar. */
@Command(
        name = "quayside",
        description = "One durable queue core behind three protocols: AMQP 0-9-1, AMQP 1.0 and SQS.",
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
    private static final char REPLACEMENT_CHARACTER = 0xFFFD;

    // Picocli's standard help options are named by variables, and serve turns variables off so that a password may hold
    // ${...}.
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = 98,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            scope = ScopeType.INHERIT,
            order = 99,
            description = "Show the version.")
    boolean version;

    public static void main(String[] arguments) {
        if (Stream.of(arguments).anyMatch(argument -> argument.indexOf(REPLACEMENT_CHARACTER) >= 0)) {
            exitWithUsageError("an argument is not text in this locale; set LC_ALL=C.UTF-8");
        }
        CompletableFuture<Void> logIsReady = configureJvm(arguments);
        CommandLine commandLine = commandLineFor(arguments);
        logIsReady.join();
        int exitCode = commandLine.execute(arguments);
        if (!serves(arguments)) {
            ClassArchive.refreshInBackground();
        }
        System.exit(exitCode);
    }

    /** The future completes once the log is ready. */
    static CompletableFuture<Void> configureJvm(String[] arguments) {
        System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
        // With a parallelism below two, the JDK starts a thread for each task, and Ratis submits a task for each log
        // entry.
        System.getProperties()
                .putIfAbsent(
                        "java.util.concurrent.ForkJoinPool.common.parallelism",
                        Integer.toString(Math.max(2, Runtime.getRuntime().availableProcessors() - 1)));
        LogSettings log = logSettings(serves(arguments));
        if (!serves(arguments)) {
            log.apply();
            return CompletableFuture.completedFuture(null);
        }
        // Picocli loads a converter for each of these types, which no option of serve has.
        System.getProperties().putIfAbsent("picocli.converters.excludes", "java.sql.*,java.time.*");
        return LibraryPreloader.start(log);
    }

    private static LogSettings logSettings(boolean serves) {
        String level =
                environmentChoice("QUAYSIDE_LOG_LEVEL", "|error|warn(ing)?|info|debug", "error, warn, info or debug");
        String format = environmentChoice("QUAYSIDE_LOG_FORMAT", "|text|json", "text or json");
        return new LogSettings(
                Level.toLevel(level.replace("warning", "warn"), Level.INFO), format.equals("json"), serves);
    }

    private static String environmentChoice(String variable, String pattern, String choices) {
        String value = System.getenv().getOrDefault(variable, "").strip().toLowerCase(Locale.ROOT);
        if (!value.matches(pattern)) {
            exitWithUsageError(variable + " must be " + choices);
        }
        return value;
    }

    private static boolean serves(String[] arguments) {
        return arguments.length > 0 && arguments[0].equals("serve");
    }

    private static void exitWithUsageError(String why) {
        System.err.println("quayside: " + why);
        System.exit(CommandLine.ExitCode.USAGE);
    }

    /** Reading a command's annotations is slow, so the commands that the arguments do not name are left out. */
    static CommandLine commandLineFor(String[] arguments) {
        if (serves(arguments)) {
            return commandLine(System.getenv(), List.of());
        }
        List<Object> all = otherCommands();
        List<Object> named = all.stream()
                .filter(command -> arguments.length > 0
                        && command.getClass()
                                .getAnnotation(Command.class)
                                .name()
                                .equals(arguments[0]))
                .toList();
        return commandLine(System.getenv(), named.isEmpty() ? all : named);
    }

    static CommandLine commandLine(Map<String, String> environment, List<Object> others) {
        EnvironmentAndFileDefaults defaults = new EnvironmentAndFileDefaults(environment);
        CommandLine serve = new CommandLine(new ServeCommand(defaults))
                .setDefaultValueProvider(defaults)
                .setInterpolateVariables(false);
        CommandLine main = new CommandLine(new Main()).addSubcommand(serve);
        for (Object command : others) {
            main.addSubcommand(
                    command instanceof ClusterCommand
                            ? new CommandLine(command).addSubcommand(new ClusterDemoCommand())
                            : command);
        }

        return main.addSubcommand(new CompletionCommand())
                .registerConverter(Path.class, OptionConverters::path)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, arguments) -> {
                    CommandLine command = mistake.getCommandLine();
                    command.getErr()
                            .println("quayside: "
                                    + unknownOption(mistake)
                                            .orElseGet(() -> command.equals(serve)
                                                    ? defaults.explain(mistake)
                                                    : String.valueOf(mistake.getMessage())));
                    CommandLine.UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
                    command.getErr().println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
                    return CommandLine.ExitCode.USAGE;
                })
                .setExecutionExceptionHandler((thrown, command, parsed) -> {
                    CommandFailure failure = CommandFailure.from(thrown).orElseThrow(() -> thrown);
                    command.getErr().println("quayside: " + failure.text());
                    return failure.exitCode();
                });
    }

    /** Names an unknown option without its value, which may be a password. */
    private static Optional<String> unknownOption(CommandLine.ParameterException mistake) {
        return mistake instanceof CommandLine.UnmatchedArgumentException unmatched && unmatched.isUnknownOption()
                ? Optional.of(
                        "Unknown option: '" + unmatched.getUnmatched().get(0).replaceFirst("(?s)=.*", "") + "'")
                : Optional.empty();
    }

    /** Every command but {@code serve} and {@code completion}, in the order of the help. */
    private static List<Object> otherCommands() {
        return List.of(
                new StatusCommand(),
                new MemoryCommand(),
                new AuditCommand(),
                new QueuesCommand(),
                new ExchangesCommand(),
                new BindingsCommand(),
                new PoliciesCommand(),
                new VhostsCommand(),
                new LimitsCommand(),
                new UsersCommand(),
                new KeysCommand(),
                new RolesCommand(),
                new DefinitionsCommand(),
                new SendCommand(),
                new ReceiveCommand(),
                new PeekCommand(),
                new MessagesCommand(),
                new PurgeCommand(),
                new RedriveCommand(),
                new ReplayCommand(),
                new ReplaysCommand(),
                new TransactionsCommand(),
                new TraceCommand(),
                new BackupCommand(),
                new CheckCommand(),
                new ClusterCommand(),
                new BridgesCommand(),
                new MigrateCommand(DefinitionsJson.loader(SqsListener::objection), ScratchServers::start));
    }

    @Override
    public String[] getVersion() {
        return new String[] {"Quayside " + ReleaseVersion.read()};
    }
}
