package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.examples.Endpoints;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the jar's commands against one server. */
record Cli(Endpoints at) {
    record Result(int code, String output, String errors) {}

    ProcessBuilder command(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                QuaysideJar.JAR.toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("QUAYSIDE_URL", "http://" + Endpoints.HOST + ":" + at.adminPort());
        return builder;
    }

    /** @param line split at its spaces */
    Result run(String input, String line) throws Exception {
        Process process = command(line.split(" ", -1)).start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), output, errors);
    }

    /** Returns the output of a command that must succeed. */
    String must(String line) throws Exception {
        Result result = run("", line);
        assertThat(result.code()).as(result.errors()).isZero();
        return result.output();
    }
}
