package io.quayside.bench.brokers;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Three nodes of Quayside that reach each other through relays, so that the round trip between them can be set. */
public final class DistantNodes implements AutoCloseable {
    private final List<DelayingRelay> relays = new ArrayList<>();
    private final List<LaunchedQuayside> nodes;

    public DistantNodes() throws IOException {
        int[] ports = LoopbackPorts.freePorts(ThreeNodeCluster.NAMES.size());
        for (int port : ports) {
            relays.add(new DelayingRelay(port));
        }
        nodes = ThreeNodeCluster.launchQuaysideNodes(
                "", ports, relays.stream().mapToInt(DelayingRelay::port).toArray());
    }

    /** The planned leader of the vhost. */
    public LaunchedQuayside leader() {
        return nodes.get(0);
    }

    public void setRoundTrip(Duration roundTrip) {
        relays.forEach(relay -> relay.setRoundTrip(roundTrip));
    }

    public double cpuSeconds() {
        return nodes.stream().mapToDouble(LaunchedQuayside::cpuSeconds).sum();
    }

    @Override
    public void close() throws IOException {
        nodes.forEach(LaunchedQuayside::close);
        for (DelayingRelay relay : relays) {
            relay.close();
        }
    }
}
