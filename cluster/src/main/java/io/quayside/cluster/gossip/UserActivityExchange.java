package io.quayside.cluster.gossip;

import io.quayside.cluster.link.Dialer;
import io.quayside.cluster.link.RpcServer;
import io.quayside.core.VhostHost;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.rpc.RpcRequest;
import io.quayside.core.tenant.UserActivity;
import java.io.IOException;
import java.util.Map;

/**
 * Tells each node what the users who have limits do on the others, so that a user's limits count over the whole cluster.
 * This is no part of a {@link NodeReport}, because every change of a report starts a round of the control loop.
 */
public final class UserActivityExchange {
    private final VhostHost host;
    private final Dialer dialer;

    /** Asks a node for its users' activity, by their names. */
    public record Read() implements RpcRequest<Map<String, UserActivity>>, RpcServer.NonBlocking {}

    public UserActivityExchange(VhostHost host, Dialer dialer) {
        this.host = host;
        this.dialer = dialer;
        host.rpcHandlers().register(Read.class, read -> host.tenants().report());
    }

    /** Makes no call while no user has a limit. */
    public void fetchFrom(String node) throws IOException {
        TenantLimits limits = host.authenticator().catalog().limits();
        boolean anyIsLimited = TenantLimit.Scope.USER.limits().stream().anyMatch(limits.values()::containsKey);
        host.tenants()
                .acceptReport(
                        node,
                        anyIsLimited
                                ? dialer.shared(node, Dialer.Purpose.GOSSIP).call(new Read(), Gossip.TIMEOUT)
                                : Map.of());
    }
}
