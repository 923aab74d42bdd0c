package io.quayside.cli.messages;

import io.quayside.cli.ServerCommand;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "purge", description = "Delete a queue's ready and delayed messages.")
public final class PurgeCommand extends ServerCommand {
    @Parameters(paramLabel = "QUEUE")
    private String queue = "";

    @Override
    protected void run() throws IOException {
        HttpResponse<InputStream> answer = api().send("DELETE", pathInVhost("queues", queue, "contents"), new byte[0]);
        answer.body().close();
        long purged = answer.headers().firstValueAsLong("X-Purged").orElse(0);
        output().printResult(Map.of("purged", purged), "Purged " + MessageText.count(purged));
    }
}
