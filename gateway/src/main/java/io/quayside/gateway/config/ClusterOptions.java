package io.quayside.gateway.config;

import io.quayside.cluster.ClusterSettings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that make it a node of a cluster. */
final class ClusterOptions {
    @Option(names = "--node", paramLabel = "NAME", description = "This node's name in a cluster. Default: no cluster")
    private @Nullable String node;

    @Option(
            names = "--peers",
            paramLabel = "NAME=HOST:PORT",
            split = OptionConverters.COMMA,
            splitSynopsisLabel = ",",
            description = "Where the nodes listen for each other, this one too.")
    private List<String> peers = new ArrayList<>();

    @Option(
            names = "--cluster-secret",
            paramLabel = "TEXT",
            description = "The same on every node. Best given as " + ClusterSettings.SECRET_VARIABLE + ".")
    private String secret = "";

    /** @throws IllegalArgumentException if the options cannot be obeyed */
    @Nullable
    ClusterSettings settings(boolean storesNothing) {
        if ((node == null) != peers.isEmpty()) {
            throw new IllegalArgumentException("--node and --peers go together");
        } else if (node != null && storesNothing) {
            throw new IllegalArgumentException(
                    "a node of a cluster needs a disk, so --node cannot go with --in-memory");
        }
        return node == null ? null : ClusterSettings.of(node.strip(), peers, secret);
    }
}
