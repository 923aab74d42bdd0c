package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs the programs in {@code src/test/apps}. */
record Apps(Path scratch) {
    private static final File DIRECTORY = new File("src/test/apps");

    /** Returns the lines that it printed. Debian's packages are for the system's Python, which may not be the first on the PATH. */
    List<String> python(String modules, String... programAndArguments) throws IOException {
        Optional<String> python = Stream.of("/usr/bin/python3", "python3")
                .filter(name -> succeeds(name, "-c", "import " + modules))
                .findFirst();
        Prerequisite.require(python.isPresent(), "No python3 here has " + modules);
        return run(python.orElseThrow(), programAndArguments);
    }

    List<String> node(String module, String... programAndArguments) throws IOException {
        Prerequisite.require(
                succeeds("node", "-e", "require('" + module + "')"),
                module + " needs Node.js, and 'npm install' in " + DIRECTORY);
        return run("node", programAndArguments);
    }

    private boolean succeeds(String... command) {
        try {
            return exitCode(List.of(command)) == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }

    private List<String> run(String interpreter, String... arguments) throws IOException {
        int exitCode = exitCode(
                Stream.concat(Stream.of(interpreter), Stream.of(arguments)).toList());
        assertThat(exitCode).as(Files.readString(scratch.resolve("errors"))).isZero();
        return Files.readAllLines(scratch.resolve("output"));
    }

    private int exitCode(List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(DIRECTORY)
                .redirectOutput(scratch.resolve("output").toFile())
                .redirectError(scratch.resolve("errors").toFile());
        // No client may find the developer's own AWS account, or go looking for one.
        builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        Process process = builder.start();
        try {
            process.onExit().completeOnTimeout(process, 2, TimeUnit.MINUTES).join();
            assertThat(process.isAlive())
                    .as(
                            "%s is stuck, after printing:%n%s%s",
                            command,
                            Files.readString(scratch.resolve("output")),
                            Files.readString(scratch.resolve("errors")))
                    .isFalse();
            return process.exitValue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
