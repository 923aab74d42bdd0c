package io.quayside.cli.messages;

import static io.quayside.cli.CommandOutput.column;
import static io.quayside.cli.CommandOutput.timeColumn;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.cli.CommandFailure;
import io.quayside.cli.CommandOutput;
import io.quayside.cli.NameValuePairs;
import io.quayside.cli.ServerCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "messages",
        description = "Download, delete, move or edit the messages that peek has listed, and group dead letters.")
public final class MessagesCommand extends ServerCommand {
    private static final int HANDLES_PER_CALL = 1000;
    private static final String DESTINATION = "Default: the queue that a dead letter died in";

    @Override
    protected void run() {
        throw new CommandFailure(
                CommandFailure.Kind.USAGE,
                "say what to do: dead-letters, download, delete, move or resend. 'quayside peek' lists messages");
    }

    @Command(name = "dead-letters", description = "Count a queue's dead letters by why and where they died.")
    void deadLetters(@Parameters(paramLabel = "QUEUE") String queue) throws IOException {
        Map<List<JsonNode>, ObjectNode> groups = new LinkedHashMap<>();
        for (String from = ""; from != null; ) {
            JsonNode page = api().get(pathInVhost("queues", queue, "dead-letters") + "?from=" + from);
            page.path("groups")
                    .forEach(group -> groups.merge(
                            List.of(group.path("reason"), group.path("origin")),
                            (ObjectNode) group,
                            MessagesCommand::sum));
            from = page.path("next").textValue();
        }
        output().printTable(
                        JsonNodeFactory.instance.arrayNode().addAll(groups.values()),
                        column("REASON", "/reason"),
                        column("ORIGIN", "/origin"),
                        column("COUNT", "/count"),
                        timeColumn("FIRST", "/first_at"),
                        timeColumn("LAST", "/last_at"));
    }

    private static ObjectNode sum(ObjectNode group, ObjectNode more) {
        return group.put(
                        "count",
                        group.path("count").asLong() + more.path("count").asLong())
                .put(
                        "first_at",
                        Math.min(
                                group.path("first_at").asLong(),
                                more.path("first_at").asLong()))
                .put(
                        "last_at",
                        Math.max(
                                group.path("last_at").asLong(),
                                more.path("last_at").asLong()));
    }

    @Command(description = "Write a message's body to the output, byte for byte.")
    void download(@Parameters(paramLabel = "QUEUE") String queue, @Parameters(paramLabel = "HANDLE") String handle)
            throws IOException {
        CommandOutput.writeBytes(MessageText.bytes(api().get(pathInVhost("queues", queue, "messages", handle))));
    }

    @Command(description = "Delete messages that are ready or delayed.")
    void delete(
            @Parameters(index = "0", paramLabel = "QUEUE") String queue,
            @Parameters(index = "1..*", arity = "1..*", paramLabel = "HANDLE") List<String> handles)
            throws IOException {
        apply(queue, "delete", handles, Map.of(), "Deleted");
    }

    @Command(description = "Move messages that are ready or delayed to another queue.")
    void move(
            @Parameters(index = "0", paramLabel = "QUEUE") String queue,
            @Parameters(index = "1..*", arity = "1..*", paramLabel = "HANDLE") List<String> handles,
            @Option(names = "--to", paramLabel = "QUEUE", defaultValue = "", description = DESTINATION)
                    String destination)
            throws IOException {
        apply(queue, "move", handles, Map.of("destination", destination), "Moved");
    }

    @Command(description = "Replace a message by an edited copy, in one step.")
    void resend(
            @Parameters(paramLabel = "QUEUE") String queue,
            @Parameters(paramLabel = "HANDLE") String handle,
            @Option(names = "--to", paramLabel = "QUEUE", defaultValue = "", description = DESTINATION)
                    String destination,
            @Option(names = "--body-file", paramLabel = "FILE", description = "The new body. Default: the old one")
                    @Nullable
                    Path bodyFile,
            @Option(
                            names = "--header",
                            paramLabel = "NAME=VALUE",
                            description = "A header to add or change." + NameValuePairs.TYPING_HELP)
                    @Nullable
                    Map<String, String> headers)
            throws IOException {
        JsonNode message = api().get(pathInVhost("queues", queue, "messages", handle));
        ObjectNode properties = message.withObjectProperty("properties");
        ObjectNode newHeaders = properties.withObjectProperty("headers");
        newHeaders.properties().removeIf(header -> header.getKey().matches("x-death|x-(first|last)-death-.*"));
        newHeaders.setAll(NameValuePairs.toJson(headers));
        byte[] body = bodyFile == null ? MessageText.bytes(message) : Files.readAllBytes(bodyFile);
        apply(
                queue,
                "resend",
                List.of(handle),
                Map.of(
                        "destination",
                        destination,
                        "properties",
                        properties,
                        "payload",
                        Base64.getEncoder().encodeToString(body),
                        "payload_encoding",
                        "base64"),
                "Resent");
    }

    private void apply(String queue, String action, List<String> handles, Map<String, Object> fields, String pastTense)
            throws IOException {
        long done = 0;
        List<JsonNode> left = new ArrayList<>();
        for (int start = 0; start < handles.size(); start += HANDLES_PER_CALL) {
            Map<String, Object> request = new HashMap<>(fields);
            request.put("handles", handles.subList(start, Math.min(handles.size(), start + HANDLES_PER_CALL)));
            JsonNode answer = api().post(pathInVhost("queues", queue, "messages", action), request);
            done += answer.path("done").asLong();
            answer.path("left").forEach(left::add);
        }
        output().printResult(Map.of("done", done, "left", left), pastTense + " " + MessageText.count(done));
        if (!left.isEmpty()) {
            throw new CommandFailure(
                    CommandFailure.Kind.REFUSED,
                    left.stream()
                            .map(message -> message.path("handle").asText() + " was left, because "
                                    + message.path("reason").asText())
                            .collect(Collectors.joining("; ")));
        }
    }
}
