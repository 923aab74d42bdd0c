package io.quayside.admin.api;

import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.core.Broker;
import io.quayside.core.access.Login;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.report.Damage;
import io.quayside.net.NodeNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Decides which vhosts a request may see and use, by its user's tags and permissions, and sends requests to them. */
public record VhostAccess(Broker broker) {
    /** The vhost in the path. The user must be an administrator, or be allowed to log in to that vhost. */
    public Vhost vhost(ApiRequest call) {
        Vhost vhost = existing(call.path("vhost"));
        if (!call.user().isAdministrator() && !mayLogIn(call.login(), vhost)) {
            throw ApiException.notAuthorised("User not authorised to access virtual host");
        }
        return vhost;
    }

    public Vhost existing(String name) {
        return broker.findVhost(name).orElseThrow(() -> ApiException.notFound("vhost " + name + " not found"));
    }

    /** The vhost in the path if the path has one, and otherwise every vhost that {@link #vhost} would allow. */
    public List<Vhost> vhosts(ApiRequest call) {
        return call.path().containsKey("vhost")
                ? List.of(vhost(call))
                : broker.vhosts().stream()
                        .filter(vhost -> call.user().isAdministrator() || mayLogIn(call.login(), vhost))
                        .toList();
    }

    /** The vhosts whose totals and connections the user may see. */
    public List<Vhost> monitorable(Login login) {
        return broker.vhosts().stream()
                .filter(vhost -> login.user().isMonitor() || mayLogIn(login, vhost))
                .toList();
    }

    /** The vhost in the path if the path has one, and otherwise every vhost. Checks no user's access. */
    public List<Vhost> namedOrAll(ApiRequest call) {
        return call.path().containsKey("vhost") ? List.of(existing(call.path("vhost"))) : broker.vhosts();
    }

    /** The queues and vhosts that are out of service, within the vhosts whose totals the user may see. */
    public List<Damage> damage(Login login) {
        return visibleTo(login, broker.damage().stream());
    }

    /** As {@link #damage}, but with the damaged copies of every node of a cluster. */
    public List<Damage> damageOnAllNodes(Login login) {
        return broker.cluster()
                .map(cluster -> visibleTo(login, cluster.status().damage()))
                .orElseGet(() -> damage(login));
    }

    private List<Damage> visibleTo(Login login, Stream<Damage> all) {
        return all.filter(damage -> login.user().isMonitor() || mayLogIn(login, existing(damage.vhost())))
                .toList();
    }

    /** A user who is no monitor sees only their own limits, and those of the vhosts that they may log in to. */
    public boolean maySeeLimits(Login login, TenantLimit.Scope scope, String tenant) {
        return login.user().isMonitor()
                || (scope == TenantLimit.Scope.USER
                        ? login.name().equals(tenant)
                        : broker.findVhost(tenant)
                                .filter(vhost -> mayLogIn(login, vhost))
                                .isPresent());
    }

    /** Opens a session as the request's user. Permissions apply in it as over any protocol, to an administrator too. */
    public BlockingSession openSession(ApiRequest call) {
        Vhost vhost = vhost(call);
        return new BlockingSession(vhost, call.login().principal(vhost.name()), call.actor());
    }

    public <R> R ask(ApiRequest call, Request<R> request) throws IOException {
        try (BlockingSession session = openSession(call)) {
            return session.ask(request);
        }
    }

    public <T> List<T> askEach(List<Vhost> vhosts, Request<List<T>> request) throws IOException {
        List<T> all = new ArrayList<>();
        for (Vhost vhost : vhosts) {
            all.addAll(vhost.administer(request));
        }
        return all;
    }

    public String nodeOf(String vhost) {
        return NodeNames.serving(broker, vhost);
    }

    private static boolean mayLogIn(Login login, Vhost vhost) {
        return login.principal(vhost.name()).refusalReason().isEmpty();
    }
}
