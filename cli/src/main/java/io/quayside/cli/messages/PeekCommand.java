package io.quayside.cli.messages;

import static io.quayside.cli.CommandOutput.column;
import static io.quayside.cli.CommandOutput.timeColumn;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import io.quayside.cli.CommandOutput;
import io.quayside.cli.LocalTimes;
import io.quayside.cli.ServerCommand;
import io.quayside.core.binary.PercentEncoding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "peek", description = "Look at a queue's messages, and leave them as they are.")
public final class PeekCommand extends ServerCommand {
    private static final int PAGE_SIZE = 1000;
    private static final int MAX_BODY_BYTES_SHOWN = 100;

    @Parameters(paramLabel = "QUEUE")
    private String queue = "";

    @Option(names = "--count", paramLabel = "N", description = "At most this many. Default: 10")
    private int count = 10;

    @Option(names = "--state", paramLabel = "STATE", description = "ready, leased or delayed. Default: ready")
    private String state = "ready";

    @Option(names = "--selector", paramLabel = "SQL", description = "A JMS selector, such as \"region = 'eu'\".")
    private String selector = "";

    @Option(
            names = "--header",
            paramLabel = "NAME=VALUE",
            description = "A header or property that a message must have, compared as text.")
    private List<String> headers = new ArrayList<>();

    @Option(names = "--text", paramLabel = "TEXT", description = "Text that the body must contain, in any case.")
    private String text = "";

    @Option(
            names = "--reason",
            paramLabel = "REASON",
            description = "Dead letters that died of this, as 'messages dead-letters' lists it.")
    private String reason = "";

    @Option(names = "--origin", paramLabel = "QUEUE", description = "Dead letters that died in this queue.")
    private String origin = "";

    @Option(
            names = "--offset",
            paramLabel = "PLACE",
            description = "In a stream, start here: last or an offset. " + LocalTimes.HELP)
    private String offset = "";

    @Override
    protected void run() throws IOException {
        ArrayNode found = JsonNodeFactory.instance.arrayNode();
        for (String from = ""; from != null && found.size() < count; ) {
            JsonNode page = api().get(pathInVhost("queues", queue, "messages") + query() + "&from=" + from + "&count="
                    + Math.min(PAGE_SIZE, count - found.size()));
            page.path("items").forEach(found::add);
            from = page.path("next").textValue();
        }
        output().printTable(found, columns(found));
    }

    private String query() {
        return Stream.concat(
                        Map.of(
                                "state",
                                state,
                                "selector",
                                selector,
                                "text",
                                text,
                                "reason",
                                reason,
                                "origin",
                                origin,
                                "offset",
                                LocalTimes.withZone(offset))
                                .entrySet()
                                .stream(),
                        headers.stream().map(header -> Map.entry("header", header)))
                .map(parameter -> parameter.getKey() + "=" + PercentEncoding.encode(parameter.getValue()))
                .collect(Collectors.joining(
                        "&", "?", output().asJson() ? "&protocols=true" : "&truncate=" + MAX_BODY_BYTES_SHOWN));
    }

    private CommandOutput.Column[] columns(ArrayNode found) {
        List<CommandOutput.Column> columns = new ArrayList<>(List.of(
                column("HANDLE", "/handle"),
                timeColumn("ARRIVED", "/arrived_at"),
                column("OVER", "/protocol"),
                column("KEY", "/routing_key"),
                column("FAILURES", "/failures")));
        if (found.valueStream().anyMatch(message -> message.has("offset"))) {
            columns.add(1, column("OFFSET", "/offset"));
        }
        if (state.equals("leased")) {
            columns.addAll(List.of(column("USER", "/hold/user"), column("CONNECTION", "/hold/connection")));
        }
        if (!state.equals("ready")) {
            columns.add(timeColumn("UNTIL", "/hold/until"));
        }
        if (found.valueStream().anyMatch(message -> message.has("death"))) {
            columns.addAll(List.of(column("REASON", "/death/reason"), column("ORIGIN", "/death/origin")));
        }
        columns.add(column("BYTES", "/payload_bytes"));
        columns.add(new CommandOutput.Column("BODY", message -> new TextNode(MessageText.body(message))));
        return columns.toArray(CommandOutput.Column[]::new);
    }
}
