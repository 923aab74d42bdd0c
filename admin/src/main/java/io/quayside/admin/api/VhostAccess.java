package io.quayside.admin.api;

import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.core.Broker;
import io.quayside.core.access.User;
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
        if (!call.user().isAdministrator() && !mayLogIn(call.user(), vhost)) {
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
                        .filter(vhost -> call.user().isAdministrator() || mayLogIn(call.user(), vhost))
                        .toList();
    }

    /** The vhosts whose totals and connections the user may see. */
    public List<Vhost> monitorable(User user) {
        return broker.vhosts().stream()
                .filter(vhost -> user.isMonitor() || mayLogIn(user, vhost))
                .toList();
    }

    /** The vhost in the path if the path has one, and otherwise every vhost. Checks no user's access. */
    public List<Vhost> namedOrAll(ApiRequest call) {
        return call.path().containsKey("vhost") ? List.of(existing(call.path("vhost"))) : broker.vhosts();
    }

    /** The queues and vhosts that are out of service, within the vhosts whose totals the user may see. */
    public List<Damage> damage(User user) {
        return visibleTo(user, broker.damage().stream());
    }

    /** As {@link #damage}, but with the damaged copies of every node of a cluster. */
    public List<Damage> damageOnAllNodes(User user) {
        return broker.cluster()
                .map(cluster -> visibleTo(user, cluster.status().damage()))
                .orElseGet(() -> damage(user));
    }

    private List<Damage> visibleTo(User user, Stream<Damage> all) {
        return all.filter(damage -> user.isMonitor() || mayLogIn(user, existing(damage.vhost())))
                .toList();
    }

    /** Opens a session as the request's user. Permissions apply in it as over any protocol, to an administrator too. */
    public BlockingSession openSession(ApiRequest call) {
        Vhost vhost = vhost(call);
        return new BlockingSession(
                vhost, broker.authenticator().principal(call.user().name(), vhost.name()), call.actor());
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

    private boolean mayLogIn(User user, Vhost vhost) {
        return broker.authenticator()
                .principal(user.name(), vhost.name())
                .refusalReason()
                .isEmpty();
    }
}
