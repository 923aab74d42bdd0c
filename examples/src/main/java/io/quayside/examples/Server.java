package io.quayside.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The built server, as a process of its own on loopback ports, free ones unless others are given. */
public final class Server implements AutoCloseable {
    private static final Pattern READY =
            Pattern.compile("Quayside ready amqp=\\S+:(\\d+) http=\\S+:(\\d+) admin=\\S+:(\\d+).*");

    private final Process process;
    private final Endpoints endpoints;

    private Server(Process process, Endpoints endpoints) {
        this.process = process;
        this.endpoints = endpoints;
    }

    /** The command that runs {@code serve} on the JDK that runs this. */
    public static ProcessBuilder command(Path jar, List<String> javaOptions, String... options) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(javaOptions);
        command.addAll(List.of("-jar", jar.toString(), "serve"));
        command.addAll(List.of(options));
        Stream.of("--amqp-port=", "--http-port=", "--admin-port=")
                .filter(port -> Stream.of(options).noneMatch(option -> option.startsWith(port)))
                .forEach(port -> command.add(port + 0));
        return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    /** Returns once the server says that it is ready. */
    public static Server start(ProcessBuilder command) throws IOException {
        Process process = command.start();
        BufferedReader output = process.inputReader(UTF_8);
        String line = output.readLine();
        Matcher ready = READY.matcher(String.valueOf(line));
        if (!ready.matches()) {
            process.destroyForcibly();
            throw new IOException("the server did not start; its output was: " + line);
        }
        return new Server(
                process,
                new Endpoints(
                        Integer.parseInt(ready.group(1)),
                        Integer.parseInt(ready.group(2)),
                        Integer.parseInt(ready.group(3))));
    }

    public Endpoints endpoints() {
        return endpoints;
    }

    public Process process() {
        return process;
    }

    /** Sends SIGKILL. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Sends SIGTERM, and waits for the end. */
    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
