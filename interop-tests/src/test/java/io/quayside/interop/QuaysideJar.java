package io.quayside.interop;

import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The built jar. Tests that need no server of their own share one, and keep apart by their queues' names. */
final class QuaysideJar {
    static final Path JAR = Path.of(System.getProperty("quayside.jar"));

    static final Path LOG = Path.of("target/quayside.log");

    private static Endpoints shared;

    private QuaysideJar() {}

    /** With {@code -Dclustered} it is a node of a cluster, and one that has to forward to another. */
    static synchronized Endpoints shared() {
        if (shared == null) {
            try {
                shared = Boolean.getBoolean("clustered") ? startCluster() : startAlone();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
        return shared;
    }

    private static Endpoints startAlone() throws IOException {
        Server server = start(Server.command(
                JAR,
                List.of("-Xmx256m"),
                "--data-dir=" + scratchDirectory("quayside"),
                "--allow-http-hosts=" + Endpoints.HOST));
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        return server.endpoints();
    }

    private static Endpoints startCluster() throws Exception {
        TestCluster cluster = new TestCluster("a", "b", "c");
        for (TestCluster.Node node : cluster.nodes()) {
            node.environment.put("QUAYSIDE_ALLOW_HTTP_HOSTS", Endpoints.HOST);
            Runtime.getRuntime().addShutdownHook(new Thread(node::kill));
        }
        cluster.start();
        return cluster.others(cluster.leaderOf("/")).get(0).endpoints;
    }

    /** For a server that lives for one test, and so would never repay the optimising compiler. */
    static ProcessBuilder command(List<String> javaOptions, String... options) {
        return Server.command(
                JAR,
                Stream.concat(Stream.of("-XX:TieredStopAtLevel=1"), javaOptions.stream())
                        .toList(),
                options);
    }

    static Server start(List<String> javaOptions, String... options) throws IOException {
        return start(command(javaOptions, options));
    }

    private static Server start(ProcessBuilder command) throws IOException {
        return Server.start(command.redirectError(ProcessBuilder.Redirect.appendTo(LOG.toFile())));
    }

    static Path scratchDirectory(String purpose) throws IOException {
        return Files.createTempDirectory(Path.of("target").toAbsolutePath(), purpose);
    }

    static String uniqueName() {
        return "t-" + UUID.randomUUID();
    }
}
