package io.quayside.cli.messages;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.CommandOutput;
import io.quayside.cli.LocalTimes;
import io.quayside.cli.ProgressBar;
import io.quayside.cli.ServerCommand;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "replay",
        description = "Copy an exchange's archived messages to a queue. The server goes on if this is interrupted.")
public final class ReplayCommand extends ServerCommand {
    private static final long POLL_MILLIS = 200;

    @Parameters(paramLabel = "EXCHANGE", description = "An exchange or a topic that has an archive.")
    private String source = "";

    @Option(names = "--stream", description = "EXCHANGE is the name of a stream.")
    private boolean isStream;

    @Option(names = "--to", paramLabel = "QUEUE", required = true, description = "The queue that gets the copies.")
    private String destination = "";

    @Option(names = "--since", paramLabel = "TIME", required = true, description = LocalTimes.HELP + " Or first.")
    private String since = "";

    @Option(names = "--until", paramLabel = "TIME", description = "Default: now")
    private String until = "";

    @Option(names = "--selector", paramLabel = "SQL", description = "A JMS selector, such as \"region = 'eu'\".")
    private String selector = "";

    @Option(names = "--rate", paramLabel = "N", description = "At most this many a second. Default: 0, for no limit")
    private int perSecond;

    @Option(
            names = "--all",
            description = "Also the messages that the queue's bindings and subscriptions do not match.")
    private boolean all;

    @Override
    protected void run() throws IOException, InterruptedException {
        if (perSecond < 0) {
            throw new CommandFailure(CommandFailure.Kind.USAGE, "--rate must be positive, or 0 for no limit");
        }
        Map<String, Object> order = new HashMap<>(Map.of("destination", destination, "selector", selector));
        order.put(isStream ? "stream" : "exchange", source);
        order.put("since", LocalTimes.withZone(since));
        order.put("until", LocalTimes.withZone(until));
        order.put("per_second", perSecond);
        order.put("all", all);
        JsonNode task = follow(api().post(pathInVhost("replays"), order));
        long missed = task.path("missed").asLong();
        output().printResult(
                        task,
                        "Replayed " + MessageText.count(task.path("replayed").asLong())
                                + (task.path("scope").asText().equals("routed")
                                        ? ", of those that are routed to " + destination
                                        : "")
                                + (missed == 0 ? "" : ". " + MessageText.count(missed) + " could no longer be read"));
        if (!task.path("status").asText().equals("completed")) {
            throw new CommandFailure(
                    CommandFailure.Kind.REFUSED, task.path("reason").asText("the replay was cancelled"));
        }
    }

    private JsonNode follow(JsonNode started) throws IOException, InterruptedException {
        JsonNode task = started;
        long total = started.path("left").asLong();
        try (ProgressBar progress = new ProgressBar("messages")) {
            // Whoever takes a lost connection for a failed replay, and starts another, gets every message twice.
            progress.note("The replay goes on even if this command or the server stops. To end it: replays cancel "
                    + CommandOutput.escapeLine(started.path("id").asText()));
            while (task.path("status").asText().equals("running")) {
                progress.show(total - task.path("left").asLong(), total);
                Thread.sleep(POLL_MILLIS);
                task = api().get(pathInVhost("replays"))
                        .valueStream()
                        .filter(each -> each.path("id").equals(started.path("id")))
                        .findFirst()
                        .orElseThrow(() ->
                                new CommandFailure(CommandFailure.Kind.NOT_FOUND, "the replay is no longer listed"));
            }
        }
        return task;
    }
}
