package io.quayside.bench.brokers;

import io.quayside.examples.Endpoints;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node of the installed RabbitMQ, or of the one whose start script is in RABBITMQ_SERVER. */
public final class LocalRabbitMq extends BrokerProcess {
    public static final String PLUGINS =
            "[rabbitmq_management,rabbitmq_consistent_hash_exchange,rabbitmq_shovel_management].";

    private final int[] ports = LoopbackPorts.freePorts(4);
    private final Map<String, String> environment;
    private final boolean hasPortMapper;

    /** Prefers Debian's real script. The wrapper on the PATH would switch to the system's own user and directories. */
    public static Optional<Path> script() {
        Stream<Path> installed = Stream.concat(
                        Stream.of("/usr/lib/rabbitmq/bin"),
                        Pattern.compile(File.pathSeparator).splitAsStream(System.getenv("PATH")))
                .map(directory -> Path.of(directory, "rabbitmq-server"));
        return Optional.ofNullable(System.getenv("RABBITMQ_SERVER"))
                .map(Path::of)
                .or(() -> installed.filter(Files::isExecutable).findFirst());
    }

    public LocalRabbitMq(String erlangArguments) throws IOException {
        this("peer", erlangArguments, PLUGINS, "", null);
    }

    /** @param settings lines of rabbitmq.conf */
    public static LocalRabbitMq withPlugin(String plugin, String settings) throws IOException {
        return new LocalRabbitMq("peer", "", "[rabbitmq_management," + plugin + "].", settings, null);
    }

    static List<LocalRabbitMq> cluster(List<String> names) throws IOException {
        return cluster(names, "");
    }

    /** Starts a cluster. The first node runs the port mapper, and the others join it. */
    public static List<LocalRabbitMq> cluster(List<String> names, String erlangArguments) throws IOException {
        String arguments = erlangArguments + " -setcookie " + UUID.randomUUID();
        LocalRabbitMq first = new LocalRabbitMq(names.get(0), arguments, PLUGINS, "", null);
        List<LocalRabbitMq> nodes = new ArrayList<>(List.of(first));
        for (String name : names.subList(1, names.size())) {
            nodes.add(new LocalRabbitMq(
                    name,
                    arguments,
                    PLUGINS,
                    "cluster_formation.peer_discovery_backend = classic_config\ncluster_formation.classic_config.nodes.1 = "
                            + names.get(0) + "@localhost\ncluster_formation.classic_config.nodes.2 = " + name
                            + "@localhost\n",
                    first));
        }
        return nodes;
    }

    private LocalRabbitMq(
            String name, String erlangArguments, String plugins, String moreSettings, @Nullable LocalRabbitMq first)
            throws IOException {
        this.hasPortMapper = first == null;
        Files.writeString(home.resolve("rabbitmq.conf"), """
                listeners.tcp.default = 127.0.0.1:%d
                management.tcp.ip = 127.0.0.1
                management.tcp.port = %d
                distribution.listener.interface = 127.0.0.1
                """.formatted(ports[0], ports[3]) + moreSettings);
        Files.writeString(home.resolve("plugins"), plugins);
        environment = Map.of(
                "HOME",
                home.toString(),
                "ERL_EPMD_ADDRESS",
                Endpoints.HOST,
                "ERL_EPMD_PORT",
                "" + (first == null ? ports[1] : first.ports[1]),
                "RABBITMQ_DIST_PORT",
                "" + ports[2],
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
                erlangArguments,
                "RABBITMQ_NODENAME",
                name + "@localhost",
                "RABBITMQ_CONFIG_FILE",
                home.resolve("rabbitmq.conf").toString(),
                "RABBITMQ_ENABLED_PLUGINS_FILE",
                home.resolve("plugins").toString(),
                "RABBITMQ_MNESIA_BASE",
                home.resolve("data").toString(),
                "RABBITMQ_LOG_BASE",
                home.resolve("log").toString());
        start();
    }

    /** Starts the node. After a kill, it keeps its data and its ports. */
    public void start() throws IOException {
        // Left to itself, Erlang would start a port mapper that outlives it.
        if (hasPortMapper) {
            launch(command("epmd"), ports[1]);
        }
        launch(
                command(script().orElseThrow(() -> new IOException("rabbitmq-server is not installed"))
                        .toString()),
                ports[0],
                ports[3]);
    }

    @Override
    public Endpoints endpoints() {
        return new Endpoints(ports[0], 0, ports[3]);
    }

    private ProcessBuilder command(String program) {
        ProcessBuilder builder = new ProcessBuilder(program);
        builder.environment().putAll(environment);
        return builder;
    }
}
