package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.examples.Endpoints;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** A real RabbitMQ, started on first use: in Docker if that runs, else from a local installation. */
final class RealRabbitMq {
    private static final String ABSENT = "RabbitMQ needs Docker, or rabbitmq-server installed; neither is here";

    private static OptionalInt port;

    private RealRabbitMq() {}

    /** Skips the calling test where RabbitMQ cannot be had, except in CI, where that is a failure. */
    static synchronized int port() {
        if (port == null) {
            port = start();
            if (port.isEmpty()) {
                System.err.println("SKIPPING the tests against RabbitMQ. " + ABSENT);
            }
        }
        assertThat(port.isPresent() || System.getenv("CI") == null).as(ABSENT).isTrue();
        Assumptions.assumeTrue(port.isPresent(), ABSENT);
        return port.getAsInt();
    }

    private static OptionalInt start() {
        Integer running = Integer.getInteger("rabbitmq.port");
        if (running != null) {
            return OptionalInt.of(running);
        }
        if (DockerClientFactory.instance().isDockerAvailable()) {
            RabbitMQContainer container = new RabbitMQContainer("rabbitmq:4.1-management-alpine");
            container.start();
            return OptionalInt.of(container.getAmqpPort());
        }
        // Debian's script on the PATH switches to the system's own user and directories, so the one behind it is first.
        return Stream.concat(
                        Stream.of("/usr/lib/rabbitmq/bin"),
                        Pattern.compile(File.pathSeparator).splitAsStream(System.getenv("PATH")))
                .map(directory -> Path.of(directory, "rabbitmq-server"))
                .filter(Files::isExecutable)
                .limit(1)
                .mapToInt(RealRabbitMq::startLocal)
                .findFirst();
    }

    private static int startLocal(Path script) {
        try {
            Path home = QuaysideJar.scratchDirectory("rabbitmq");
            int[] ports = freePorts();
            Files.writeString(home.resolve("rabbitmq.conf"), """
                    listeners.tcp.default = 127.0.0.1:%d
                    distribution.listener.interface = 127.0.0.1
                    """.formatted(ports[0]));
            Files.writeString(home.resolve("plugins"), "[].");
            Map<String, String> environment = Map.of(
                    "HOME", home.toString(),
                    "ERL_EPMD_ADDRESS", Endpoints.HOST,
                    "ERL_EPMD_PORT", "" + ports[1],
                    "RABBITMQ_DIST_PORT", "" + ports[2],
                    "RABBITMQ_NODENAME", "interop@localhost",
                    "RABBITMQ_CONFIG_FILE", home.resolve("rabbitmq.conf").toString(),
                    "RABBITMQ_ENABLED_PLUGINS_FILE", home.resolve("plugins").toString(),
                    "RABBITMQ_MNESIA_BASE", home.resolve("data").toString(),
                    "RABBITMQ_LOG_BASE", home.resolve("log").toString());
            // Left to itself, Erlang would start a port mapper that outlives the tests.
            spawn("epmd", environment, home);
            await().ignoreExceptions().until(() -> accepts(ports[1]));
            Process node = spawn(script.toString(), environment, home);
            await("RabbitMQ, whose output is in " + home)
                    .atMost(Duration.ofMinutes(2))
                    .failFast(() -> !node.isAlive())
                    .ignoreExceptions()
                    .until(() -> accepts(ports[0]));
            return ports[0];
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Process spawn(String program, Map<String, String> environment, Path home) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(program)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(home.resolve("output").toFile()));
        builder.environment().putAll(environment);
        Process process = builder.start();
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                        .toList()
                        .forEach(ProcessHandle::destroyForcibly)));
        return process;
    }

    private static boolean accepts(int port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        }
    }

    private static int[] freePorts() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket one = new ServerSocket(0, 1, loopback);
                ServerSocket two = new ServerSocket(0, 1, loopback);
                ServerSocket three = new ServerSocket(0, 1, loopback)) {
            return new int[] {one.getLocalPort(), two.getLocalPort(), three.getLocalPort()};
        }
    }
}
