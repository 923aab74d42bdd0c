package io.quayside.gateway.commands;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "migrate",
        sortOptions = false,
        description = "Move off a live RabbitMQ with no downtime. Each step is safe to interrupt and run again.",
        footer =
                "%nA login may be in its URL, or in RABBITMQ_USER and RABBITMQ_PASSWORD, and QUAYSIDE_USER and QUAYSIDE_PASSWORD.")
final class MigrateCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "STEP",
            description = {
                "plan: report what carries over, and change nothing",
                "start: copy the definitions, and join the two brokers",
                "finish: drain RabbitMQ, and remove what was added to it",
                "abort: send the messages back to RabbitMQ, and do the same"
            })
    private String step = "";

    @Option(names = "--from", required = true, paramLabel = "URL", description = "RabbitMQ's management port.")
    private String from = "";

    @Option(
            names = "--to",
            paramLabel = "URL",
            description = "Quayside's. Default: QUAYSIDE_URL, or " + Remote.DEFAULT_URL)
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
    private @Nullable Path oldAuthorities;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description = "Whom to trust for Quayside's. Default: QUAYSIDE_CA_FILE")
    private @Nullable Path authorities;

    @Option(names = "--vhost", paramLabel = "NAME", description = "Only this one; may be repeated. Default: all")
    private List<String> vhosts = new ArrayList<>();

    @Option(
            names = "--force",
            description = "Finish or abort though clients, delayed messages or definitions are left behind.")
    private boolean force;

    @Option(names = "--json", description = "Answer in JSON, for scripts.")
    private boolean json;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!List.of("plan", "start", "finish", "abort").contains(step)) {
            throw new Failure(Failure.Kind.USAGE, "the step is plan, start, finish or abort");
        } else if (force && List.of("plan", "start").contains(step)) {
            throw new Failure(Failure.Kind.USAGE, "--force is for finish and abort");
        }
        Login old = Login.of(from, null, null, "RABBITMQ_");
        ManagementClient quayside = new ManagementClient(
                Login.of(
                        Optional.ofNullable(to)
                                .or(() -> Login.variable("QUAYSIDE_URL"))
                                .orElse(Remote.DEFAULT_URL),
                        null,
                        null,
                        "QUAYSIDE_"),
                authorities != null
                        ? authorities
                        : Login.variable("QUAYSIDE_CA_FILE").map(Path::of).orElse(null));
        Brokers brokers = new Brokers(old, oldAuthorities, amqp, quayside, vhosts);
        Screen screen = new Screen(json);
        switch (step) {
            case "plan" -> new MigrationPlan(brokers).show(screen);
            case "start" -> start(brokers, screen);
            default -> new MigrationEnd(brokers, step.equals("finish"), force).run(screen);
        }
        return 0;
    }

    private static void start(Brokers brokers, Screen screen) throws InterruptedException {
        new MigrationObstacles(brokers).requireNone();
        // Before anything is copied, since RabbitMQ may not report it.
        brokers.amqpUrl();
        MigrationDefinitions definitions = MigrationDefinitions.atStart(brokers);
        List<String> notes = definitions.notes();
        List<String> leftOut = new ArrayList<>(definitions.conflicts());
        leftOut.addAll(definitions.copy().leftOut());
        List<String> lines = new ArrayList<>(List.of("Copied " + definitions.summary()));
        leftOut.forEach(what -> lines.add("Not carried over: " + what));
        notes.forEach(note -> lines.add("Note: " + note));
        for (String vhost : brokers.vhosts()) {
            JsonNode joined = brokers.join(vhost, "start");
            lines.add("Joined vhost '%s': %s"
                    .formatted(
                            vhost,
                            OldDefinitions.count(joined.path("shared_queues").size(), "shared queue")));
        }
        lines.add("Move producers and consumers in any order, then run 'quayside migrate finish'.");
        screen.result(
                Map.of("vhosts", brokers.vhosts(), "not_carried_over", leftOut, "notes", notes),
                String.join("\n", lines));
    }
}
