package io.quayside.cli.server;

import static io.quayside.cli.CommandOutput.column;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.CommandOutput;
import io.quayside.cli.ServerCommand;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "status",
        description =
                "Show the server's totals and traffic. Exits with 1 while publishers must wait, or data is damaged.")
public final class StatusCommand extends ServerCommand {
    @Override
    protected void run() throws IOException {
        JsonNode overview = api().get("overview");
        output().printDetails(
                        overview,
                        column("Quayside", "/quayside_version"),
                        column("Node", "/node"),
                        column("Encryption key", "/encryption_key_id"),
                        new CommandOutput.Column("Ports", StatusCommand::ports),
                        column("Queues", "/object_totals/queues"),
                        column("Consumers", "/object_totals/consumers"),
                        column("Ready", "/queue_totals/messages_ready"),
                        column("Leased", "/queue_totals/messages_unacknowledged"),
                        column("Delayed", "/queue_totals/messages_delayed"));
        if (!output().asJson()) {
            output().printMessage("");
            output().printTable(
                            overview.path("protocols"),
                            column("PROTOCOL", "/name"),
                            column("CONNECTIONS", "/connections"),
                            column("IN", "/message_stats/publish"),
                            column("IN/S", "/message_stats/publish_details/rate"),
                            column("OUT", "/message_stats/deliver_get"),
                            column("OUT/S", "/message_stats/deliver_get_details/rate"));
        }
        if (!overview.path("damage").isEmpty()) {
            throw new CommandFailure(CommandFailure.Kind.REFUSED, CommandOutput.formatInline(overview.path("damage")));
        } else if (!overview.path("alarms").isEmpty()) {
            throw new CommandFailure(
                    CommandFailure.Kind.REFUSED,
                    "publishers must wait: the server is " + CommandOutput.formatInline(overview.path("alarms")));
        }
    }

    private static JsonNode ports(JsonNode overview) {
        ArrayNode ports = JsonNodeFactory.instance.arrayNode();
        overview.path("listeners")
                .forEach(listener -> ports.add(listener.path("port").asText() + " ("
                        + listener.path("protocol").asText() + ")"));
        return ports;
    }
}
