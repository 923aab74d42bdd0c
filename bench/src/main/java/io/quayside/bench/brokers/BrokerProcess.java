package io.quayside.bench.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A running broker, with a directory of its own that is deleted when the broker is closed. */
public abstract class BrokerProcess implements AutoCloseable {
    private static final Path SCRATCH = Path.of("target", "brokers").toAbsolutePath();

    final Path home = Files.createTempDirectory(Files.createDirectories(SCRATCH), "");
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final List<BrokerProcess> parts = new CopyOnWriteArrayList<>();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Thread onExit = new Thread(this::end);

    BrokerProcess() throws IOException {
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    public abstract Endpoints endpoints();

    public final Path home() {
        return home;
    }

    /** Calls the broker's management API as guest, and returns the body. */
    public final String call(String verb, String path, String json) throws IOException, InterruptedException {
        HttpResponse<String> answer = http.send(
                HttpRequest.newBuilder(URI.create(
                                "http://" + Endpoints.HOST + ":" + endpoints().adminPort() + "/api/" + path))
                        .header("Content-Type", "application/json")
                        .header(
                                "Authorization",
                                "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)))
                        .method(verb, HttpRequest.BodyPublishers.ofString(json))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        if (answer.statusCode() / 100 != 2) {
            throw new IOException(answer.body());
        }
        return answer.body();
    }

    /** User and system time. */
    public final double cpuSeconds() {
        return measuredProcesses().mapToDouble(BrokerProcess::cpuSecondsOf).sum();
    }

    /** 0 once the process has ended. */
    public static double cpuSecondsOf(ProcessHandle process) {
        return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9;
    }

    public final double residentMegabytes() {
        return measuredProcesses().mapToLong(BrokerProcess::residentKilobytes).sum() * 1024 / 1e6;
    }

    @Override
    public final void close() {
        parts.forEach(BrokerProcess::close);
        Runtime.getRuntime().removeShutdownHook(onExit);
        end();
    }

    /** Sends SIGKILL, and waits for the end. */
    public final void kill() {
        List<ProcessHandle> all = tree().toList();
        all.forEach(ProcessHandle::destroyForcibly);
        processes.forEach(process -> process.onExit().join());
        await().until(() -> all.stream().allMatch(process -> residentKilobytes(process) == 0));
    }

    /** Measures and closes {@code part} together with this broker. */
    final void include(BrokerProcess part) {
        parts.add(part);
        processes.addAll(part.processes);
    }

    final void adopt(Process process) {
        processes.add(process);
    }

    /** Starts a process, and returns once it listens on the ports. */
    final void launch(ProcessBuilder command, int... ports) throws IOException {
        Path output = home.resolve("output");
        Process process = command.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))
                .start();
        adopt(process);
        await(command.command().get(0))
                .atMost(Duration.ofMinutes(2))
                .ignoreException(ConnectException.class)
                .failFast(() -> {
                    if (!process.isAlive()) {
                        throw new AssertionError(Files.readString(output));
                    }
                })
                .until(() -> listens(ports));
    }

    private void end() {
        kill();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Stream<ProcessHandle> measuredProcesses() {
        return parts.isEmpty() ? tree() : parts.stream().flatMap(BrokerProcess::measuredProcesses);
    }

    private Stream<ProcessHandle> tree() {
        return processes.stream()
                .filter(Process::isAlive)
                .flatMap(process -> Stream.concat(process.descendants(), Stream.of(process.toHandle())));
    }

    private static boolean listens(int... ports) throws IOException {
        for (int port : ports) {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
        }
        return true;
    }

    private static long residentKilobytes(ProcessHandle process) {
        try (Stream<String> lines = Files.lines(Path.of("/proc", Long.toString(process.pid()), "status"))) {
            return lines.filter(line -> line.startsWith("VmRSS"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException | UncheckedIOException hasEnded) {
            return 0;
        }
    }
}
