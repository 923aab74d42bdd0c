package io.quayside.bridge.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ManagementClientTest {
    private final Queue<Integer> failures = new ConcurrentLinkedQueue<>();
    private HttpServer server;
    private ManagementClient client;

    @BeforeEach
    void start() throws Exception {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/api/", exchange -> {
            try (exchange) {
                Integer failure = failures.poll();
                if (failure == null) {
                    exchange.sendResponseHeaders(200, 0);
                    exchange.getResponseBody().write("[7]".getBytes(UTF_8));
                } else {
                    exchange.sendResponseHeaders(failure, -1);
                }
            }
        });
        server.start();
        client = ManagementClient.forCommand(
                new ManagementLogin(
                        "http://127.0.0.1:" + server.getAddress().getPort(), "guest", "guest", Optional.empty()),
                null);
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aReadThatFailsInsideTheServerIsRepeated() {
        failures.addAll(List.of(500, 502, 504));

        assertThat(client.get("definitions")).hasToString("[7]");
        assertThat(failures).isEmpty();
    }

    @Test
    void aRefusedReadIsNotRepeated() {
        failures.add(503);

        assertThatThrownBy(() -> client.get("health/checks/alarms")).hasMessageEndingWith("HTTP 503");
    }

    @Test
    void aChangeIsNotRepeatedAndItsErrorNamesTheCall() {
        failures.add(500);

        assertThatThrownBy(() -> client.post("definitions", Map.of()))
                .hasMessage("POST " + client.url() + "/api/definitions was answered with HTTP 500");
    }
}
