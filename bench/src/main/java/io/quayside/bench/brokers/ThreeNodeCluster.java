package io.quayside.bench.brokers;

import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three nodes of one broker, measured together. */
public final class ThreeNodeCluster extends BrokerProcess {
    static final List<String> NAMES = List.of("a", "b", "c");

    private final List<BrokerProcess> nodes = new ArrayList<>();

    private int clientsNode;

    private ThreeNodeCluster() throws IOException {}

    /** @param clientsNode 0 for the leader, or 1 for a node that has to forward */
    public static ThreeNodeCluster ofQuayside(int clientsNode) throws IOException {
        ThreeNodeCluster cluster = new ThreeNodeCluster();
        cluster.clientsNode = clientsNode;
        launchQuaysideNodes("").forEach(cluster::add);
        return cluster;
    }

    /** Starts the nodes of a new cluster. The caller must close each. */
    public static List<LaunchedQuayside> launchQuaysideNodes(String javaOptions) throws IOException {
        int[] ports = LoopbackPorts.freePorts(NAMES.size());
        return launchQuaysideNodes(javaOptions, ports, ports);
    }

    /** @param dialedPorts where the other nodes reach each node, which listens at its place in {@code ports} */
    static List<LaunchedQuayside> launchQuaysideNodes(String javaOptions, int[] ports, int[] dialedPorts) {
        Function<String, String> peersOf = node -> IntStream.range(0, ports.length)
                .mapToObj(i -> NAMES.get(i) + "=" + Endpoints.HOST + ":"
                        + (NAMES.get(i).equals(node) ? ports : dialedPorts)[i])
                .collect(Collectors.joining(","));
        String secret = UUID.randomUUID().toString();
        // Started in parallel, since each node waits for the others.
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
                                        peersOf.apply(name),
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

    /**
     * Starts RabbitMQ with a quorum queue on all three nodes. The first node leads it, as the queue is declared there.
     */
    public static ThreeNodeCluster ofRabbitMq(int clientsNode) throws IOException, InterruptedException {
        ThreeNodeCluster cluster = new ThreeNodeCluster();
        LocalRabbitMq.cluster(NAMES).forEach(cluster::add);
        String members = cluster.call("GET", "nodes?columns=name", "");
        if (!NAMES.stream().allMatch(name -> members.contains(name + "@"))) {
            cluster.close();
            throw new IOException("RabbitMQ's nodes have not formed one cluster: " + members);
        }
        cluster.call("PUT", "queues/%2F/q", "{\"durable\":true,\"arguments\":{\"x-queue-type\":\"quorum\"}}");
        cluster.clientsNode = clientsNode;
        return cluster;
    }

    private void add(BrokerProcess node) {
        nodes.add(node);
        include(node);
    }

    @Override
    public Endpoints endpoints() {
        return nodes.get(clientsNode).endpoints();
    }
}
