package io.quayside.cli.bridges;

import io.quayside.bridge.management.ManagementClient;
import io.quayside.bridge.management.ManagementLogin;
import io.quayside.bridge.management.ReadMeter;
import io.quayside.bridge.migration.aws.AwsMigration;
import io.quayside.bridge.migration.aws.AwsSelection;
import io.quayside.bridge.migration.aws.ScratchServer;
import io.quayside.bridge.migration.steps.BrokerPair;
import io.quayside.bridge.migration.steps.DefinitionsLoader;
import io.quayside.bridge.migration.steps.MigrationEnd;
import io.quayside.bridge.migration.steps.MigrationPlan;
import io.quayside.bridge.migration.steps.MigrationStart;
import io.quayside.bridge.migration.steps.MigrationStatus;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.CommandOutput;
import io.quayside.cli.Logins;
import io.quayside.cli.ProgressBar;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "migrate",
        sortOptions = false,
        description =
                "Move off a live RabbitMQ or AWS account with no downtime. Each step is safe to interrupt and run again.",
        footer =
                "%nA login may be in its URL, or in RABBITMQ_USER and RABBITMQ_PASSWORD, and QUAYSIDE_USER and QUAYSIDE_PASSWORD.")
public final class MigrateCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "STEP",
            description = {
                "plan: report what carries over, and change nothing",
                "start: copy the definitions, and join the two brokers",
                "status: show where each queue's consumers are, and what has crossed",
                "finish: drain the old side, and remove what was added to it",
                "abort: send the messages back, and do the same"
            })
    private String step = "";

    @Option(
            names = "--from",
            required = true,
            paramLabel = "URL",
            description = "RabbitMQ's management port, or aws:REGION.")
    private String from = "";

    @Option(
            names = "--to",
            paramLabel = "URL",
            description = "Quayside's. Default: QUAYSIDE_URL, or " + Logins.DEFAULT_URL)
    private @Nullable String to;

    @Option(
            names = "--from-amqp",
            paramLabel = "URL",
            description =
                    "Where Quayside reaches RabbitMQ, such as amqp://host:5672. Default: the host of --from, and the port that it reports")
    private @Nullable String amqp;

    @Option(
            names = "--from-ca-file",
            paramLabel = "FILE",
            description = "Whom to trust for RabbitMQ's TLS, as PEM. Quayside's machine needs it at the same path.")
    private @Nullable Path rabbitCaFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description = "Whom to trust for Quayside's. Default: QUAYSIDE_CA_FILE")
    private @Nullable Path caFile;

    @Option(
            names = "--vhost",
            paramLabel = "NAME",
            description = "Only this one; may be repeated. Default: all. From AWS: the vhost to move into")
    private List<String> vhosts = new ArrayList<>();

    @Option(
            names = "--force",
            description = "Finish or abort though clients, delayed messages or definitions are left behind.")
    private boolean force;

    @Option(names = "--json", description = "Answer in JSON, for scripts.")
    private boolean json;

    @Mixin
    private final AwsMigrateOptions aws = new AwsMigrateOptions();

    private final DefinitionsLoader loader;
    private final ScratchServer.Starter scratch;

    public MigrateCommand(DefinitionsLoader loader, ScratchServer.Starter scratch) {
        this.loader = loader;
        this.scratch = scratch;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (AwsSelection.isAws(from)) {
            return migrateFromAws();
        }
        aws.requireNone();
        if (step.equals("status")) {
            new MigrationStatusPrinter(new CommandOutput(json))
                    .print(MigrationStatus.read(Logins.quaysideClient(to, null, null, caFile), vhosts));
            return 0;
        } else if (!List.of("plan", "start", "finish", "abort").contains(step)) {
            throw new CommandFailure(CommandFailure.Kind.USAGE, "the step is plan, start, status, finish or abort");
        } else if (force && List.of("plan", "start").contains(step)) {
            throw new CommandFailure(CommandFailure.Kind.USAGE, "--force is for finish and abort");
        }
        ManagementLogin rabbit = Logins.rabbitLogin(from);
        ManagementClient quayside = Logins.quaysideClient(to, null, null, caFile);
        BrokerPair brokers = new BrokerPair(
                rabbit, rabbitCaFile, amqp, ManagementClient.forCommand(rabbit, rabbitCaFile), quayside, vhosts);
        MigrationPrinter printer = new MigrationPrinter(new CommandOutput(json));
        switch (step) {
            case "plan" -> {
                MigrationPlan.Report plan = MigrationPlan.run(brokers, loader);
                printer.printPlan(plan);
                if (!plan.obstacles().isEmpty()) {
                    throw new CommandFailure(
                            CommandFailure.Kind.REFUSED,
                            "start would be refused: " + plan.obstacles().get(0));
                }
            }
            case "start" -> printer.printStart(MigrationStart.run(brokers));
            case "finish" -> printer.printFinish(end(brokers));
            default -> printer.printAbort(end(brokers));
        }
        return 0;
    }

    private int migrateFromAws() throws IOException, InterruptedException {
        boolean drains = List.of("finish", "abort").contains(step);
        if (!drains && !List.of("plan", "start", "status").contains(step)) {
            throw AwsMigrateOptions.usage("the step is plan, start, status, finish or abort");
        } else if (force && !drains) {
            throw AwsMigrateOptions.usage("--force is for finish and abort");
        } else if (amqp != null || rabbitCaFile != null || vhosts.size() > 1) {
            throw AwsMigrateOptions.usage("--from-amqp, --from-ca-file and a second --vhost are for RabbitMQ");
        }
        Duration patience = aws.patience(drains);
        try (AwsMigration migration = AwsMigration.read(
                aws.selection(from),
                Logins.quaysideClient(to, null, null, caFile),
                vhosts.isEmpty() ? null : vhosts.get(0),
                scratch,
                ReadMeter.UNLIMITED)) {
            new AwsMigrateSteps(migration, new CommandOutput(json)).run(step, force, patience);
        }
        return 0;
    }

    private MigrationEnd.Report end(BrokerPair brokers) throws InterruptedException {
        try (ProgressBar progress = new ProgressBar("messages")) {
            return step.equals("finish")
                    ? MigrationEnd.finish(brokers, force, progress::show)
                    : MigrationEnd.abort(brokers, force, progress::show);
        }
    }
}
