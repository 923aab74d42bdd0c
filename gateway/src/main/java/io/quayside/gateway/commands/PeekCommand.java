package io.quayside.gateway.commands;

import static io.quayside.gateway.commands.Screen.column;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import io.quayside.core.binary.PercentEncoding;
import java.io.IOException;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "peek", description = "Look at a queue's ready messages, and leave them as they are.")
final class PeekCommand extends Remote {
    private static final int BATCH = 1000;
    private static final int BYTES_IN_A_TABLE = 100;

    @Parameters(paramLabel = "QUEUE")
    private String queue = "";

    @Option(names = "--count", paramLabel = "N", description = "At most this many. Default: 10")
    private int count = 10;

    @Option(names = "--selector", paramLabel = "SQL", description = "A JMS selector, such as \"region = 'eu'\".")
    private String selector = "";

    @Override
    void run() throws IOException {
        ArrayNode found = JsonNodeFactory.instance.arrayNode();
        String query = "?selector=" + PercentEncoding.encode(selector)
                + (screen().asJson() ? "&doors=true" : "&truncate=" + BYTES_IN_A_TABLE);
        for (String from = ""; from != null && found.size() < count; ) {
            JsonNode page = api().get(in("queues", queue, "messages") + query + "&from=" + from + "&count="
                    + Math.min(BATCH, count - found.size()));
            page.path("items").forEach(found::add);
            from = page.path("next").textValue();
        }
        screen().table(
                        found,
                        new Screen.Column(
                                "ARRIVED",
                                message -> new TextNode(Instant.ofEpochSecond(
                                                message.path("arrived_at").asLong() / 1000)
                                        .toString())),
                        column("OVER", "/protocol"),
                        column("KEY", "/routing_key"),
                        column("FAILURES", "/failures"),
                        column("BYTES", "/payload_bytes"),
                        new Screen.Column("BODY", message -> new TextNode(Messages.body(message))));
    }
}
