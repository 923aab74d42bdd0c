package io.quayside.cli.messages;

import static io.quayside.cli.CommandOutput.column;
import static io.quayside.cli.CommandOutput.timeColumn;

import io.quayside.cli.CommandOutput;
import io.quayside.cli.ServerCommand;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "replays", description = "List the replays that are running or have ended, and cancel one.")
public final class ReplaysCommand extends ServerCommand {
    @Override
    protected void run() throws IOException {
        output().printTable(
                        api().get(pathInVhost("replays")),
                        column("ID", "/id"),
                        new CommandOutput.Column("FROM", task -> task.path(task.has("stream") ? "stream" : "exchange")),
                        column("TO", "/destination"),
                        timeColumn("SINCE", "/since"),
                        timeColumn("REACHED", "/reached_at"),
                        column("REPLAYED", "/replayed"),
                        column("STATUS", "/status"),
                        column("REASON", "/reason"));
    }

    @Command(description = "Stop a replay. What it has copied stays in its queue.")
    void cancel(@Parameters(paramLabel = "ID") String id) throws IOException {
        api().delete(pathInVhost("replays", id));
        output().printMessage("Cancelled the replay");
    }
}
