package io.quayside.interop.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A connection to a browser by WebDriver BiDi. Firefox speaks it with no driver, which Selenium would need. */
final class BidiConnection implements WebSocket.Listener {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Map<Long, CompletableFuture<JsonNode>> waiting = new ConcurrentHashMap<>();
    private final StringBuilder received = new StringBuilder();
    private final Queue<JsonNode> events = new ConcurrentLinkedQueue<>();
    private WebSocket socket;
    private long lastId;

    private BidiConnection() {}

    static BidiConnection open(String url) {
        BidiConnection connection = new BidiConnection();
        connection.socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(URI.create(url), connection)
                .join();
        return connection;
    }

    JsonNode call(String method, Map<String, ?> parameters) {
        CompletableFuture<JsonNode> reply = new CompletableFuture<>();
        waiting.put(++lastId, reply);
        socket.sendText(toJson(Map.of("id", lastId, "method", method, "params", parameters)), true)
                .join();
        JsonNode answer = reply.orTimeout(60, TimeUnit.SECONDS).join();
        assertThat(answer.path("type").asText()).as("%s: %s", method, answer).isEqualTo("success");
        return answer.path("result");
    }

    /** The events since the last call. */
    List<JsonNode> takeEvents() {
        return Stream.generate(events::poll).takeWhile(Objects::nonNull).toList();
    }

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean isLast) {
        received.append(text);
        if (isLast) {
            JsonNode message = parse(received.toString());
            received.setLength(0);
            if (message.has("id")) {
                waiting.remove(message.path("id").asLong()).complete(message);
            } else {
                events.add(message.path("params"));
            }
        }
        from.request(1);
        return null;
    }

    static String toJson(Object value) {
        return JSON.valueToTree(value).toString();
    }

    static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
