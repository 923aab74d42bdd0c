package io.quayside.cluster;

import io.quayside.cluster.plan.Placement;
import io.quayside.cluster.raft.Content;
import io.quayside.cluster.raft.Replica;
import io.quayside.cluster.raft.Snapshots;
import io.quayside.cluster.vhost.VhostContent;
import io.quayside.core.Hosting;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Tells each of this node's groups what it holds: the register, or a vhost. */
record Tenants(Registry registry, Gossip gossip, Hosting hosting, String self)
        implements Function<UUID, Replica.Tenant> {
    @Override
    public Replica.Tenant apply(UUID group) {
        boolean isRegister = registry.get().own().group().equals(group);
        // One that the register no longer has is about to be deleted.
        String vhost = registry.get().vhostOf(group).orElse(group.toString());
        return new Replica.Tenant() {
            @Override
            public String name() {
                return isRegister ? "the register" : "vhost '" + vhost + "'";
            }

            @Override
            public Content content(Snapshots snapshots, Path workplace) {
                return isRegister
                        ? new RegisterContent(registry, snapshots)
                        : new VhostContent(vhost, workplace, snapshots, hosting, () -> anyOtherIsShortOfSpace(vhost));
            }

            @Override
            public int leastVoters() {
                return Optional.ofNullable(registry.get().placements().get(group))
                        .map(Placement::quorum)
                        .orElse(Integer.MAX_VALUE);
            }

            @Override
            public boolean hasSpace() {
                return gossip.of(self).filter(Report::isShortOfSpace).isEmpty();
            }

            @Override
            public void failed(Throwable cause) {
                hosting.options().onFailure().accept(cause);
            }
        };
    }

    private boolean anyOtherIsShortOfSpace(String vhost) {
        for (String node :
                registry.get().placementOf(vhost).map(Placement::nodes).orElse(List.of())) {
            if (!node.equals(self)
                    && gossip.of(node).filter(Report::isShortOfSpace).isPresent()) {
                return true;
            }
        }
        return false;
    }
}
