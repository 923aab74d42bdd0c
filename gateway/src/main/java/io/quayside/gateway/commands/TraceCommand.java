package io.quayside.gateway.commands;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.quayside.core.topology.ExchangeDefinition;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "trace", description = "Show each publish and delivery in the vhost, at every door, until interrupted.")
final class TraceCommand extends Remote {
    private static final long PAUSE_MILLIS = 200;
    private static final int BYTES_IN_A_LINE = 200;

    /** So that the queue neither fills the server nor outlives a command that was killed. */
    private static final Map<String, Integer> BOUNDS =
            Map.of("x-expires", 60_000, "x-max-length", 100_000, "x-max-length-bytes", 32 << 20);

    @Parameters(
            paramLabel = "KEY",
            description = "publish.EXCHANGE or deliver.QUEUE, with * and # as in a topic. Default: #")
    private List<String> keys = new ArrayList<>();

    @Option(names = "--count", paramLabel = "N", description = "Stop after this many.")
    private long count = Long.MAX_VALUE;

    private final String queue = "quayside.trace." + UUID.randomUUID();
    private volatile boolean ending;
    private long droppedSoFar;

    @Override
    void run() throws IOException, InterruptedException {
        ManagementClient api = api();
        boolean wasOn = api.get(in("vhosts")).path("tracing").asBoolean();
        api.put(in("queues", queue), Map.of("durable", false, "arguments", BOUNDS));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> end(api, wasOn)));
        for (String key : keys.isEmpty() ? List.of("#") : keys) {
            api.post(in("bindings", "e", ExchangeDefinition.TRACE, "q", queue), Map.of("routing_key", key));
        }
        api.put(in("vhosts"), Map.of("tracing", true));
        System.err.println("Tracing the vhost " + Screen.line(vhost()));
        for (long left = count; left > 0; ) {
            JsonNode copies = take(api, left);
            copies.forEach(this::show);
            left -= copies.size();
            if (!copies.isEmpty()) {
                reportDropped(api, count - left);
            }
            Thread.sleep(copies.isEmpty() ? PAUSE_MILLIS : 0);
        }
    }

    private synchronized JsonNode take(ManagementClient api, long most) {
        return ending
                ? JsonNodeFactory.instance.arrayNode()
                : api.post(
                        in("queues", queue, "get"),
                        Map.of(
                                "ackmode",
                                "ack_requeue_false",
                                "count",
                                Math.min(most, 1000),
                                "truncate",
                                screen().asJson() ? Integer.MAX_VALUE : BYTES_IN_A_LINE));
    }

    /** A copy that reached the queue, and is neither there nor among those shown, was pushed out by its bounds. */
    private synchronized void reportDropped(ManagementClient api, long shown) {
        if (ending) {
            return;
        }
        JsonNode counts = api.get(in("queues", queue));
        long dropped = counts.at("/message_stats/publish").asLong()
                - counts.path("messages").asLong()
                - shown;
        if (dropped > droppedSoFar) {
            System.err.println("quayside: the trace fell behind. Copies dropped so far: " + dropped);
            droppedSoFar = dropped;
        }
    }

    private void show(JsonNode copy) {
        JsonNode headers = copy.at("/properties/headers");
        String key = copy.path("routing_key").asText();
        String what = key.startsWith("deliver.")
                ? "deliver  from " + key.substring("deliver.".length())
                : "publish  to '%s' with key '%s' -> %s"
                        .formatted(
                                headers.path("exchange_name").asText(),
                                Screen.plain(headers.path("routing_keys")),
                                headers.path("routed_queues").isEmpty()
                                        ? "nowhere"
                                        : Screen.plain(headers.path("routed_queues")));
        screen().result(
                        copy,
                        Screen.line(String.join(
                                "  ",
                                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                                what,
                                headers.path("user").asText() + " over "
                                        + headers.path("protocol").asText(),
                                Messages.body(copy))));
    }

    private synchronized void end(ManagementClient api, boolean wasOn) {
        ending = true;
        try {
            api.delete(in("queues", queue));
            if (!wasOn
                    && api.get(in("exchanges", ExchangeDefinition.TRACE, "bindings", "source"))
                            .isEmpty()) {
                api.put(in("vhosts"), Map.of("tracing", false));
            }
        } catch (Failure failure) {
            System.err.println("quayside: tracing may still be on: " + failure.text());
        }
    }
}
