package io.quayside.bench.subject;

import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three nodes of one broker, measured together. */
public final class Trio extends Subject {
    private static final List<String> NAMES = List.of("a", "b", "c");

    private final List<Subject> nodes = new ArrayList<>();

    private int clientsNode;

    private Trio() throws IOException {}

    /** @param clientsNode 0 for the leader, or 1 for a node that has to forward */
    public static Trio ofQuayside(int clientsNode) throws IOException {
        Trio trio = new Trio();
        trio.clientsNode = clientsNode;
        launchQuaysideNodes("").forEach(trio::add);
        return trio;
    }

    /** The nodes of one new cluster, each of which the caller must close. */
    public static List<LaunchedQuayside> launchQuaysideNodes(String javaOptions) throws IOException {
        int[] ports = Loopback.freePorts(NAMES.size());
        String peers = IntStream.range(0, ports.length)
                .mapToObj(i -> NAMES.get(i) + "=" + Endpoints.HOST + ":" + ports[i])
                .collect(Collectors.joining(","));
        String secret = UUID.randomUUID().toString();
        // Each waits for the others.
        List<CompletableFuture<LaunchedQuayside>> starting = NAMES.stream()
                .map(name -> CompletableFuture.supplyAsync(
                        () -> launch(
                                javaOptions,
                                Map.of(
                                        "QUAYSIDE_LOG_LEVEL",
                                        "error",
                                        "QUAYSIDE_NODE",
                                        name,
                                        "QUAYSIDE_PEERS",
                                        peers,
                                        "QUAYSIDE_CLUSTER_SECRET",
                                        secret)),
                        task -> new Thread(task).start()))
                .toList();
        return starting.stream().map(CompletableFuture::join).toList();
    }

    private static LaunchedQuayside launch(String javaOptions, Map<String, String> environment) {
        try {
            return new LaunchedQuayside(javaOptions, environment);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Its quorum queue is led by the first, where it is declared, and is on all three. */
    public static Trio ofRabbitMq(int clientsNode) throws IOException, InterruptedException {
        Trio trio = new Trio();
        LocalRabbitMq.cluster(NAMES).forEach(trio::add);
        String members = trio.call("GET", "nodes?columns=name", "");
        if (!NAMES.stream().allMatch(name -> members.contains(name + "@"))) {
            trio.close();
            throw new IOException("RabbitMQ's nodes have not formed one cluster: " + members);
        }
        trio.call("PUT", "queues/%2F/q", "{\"durable\":true,\"arguments\":{\"x-queue-type\":\"quorum\"}}");
        trio.clientsNode = clientsNode;
        return trio;
    }

    private void add(Subject node) {
        nodes.add(node);
        include(node);
    }

    @Override
    public Endpoints endpoints() {
        return nodes.get(clientsNode).endpoints();
    }
}
