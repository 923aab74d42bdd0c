package io.quayside.interop;

import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** The built jar. Tests that need no server of their own share one, and keep apart by their queues' names. */
final class QuaysideJar {
    static final Path JAR = Path.of(System.getProperty("quayside.jar"));

    static final Path LOG = Path.of("target/quayside.log");

    private static Server shared;

    private QuaysideJar() {}

    static synchronized Endpoints shared() {
        if (shared == null) {
            try {
                shared = start(
                        List.of("-Xmx256m"),
                        "--data-dir=" + scratchDirectory("quayside"),
                        "--allow-http-hosts=" + Endpoints.HOST);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
        }
        return shared.endpoints();
    }

    static Server start(List<String> javaOptions, String... options) throws IOException {
        return Server.start(Server.command(JAR, javaOptions, options)
                .redirectError(ProcessBuilder.Redirect.appendTo(LOG.toFile())));
    }

    static Path scratchDirectory(String purpose) throws IOException {
        return Files.createTempDirectory(Path.of("target").toAbsolutePath(), purpose);
    }

    static String uniqueName() {
        return "t-" + UUID.randomUUID();
    }
}
