package io.quayside.cli.bridges;

import static io.quayside.cli.CommandOutput.column;

import com.fasterxml.jackson.databind.node.TextNode;
import io.quayside.bridge.migration.steps.MigrationEnd;
import io.quayside.bridge.migration.steps.MigrationPlan;
import io.quayside.bridge.migration.steps.MigrationStart;
import io.quayside.bridge.migration.steps.Phrases;
import io.quayside.cli.CommandOutput;
import io.quayside.mapping.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Prints the report of each step of a migration, as text or as JSON. */
record MigrationPrinter(CommandOutput output) {
    void printPlan(MigrationPlan.Report plan) {
        if (output.asJson()) {
            output.printResult(plan, "");
            return;
        }
        output.printMessage("RabbitMQ " + plan.rabbitVersion() + ", with AMQP at " + plan.amqp()
                + "\n\nCarries over\n  " + plan.carriesOver() + "\n" + section("Differs", plan.differs())
                + section("Cannot be carried over", plan.cannot()));
        output.printTable(
                Json.MAPPER.valueToTree(plan.queues()),
                column("VHOST", "/vhost"),
                column("QUEUE, AS JMS NAMES IT", "/name"),
                countColumn("MESSAGES", "messages"),
                countColumn("CONSUMERS", "consumers"),
                column("PATH OF ITS SQS URL", "/sqs_path"));
        output.printMessage(section("Proposed for SQS and SNS clients, after start", plan.proposals())
                + section("In the way of start", plan.obstacles()) + "\nNothing was changed.");
    }

    void printStart(MigrationStart.Report start) {
        List<String> lines = new ArrayList<>(List.of("Copied " + start.copied()));
        start.leftOut().forEach(item -> lines.add("Not carried over: " + item));
        start.notes().forEach(note -> lines.add("Note: " + note));
        start.sharedQueues()
                .forEach((vhost, queues) ->
                        lines.add("Joined vhost '%s': %s".formatted(vhost, Phrases.count(queues, "shared queue"))));
        lines.add(
                "Move producers and consumers in any order, watch 'quayside migrate status', then run 'quayside migrate finish'.");
        output.printResult(start, String.join("\n", lines));
    }

    void printFinish(MigrationEnd.Report report) {
        printEnd(report, "LEFT ON RABBITMQ", "Finished.");
    }

    void printAbort(MigrationEnd.Report report) {
        printEnd(report, "LEFT ON QUAYSIDE", "Aborted. Quayside keeps the definitions.");
    }

    private void printEnd(MigrationEnd.Report report, String leftTitle, String conclusion) {
        if (output.asJson()) {
            output.printResult(report, "");
            return;
        }
        output.printTable(
                Json.MAPPER.valueToTree(report.queues()),
                column("VHOST", "/vhost"),
                column("QUEUE", "/name"),
                column("FOUND", "/found"),
                column("MOVED", "/moved"),
                column("REPEATED", "/repeated"),
                column("PARKED", "/parked"),
                countColumn(leftTitle, "left"));
        report.copied().forEach(item -> output.printMessage("Copied " + CommandOutput.escapeLine(item)));
        report.notes().forEach(note -> output.printMessage("Note: " + CommandOutput.escapeLine(note)));
        output.printMessage(conclusion + " What was added to RabbitMQ is removed.");
    }

    /** A column that shows a null count as "unknown". */
    static CommandOutput.Column countColumn(String title, String field) {
        return new CommandOutput.Column(
                title, row -> row.path(field).isNull() ? new TextNode("unknown") : row.path(field));
    }

    static String section(String title, List<String> lines) {
        return lines.isEmpty()
                ? ""
                : "\n" + title + "\n"
                        + lines.stream()
                                .map(line -> "  " + CommandOutput.escapeLine(line) + "\n")
                                .collect(Collectors.joining());
    }
}
