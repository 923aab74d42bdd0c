package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quayside.interop.fixtures.AmqpServer;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Makes the calls of {@code calls.txt} on RabbitMQ and on Quayside. The statuses must agree, and Quayside must have each
 * field of RabbitMQ's answer with the same type, unless {@code omitted-fields.txt} lists it.
 */
class ManagementComparisonTest {
    private static final Pattern CALL = Pattern.compile("(?:since (\\S+) )?(\\d{3}) (\\w+) (\\S+) ?(.*)");
    private static final String NAME = QuaysideJar.uniqueName();

    private static Side rabbit;
    private static Side quayside;
    private static ModuleDescriptor.Version rabbitVersion;
    private static Pattern omitted;

    private record Side(BusyVhost vhost, Map<String, String> variables) {
        static Side on(AmqpServer server) throws Exception {
            BusyVhost vhost = new BusyVhost(server.endpoints(), NAME);
            ManagementApiClient api = vhost.api;
            // RabbitMQ's answers lack most of their fields until its statistics have come in.
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> api.json("queues/" + NAME + "/classic")
                                            .at("/message_stats/deliver")
                                            .asInt()
                                    == 1
                            && api.json("queues/" + NAME + "/quorum")
                                            .path("messages")
                                            .asInt()
                                    == 3
                            && api.json("vhosts/" + NAME + "/channels")
                                            .at("/0/message_stats/deliver")
                                            .asInt()
                                    == 1
                            && api.json("vhosts/" + NAME + "/connections")
                                            .at("/0/recv_oct")
                                            .asInt()
                                    > 0
                            && api.json("nodes").get(0).has("fd_total"));
            JsonNode overview = api.json("overview");
            String amqpPort = overview.path("listeners")
                    .valueStream()
                    .filter(listener -> listener.path("protocol").asText().equals("amqp"))
                    .findFirst()
                    .orElseThrow()
                    .path("port")
                    .asText();
            return new Side(
                    vhost,
                    Map.of(
                            "$V",
                            NAME,
                            "$NODE",
                            overview.path("node").asText(),
                            "$CONNECTION",
                            vhost.connectionInPath(),
                            "$PORT",
                            amqpPort));
        }

        HttpResponse<String> call(String method, String path, String body) throws Exception {
            return vhost.api.call(method, expand(path), expand(body));
        }

        private String expand(String text) {
            return variables.entrySet().stream()
                    .reduce(text, (soFar, each) -> soFar.replace(each.getKey(), each.getValue()), (one, other) -> one);
        }
    }

    @BeforeAll
    static void prepare() throws Exception {
        rabbit = Side.on(AmqpServer.RABBITMQ);
        quayside = Side.on(AmqpServer.QUAYSIDE);
        rabbitVersion = ModuleDescriptor.Version.parse(
                rabbit.vhost().api.json("overview").path("rabbitmq_version").asText());
        omitted = Pattern.compile(lines("omitted-fields.txt")
                .map(line -> line.replaceFirst(" +", ".* .*\\\\.(?:") + ")(_details)?")
                .collect(Collectors.joining("|")));
    }

    @AfterAll
    static void cleanUp() throws IOException {
        for (Side side : Stream.of(rabbit, quayside).filter(Objects::nonNull).toList()) {
            side.vhost().close();
        }
    }

    private static Stream<String> lines(String resource) throws IOException {
        try (InputStream in = ManagementComparisonTest.class.getResourceAsStream("/management/" + resource)) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"));
        }
    }

    static Stream<String> calls() throws IOException {
        return lines("calls.txt");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("calls")
    void bothAnswerAlike(String line) throws Exception {
        Matcher call = CALL.matcher(line);
        assertThat(call.matches()).isTrue();
        int status = Integer.parseInt(call.group(2));

        HttpResponse<String> ours = quayside.call(call.group(3), call.group(4), call.group(5));

        assertThat(ours.statusCode())
                .as("Quayside on %s: %s", line, ours.body())
                .isEqualTo(status);
        if (call.group(1) == null || rabbitVersion.compareTo(ModuleDescriptor.Version.parse(call.group(1))) >= 0) {
            HttpResponse<String> theirs = rabbit.call(call.group(3), call.group(4), call.group(5));
            assertThat(theirs.statusCode())
                    .as("RabbitMQ on %s: %s", line, theirs.body())
                    .isEqualTo(status);
            assertThat(
                            theirs.body().isEmpty()
                                    ? List.<String>of()
                                    : shapeOf(theirs).differencesIn(shapeOf(ours)))
                    .as(line)
                    .filteredOn(field ->
                            !omitted.matcher(call.group(4) + " " + field).matches())
                    .isEmpty();
        }
    }

    private static JsonShape shapeOf(HttpResponse<String> answer) throws IOException {
        JsonNode json = ManagementApiClient.parse(answer.body());
        removeWhatOtherTestsMade(json);
        return JsonShape.of(json);
    }

    private static void removeWhatOtherTestsMade(JsonNode json) {
        if (json instanceof ArrayNode list) {
            list.removeIf(item -> item.findValuesAsText("vhost").stream().anyMatch(vhost -> !vhost.equals(NAME))
                    || (item.has("tracing") && !item.path("name").asText().equals(NAME)));
        }
        json.forEach(ManagementComparisonTest::removeWhatOtherTestsMade);
    }
}
