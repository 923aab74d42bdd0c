package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.quayside.bench.subject.Loopback;
import io.quayside.core.disk.Directories;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Nodes of the built jar on loopback, with a cable of its own from each to each. Their logs are beside their directories. */
final class TestCluster implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final String SECRET = "a secret for the tests only";

    final Path home = QuaysideJar.scratchDirectory("cluster");

    private final Map<String, Node> nodes = new ConcurrentSkipListMap<>();
    private final Map<List<String>, Cable> cables = new ConcurrentHashMap<>();

    final class Node {
        final String name;
        final int[] ports = Loopback.freePorts(4);
        final Endpoints endpoints = new Endpoints(ports[0], ports[1], ports[2]);
        final Management api = new Management(endpoints, "guest", "guest");
        final Map<String, String> environment = new HashMap<>(Map.of("QUAYSIDE_CLUSTER_SECRET", SECRET));

        /** Changes how the node is launched, such as onto a small disk. */
        UnaryOperator<ProcessBuilder> launcher = UnaryOperator.identity();

        private volatile Process process;

        Node(String name) throws IOException {
            this.name = name;
        }

        Path directory() {
            return home.resolve(name);
        }

        String address() {
            return Endpoints.HOST + ":" + ports[3];
        }

        String log() throws IOException {
            return Files.readString(home.resolve(name + ".log"));
        }

        ProcessBuilder command(String... options) {
            List<String> all = new ArrayList<>(List.of(options));
            all.addAll(List.of(
                    "--data-dir=" + directory(),
                    "--amqp-port=" + ports[0],
                    "--http-port=" + ports[1],
                    "--admin-port=" + ports[2]));

            ProcessBuilder command =
                    QuaysideJar.command(List.of("-Xmx256m", "-XX:+UseSerialGC"), all.toArray(String[]::new));
            command.environment().putAll(environment);
            return command.redirectError(
                    ProcessBuilder.Redirect.appendTo(home.resolve(name + ".log").toFile()));
        }

        Process launch() throws IOException {
            String peers = nodes.values().stream()
                    .map(other -> other.name + "="
                            + (other == this
                                    ? address()
                                    : Endpoints.HOST + ":" + cable(this, other).port()))
                    .collect(Collectors.joining(","));
            process = launcher.apply(command("--node=" + name, "--peers=" + peers))
                    .start();
            return process;
        }

        void awaitReady() throws IOException {
            assertThat(process.inputReader(UTF_8).readLine()).as(log()).startsWith("Quayside ready");
        }

        void start() throws IOException {
            launch();
            awaitReady();
        }

        Process process() {
            return process;
        }

        boolean isRunning() {
            return process != null && process.isAlive();
        }

        void kill() {
            if (process != null) {
                process.destroyForcibly().onExit().join();
            }
        }

        void stop() throws Exception {
            process.destroy();
            assertThat(process.waitFor()).as(log()).isZero();
        }

        void wipe() throws IOException {
            kill();
            Directories.deleteTree(directory());
        }

        void signal(String signal) throws Exception {
            assertThat(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                            .start()
                            .waitFor())
                    .isZero();
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** They are not started. */
    TestCluster(String... names) throws IOException {
        for (String name : names) {
            add(name);
        }
    }

    Node add(String name) throws IOException {
        Node added = new Node(name);
        for (Node other : nodes.values()) {
            cables.put(List.of(name, other.name), new Cable(other.ports[3]));
            cables.put(List.of(other.name, name), new Cable(added.ports[3]));
        }
        nodes.put(name, added);
        return added;
    }

    void start() throws Exception {
        for (Node node : nodes()) {
            node.launch();
        }
        for (Node node : nodes()) {
            node.awaitReady();
        }
        awaitSettled();
    }

    Node node(String name) {
        return nodes.get(name);
    }

    List<Node> nodes() {
        return List.copyOf(nodes.values());
    }

    List<Node> others(Node node) {
        return nodes().stream()
                .filter(other -> other != node && other.isRunning())
                .toList();
    }

    /** As the first node that runs sees it, once it sees one. */
    Node leaderOf(String vhost) {
        Node asked = nodes().stream().filter(Node::isRunning).findFirst().orElseThrow();
        return node(await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(
                        () -> group(asked, vhost).path("leader").asText(),
                        leader -> !leader.isEmpty() && node(leader).isRunning()));
    }

    static JsonNode group(Node asked, String vhost) throws Exception {
        return asked.api
                .json("cluster")
                .path("vhosts")
                .valueStream()
                .filter(each -> each.path("name").asText().equals(vhost))
                .findFirst()
                .orElseThrow();
    }

    /** Every node that runs sees every vhost where it should be. */
    void awaitSettled() {
        for (Node node : others(null)) {
            await().atMost(PATIENCE).pollDelay(Duration.ZERO).untilAsserted(() -> {
                JsonNode status = node.api.json("cluster");
                assertThat(status.path("settled").asBoolean())
                        .as("%s in %s", status, home)
                        .isTrue();
            });
        }
    }

    /** Whatever {@code from} sends to {@code to} is held, on the connections of both. */
    void silence(Node from, Node to) {
        cable(from, to).isCutOutwards = true;
        cable(to, from).isCutBackwards = true;
    }

    /** As by a firewall: {@code from} cannot call {@code to}, but answers its calls. */
    void wallOff(Node from, Node to) {
        cable(from, to).isCutOutwards = true;
    }

    void isolate(Node node) {
        for (Node other : others(node)) {
            silence(node, other);
            silence(other, node);
        }
    }

    void mend() {
        cables.values().forEach(Cable::mend);
    }

    private Cable cable(Node from, Node to) {
        return cables.get(List.of(from.name, to.name));
    }

    @Override
    public void close() throws IOException {
        nodes.values().forEach(Node::kill);
        for (Cable cable : cables.values()) {
            cable.close();
        }
    }
}
