package io.quayside.gateway.commands;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "purge", description = "Delete a queue's ready messages.")
final class PurgeCommand extends Remote {
    @Parameters(paramLabel = "QUEUE")
    private String queue = "";

    @Override
    void run() throws IOException {
        HttpResponse<InputStream> answer = api().open("DELETE", in("queues", queue, "contents"), new byte[0]);
        answer.body().close();
        long purged = answer.headers().firstValueAsLong("X-Purged").orElse(0);
        screen().result(Map.of("purged", purged), "Purged " + Messages.count(purged));
    }
}
