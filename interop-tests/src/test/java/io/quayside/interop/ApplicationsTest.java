package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.examples.Endpoints;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Programs in other languages, from {@code src/test/apps}, that are told nothing but a URL. */
@ParameterizedClass(name = "on {0}")
@EnumSource(AmqpServer.class)
class ApplicationsTest {
    private static final File APPS = new File("src/test/apps");

    @Parameter
    AmqpServer server;

    @TempDir
    Path scratch;

    @Test
    void pika() throws Exception {
        assertThat(run(pythonWith("pika"), "pika_app.py"))
                .containsExactly("confirmed", "NackError", "UnroutableError", "order intact", "refused 406");
    }

    @Test
    void celery() throws Exception {
        assertThat(run(pythonWith("celery"), "celery_app.py"))
                .containsExactly("sum 5", "waited True", "retries 2", "{\"worker@here\": {\"ok\": \"pong\"}}");
    }

    @Test
    void amqplib() throws Exception {
        Prerequisite.require(
                succeeds("node", "-e", "require('amqplib')"), "amqplib needs Node.js, and 'npm install' in " + APPS);

        assertThat(run("node", "amqplib_app.js"))
                .containsExactly("retried 2 times", "reply 42", "returned NO_ROUTE", "refused 404");
    }

    /** Debian's packages are for the system's Python, which may not be the first on the PATH. */
    private String pythonWith(String module) {
        Optional<String> python = Stream.of("/usr/bin/python3", "python3")
                .filter(name -> succeeds(name, "-c", "import " + module))
                .findFirst();
        Prerequisite.require(python.isPresent(), "No python3 here has " + module);
        return python.orElseThrow();
    }

    private boolean succeeds(String... command) {
        try {
            return exitCode(command) == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }

    private List<String> run(String interpreter, String program) throws IOException {
        int exitCode = exitCode(interpreter, program, "amqp://guest:guest@" + Endpoints.HOST + ":" + server.port());
        assertThat(exitCode).as(Files.readString(scratch.resolve("errors"))).isZero();
        return Files.readAllLines(scratch.resolve("output"));
    }

    private int exitCode(String... command) throws IOException {
        Process process = new ProcessBuilder(command)
                .directory(APPS)
                .redirectOutput(scratch.resolve("output").toFile())
                .redirectError(scratch.resolve("errors").toFile())
                .start();
        try {
            return process.onExit().orTimeout(3, TimeUnit.MINUTES).join().exitValue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
