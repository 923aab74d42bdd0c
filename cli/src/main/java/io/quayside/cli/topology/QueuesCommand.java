package io.quayside.cli.topology;

import static io.quayside.cli.CommandOutput.column;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.cli.LocalTimes;
import io.quayside.cli.NameValuePairs;
import io.quayside.cli.ServerCommand;
import io.quayside.core.binary.PercentEncoding;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "queues", description = "List, show, diagnose, declare, pause, move and delete queues.")
public final class QueuesCommand extends ServerCommand {
    private static final String FILTER = "List only those with this in their names.";

    @Option(names = "--name", paramLabel = "TEXT", description = FILTER)
    private String filter = "";

    @Override
    protected void run() throws IOException {
        list(filter);
    }

    @Command(description = "List them. This is the default.")
    void list(@Option(names = "--name", paramLabel = "TEXT", defaultValue = "", description = FILTER) String nameFilter)
            throws IOException {
        output().printTable(
                        api().get(pathInVhost("queues") + "?name=" + PercentEncoding.encode(nameFilter)),
                        column("NAME", "/name"),
                        column("READY", "/messages_ready"),
                        column("LEASED", "/messages_unacknowledged"),
                        column("DELAYED", "/messages_delayed"),
                        column("CONSUMERS", "/consumers"),
                        column("IN/S", "/message_stats/publish_details/rate"),
                        column("OUT/S", "/message_stats/deliver_get_details/rate"),
                        column("TYPE", "/type"),
                        column("POLICY", "/policy"),
                        column("STATE", "/state"));
    }

    @Command(description = "Show one queue.")
    void show(@Parameters(paramLabel = "QUEUE") String name) throws IOException {
        output().printDetails(
                        api().get(pathInVhost("queues", name)),
                        column("Name", "/name"),
                        column("Type", "/type"),
                        column("State", "/state"),
                        column("Durable", "/durable"),
                        column("Arguments", "/arguments"),
                        column("Arguments in force", "/effective_arguments"),
                        column("Policy", "/effective_policy_definition"),
                        column("Ready", "/messages_ready"),
                        column("Leased", "/messages_unacknowledged"),
                        column("Delayed", "/messages_delayed"),
                        column("Dead letters waiting", "/messages_dlx"),
                        column("First offset", "/stream/first_offset"),
                        column("Next offset", "/stream/next_offset"),
                        column("Position", "/position"),
                        column("Oldest, in ms", "/oldest_message_age"),
                        column("Consumers", "/consumers"),
                        column("Fed over", "/producer_protocols"),
                        column("Read over", "/consumer_protocols"));
    }

    @Command(description = "Say why a queue is not draining.")
    void diagnose(@Parameters(paramLabel = "QUEUE") String name) throws IOException {
        JsonNode obstacles = api().get(pathInVhost("queues", name, "diagnosis"));
        output().printResult(
                        obstacles,
                        obstacles.isEmpty()
                                ? "Nothing holds the queue back"
                                : obstacles
                                        .valueStream()
                                        .map(QueuesCommand::describe)
                                        .collect(Collectors.joining("\n")));
    }

    private static String describe(JsonNode obstacle) {
        String connection = obstacle.path("connection").asText();
        return obstacle.path("text").asText() + (connection.isEmpty() ? "" : " See the connection " + connection);
    }

    @Command(description = "Make a durable queue.")
    void declare(
            @Parameters(paramLabel = "QUEUE") String name,
            @Option(
                            names = "--arg",
                            paramLabel = "NAME=VALUE",
                            description = "Such as x-max-length=1000." + NameValuePairs.TYPING_HELP)
                    @Nullable
                    Map<String, String> arguments)
            throws IOException {
        api().put(pathInVhost("queues", name), Map.of("durable", true, "arguments", NameValuePairs.toJson(arguments)));
        output().printMessage("Declared the queue " + name);
    }

    @Command(description = "Stop a queue's deliveries. It goes on taking messages.")
    void pause(@Parameters(paramLabel = "QUEUE") String name) throws IOException {
        api().put(pathInVhost("queues", name, "pause"), Map.of());
        output().printMessage("Paused the queue " + name);
    }

    @Command(description = "Let a paused queue deliver again.")
    void resume(@Parameters(paramLabel = "QUEUE") String name) throws IOException {
        api().put(pathInVhost("queues", name, "resume"), Map.of());
        output().printMessage("Resumed the queue " + name);
    }

    @Command(description = "Have a queue that reads a stream go on from another place in it.")
    void seek(
            @Parameters(paramLabel = "QUEUE") String name,
            @Parameters(paramLabel = "PLACE", description = "first, last, next or an offset. " + LocalTimes.HELP)
                    String place)
            throws IOException {
        JsonNode moved = api().post(pathInVhost("queues", name, "position"), Map.of("to", LocalTimes.withZone(place)));
        output().printMessage("Moved the position of the queue " + name + ", and removed the "
                + moved.path("removed").asLong() + " messages that it had read ahead");
    }

    @Command(description = "Delete a queue.")
    void delete(
            @Parameters(paramLabel = "QUEUE") String name,
            @Option(names = "--if-empty", description = "Refuse if it holds messages.") boolean ifEmpty)
            throws IOException {
        api().delete(pathInVhost("queues", name) + "?if-empty=" + ifEmpty);
        output().printMessage("Deleted the queue " + name);
    }
}
