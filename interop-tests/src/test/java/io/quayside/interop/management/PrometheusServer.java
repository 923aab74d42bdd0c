package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.Prerequisite;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** A real Prometheus on loopback. */
final class PrometheusServer implements AutoCloseable {
    private final String address;
    private final Process process;

    PrometheusServer(Path home, String settings) throws IOException {
        address = Endpoints.HOST + ":" + LoopbackPorts.freePorts(1)[0];
        process = new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + Files.writeString(home.resolve("prometheus.yml"), settings),
                        "--storage.tsdb.path=" + home.resolve("data"),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("log").toFile())
                .start();
    }

    static void requireInstalled() {
        Prerequisite.require(
                Pattern.compile(File.pathSeparator)
                        .splitAsStream(System.getenv("PATH"))
                        .anyMatch(directory -> Files.isExecutable(Path.of(directory, "promtool"))),
                "Prometheus and promtool are not on the PATH");
    }

    /** The series that the expression has now. */
    JsonNode query(String expression) throws IOException {
        return get("query?query=" + URLEncoder.encode(expression, UTF_8)).path("result");
    }

    JsonNode get(String path) throws IOException {
        try (InputStream answer =
                URI.create("http://" + address + "/api/v1/" + path).toURL().openStream()) {
            return ManagementApiClient.parse(new String(answer.readAllBytes(), UTF_8))
                    .path("data");
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
