package io.quayside.interop;

import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.quayside.examples.Endpoints;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A node of the installed RabbitMQ, on loopback, which a test may kill and start again. It ends with the tests at the latest. */
final class LocalRabbitMq implements AutoCloseable {
    private final Path script;
    private final Path home = QuaysideJar.scratchDirectory("rabbitmq");
    private final int[] ports = Loopback.freePorts(4);
    private final Map<String, String> environment;
    private final Process portMapper;
    private Process node;

    /** Debian's script on the PATH switches to the system's own user and directories, so the one behind it is first. */
    static Optional<Path> script() {
        return Stream.concat(
                        Stream.of("/usr/lib/rabbitmq/bin"),
                        Pattern.compile(File.pathSeparator).splitAsStream(System.getenv("PATH")))
                .map(directory -> Path.of(directory, "rabbitmq-server"))
                .filter(Files::isExecutable)
                .findFirst();
    }

    LocalRabbitMq(String erlangArguments) throws IOException {
        Prerequisite.require(script().isPresent(), "This needs rabbitmq-server installed");
        script = script().orElseThrow();
        Files.writeString(home.resolve("rabbitmq.conf"), """
                listeners.tcp.default = 127.0.0.1:%d
                management.tcp.ip = 127.0.0.1
                management.tcp.port = %d
                distribution.listener.interface = 127.0.0.1
                """.formatted(ports[0], ports[3]));
        Files.writeString(home.resolve("plugins"), RealRabbitMq.PLUGINS);
        environment = Map.of(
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
        portMapper = spawn("epmd");
        await().ignoreExceptions().until(() -> accepts(ports[1]));
        start();
    }

    Endpoints endpoints() {
        return new Endpoints(ports[0], 0, ports[3]);
    }

    void start() throws IOException {
        node = spawn(script.toString());
        await("RabbitMQ, whose output is in " + home)
                .atMost(Duration.ofMinutes(2))
                .failFast(() -> !node.isAlive())
                .ignoreExceptions()
                .until(() -> accepts(ports[0]) && accepts(ports[3]));
    }

    /** With SIGKILL. */
    void kill() {
        kill(node);
        await().until(() -> catchThrowable(() -> accepts(ports[0])) != null);
    }

    @Override
    public void close() {
        kill(node);
        kill(portMapper);
    }

    private Process spawn(String program) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(program)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(home.resolve("output").toFile()));
        builder.environment().putAll(environment);
        Process process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> kill(process)));
        return process;
    }

    private static void kill(Process process) {
        if (process.isAlive()) {
            Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                    .toList()
                    .forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static boolean accepts(int port) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        }
    }
}
