package io.quayside.admin.api.node;

import io.quayside.admin.api.ServerInfo;
import io.quayside.core.Broker;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.net.NodeNames;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** Asks any node by its name in the API, and waits only a short time for it. */
public record NodeCaller(Broker broker, ServerInfo server) {
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(2);

    private Stream<ClusterAdmin.Node> peers() {
        return broker.cluster().stream().flatMap(cluster -> cluster.status().peers());
    }

    /** This node comes first. */
    public Stream<String> names() {
        return Stream.concat(Stream.of(server.node()), peers().map(peer -> NodeNames.of(peer.name())));
    }

    /** Empty if the node does not answer. */
    public <R> Optional<R> ask(String node, RpcRequest<R> request) {
        Optional<ClusterAdmin.Node> peer = peers().filter(
                        each -> each.reachable() && NodeNames.of(each.name()).equals(node))
                .findFirst();
        try {
            if (node.equals(server.node())) {
                return Optional.of(broker.rpcHandlers().handle(request));
            }
            return peer.isEmpty()
                    ? Optional.empty()
                    : Optional.of(broker.cluster().orElseThrow().call(peer.get().name(), request, CALL_TIMEOUT));
        } catch (IOException silent) {
            return Optional.empty();
        }
    }
}
