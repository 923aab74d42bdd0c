package io.quayside.interop;

import static org.awaitility.Awaitility.await;

import io.quayside.examples.Endpoints;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** A real RabbitMQ, started on first use: in Docker if that runs, else from a local installation. */
final class RealRabbitMq {
    private static final String ABSENT = "RabbitMQ needs Docker, or rabbitmq-server installed; neither is here";

    private static final String PLUGINS = "[rabbitmq_management,rabbitmq_consistent_hash_exchange].";

    /** By default it looks for overdue consumers once a minute, and counts for its API every five seconds. */
    private static final String PROMPT_TIMEOUTS =
            "-rabbit channel_tick_interval 200 -rabbit collect_statistics_interval 500";

    private static Optional<Endpoints> endpoints;

    private RealRabbitMq() {}

    /** Skips the calling test where RabbitMQ cannot be had, except in CI, where that is a failure. */
    static synchronized Endpoints endpoints() {
        if (endpoints == null) {
            Integer running = Integer.getInteger("rabbitmq.port");
            endpoints = running == null
                    ? start(PROMPT_TIMEOUTS)
                    : Optional.of(new Endpoints(running, 0, Integer.getInteger("rabbitmq.adminPort", 15672)));
        }
        return required(endpoints);
    }

    /** A second one, with these arguments for Erlang. It too runs until the tests end. */
    static Endpoints another(String erlangArguments) {
        return required(start(erlangArguments));
    }

    private static Endpoints required(Optional<Endpoints> started) {
        Prerequisite.require(started.isPresent(), ABSENT);
        return started.orElseThrow();
    }

    private static Optional<Endpoints> start(String erlangArguments) {
        if (DockerClientFactory.instance().isDockerAvailable()) {
            RabbitMQContainer container = new RabbitMQContainer("rabbitmq:4.1-management-alpine")
                    .withEnv("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", erlangArguments)
                    .withCopyToContainer(Transferable.of(PLUGINS), "/etc/rabbitmq/enabled_plugins");
            container.start();
            return Optional.of(new Endpoints(container.getAmqpPort(), 0, container.getHttpPort()));
        }
        // Debian's script on the PATH switches to the system's own user and directories, so the one behind it is first.
        return Stream.concat(
                        Stream.of("/usr/lib/rabbitmq/bin"),
                        Pattern.compile(File.pathSeparator).splitAsStream(System.getenv("PATH")))
                .map(directory -> Path.of(directory, "rabbitmq-server"))
                .filter(Files::isExecutable)
                .limit(1)
                .map(script -> startLocal(script, erlangArguments))
                .findFirst();
    }

    private static Endpoints startLocal(Path script, String erlangArguments) {
        try {
            Path home = QuaysideJar.scratchDirectory("rabbitmq");
            int[] ports = Loopback.freePorts(4);
            Files.writeString(home.resolve("rabbitmq.conf"), """
                    listeners.tcp.default = 127.0.0.1:%d
                    management.tcp.ip = 127.0.0.1
                    management.tcp.port = %d
                    distribution.listener.interface = 127.0.0.1
                    """.formatted(ports[0], ports[3]));
            Files.writeString(home.resolve("plugins"), PLUGINS);
            Map<String, String> environment = Map.of(
                    "HOME",
                    home.toString(),
                    "ERL_EPMD_ADDRESS",
                    Endpoints.HOST,
                    "ERL_EPMD_PORT",
                    "" + ports[1],
                    "RABBITMQ_DIST_PORT",
                    "" + ports[2],
                    "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
                    erlangArguments,
                    "RABBITMQ_NODENAME",
                    "interop@localhost",
                    "RABBITMQ_CONFIG_FILE",
                    home.resolve("rabbitmq.conf").toString(),
                    "RABBITMQ_ENABLED_PLUGINS_FILE",
                    home.resolve("plugins").toString(),
                    "RABBITMQ_MNESIA_BASE",
                    home.resolve("data").toString(),
                    "RABBITMQ_LOG_BASE",
                    home.resolve("log").toString());
            // Left to itself, Erlang would start a port mapper that outlives the tests.
            spawn("epmd", environment, home);
            await().ignoreExceptions().until(() -> accepts(ports[1]));
            Process node = spawn(script.toString(), environment, home);
            await("RabbitMQ, whose output is in " + home)
                    .atMost(Duration.ofMinutes(2))
                    .failFast(() -> !node.isAlive())
                    .ignoreExceptions()
                    .until(() -> accepts(ports[0]) && accepts(ports[3]));
            return new Endpoints(ports[0], 0, ports[3]);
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
}
