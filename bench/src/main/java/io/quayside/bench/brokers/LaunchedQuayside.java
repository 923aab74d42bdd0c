package io.quayside.bench.brokers;

import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** The built jar, run through its launcher with default settings. JAVA_OPTS is passed on, for a profiler. */
public final class LaunchedQuayside extends BrokerProcess {
    static final String JAR = "gateway/target/quayside.jar";

    private final String javaOptions;
    private final Map<String, String> environment;
    private Endpoints endpoints;
    private long pid;

    public LaunchedQuayside() throws IOException {
        this("");
    }

    public LaunchedQuayside(String javaOptions) throws IOException {
        this(javaOptions, Map.of());
    }

    LaunchedQuayside(String javaOptions, Map<String, String> environment) throws IOException {
        this.environment = environment;
        this.javaOptions = javaOptions;
        this.endpoints = serve();
    }

    /** Sends SIGTERM, and waits for the end. */
    public void stop() {
        ProcessHandle.of(pid).ifPresent(process -> {
            process.destroy();
            process.onExit().join();
        });
    }

    public Path dataDirectory() {
        return home.resolve("data");
    }

    /** Starts the server again after a kill or a stop, with its data. */
    public void start() throws IOException {
        endpoints = serve();
    }

    @Override
    public Endpoints endpoints() {
        return endpoints;
    }

    /** Leaves out the process that makes the class-data archive after a build, whose CPU time would vanish as it ended. */
    @Override
    Stream<ProcessHandle> measuredProcesses() {
        return ProcessHandle.of(pid).stream();
    }

    public long pid() {
        return pid;
    }

    private Endpoints serve() throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                        "dist/bin/quayside",
                        "serve",
                        "--data-dir=" + dataDirectory(),
                        "--allow-http-hosts=" + Endpoints.HOST,
                        "--amqp-port=0",
                        "--http-port=0",
                        "--admin-port=0")
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        command.environment().putAll(environment);
        command.environment().put("QUAYSIDE_JAR", JAR);
        command.environment().merge("JAVA_OPTS", javaOptions, (given, ours) -> given + " " + ours);
        Server server = Server.start(command);
        adopt(server.process());
        pid = server.process().pid();
        return server.endpoints();
    }
}
