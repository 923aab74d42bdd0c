package io.quayside.gateway.commands;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "redrive",
        description =
                "Move dead letters back to the queues that they died in. The server goes on if this is interrupted.")
final class RedriveCommand extends Remote {
    private static final long PAUSE_MILLIS = 200;

    @Parameters(paramLabel = "QUEUE", description = "The dead-letter queue.")
    private String queue = "";

    @Option(names = "--to", paramLabel = "QUEUE", description = "Move every message to this queue instead.")
    private String destination = "";

    @Option(names = "--rate", paramLabel = "N", description = "At most this many a second.")
    private int perSecond;

    @Option(names = "--cancel", description = "Stop the move that is running.")
    private boolean cancel;

    @Override
    void run() throws IOException, InterruptedException {
        String tasks = in("queues", queue, "redrives");
        JsonNode task = cancel
                ? find(tasks, RedriveCommand::isRunning)
                : api().post(tasks, Map.of("destination", destination, "per_second", perSecond));
        JsonNode id = task.path("id");
        if (cancel) {
            api().delete(tasks + "/" + id.asText());
        }
        try (Progress progress = new Progress("messages")) {
            Set<String> told = new HashSet<>();
            while (isRunning(task)) {
                if (task.hasNonNull("reason") && told.add(task.path("reason").asText())) {
                    progress.note(
                            "The move is " + Screen.line(task.path("reason").asText()));
                }
                progress.show(task.path("moved").asLong(), task.path("to_move").asLong());
                Thread.sleep(PAUSE_MILLIS);
                task = find(tasks, each -> each.path("id").equals(id));
            }
        }
        screen().result(task, "Moved " + Messages.count(task.path("moved").asLong()));
        if (!cancel && !task.path("status").asText().equals("completed")) {
            throw new Failure(Failure.Kind.REFUSED, task.path("reason").asText("the move was cancelled"));
        }
    }

    private JsonNode find(String tasks, Predicate<JsonNode> which) throws IOException {
        return api().get(tasks)
                .valueStream()
                .filter(which)
                .findFirst()
                .orElseThrow(() -> new Failure(Failure.Kind.NOT_FOUND, "no move is running"));
    }

    private static boolean isRunning(JsonNode task) {
        return task.path("status").asText().equals("running");
    }
}
