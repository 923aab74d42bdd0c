package io.quayside.admin.api.server;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import io.quayside.core.ClusterAdmin;
import io.quayside.core.report.Damage;
import io.quayside.mapping.json.JsonFields;
import java.util.List;

/** The nodes of a cluster, and where its vhosts are. */
public record ClusterApi(Broker broker) {
    public void addTo(ApiRoutes routes) {
        routes.add(
                "GET /api/cluster",
                ApiRole.MONITORING,
                call -> ApiResponse.json(json(cluster().status())));
        routes.add("PUT /api/cluster/nodes/:node", ApiRole.ADMINISTRATOR, call -> {
            cluster().add(call.path("node"), JsonFields.ofRequest(call.body()).text("address"));
            return ApiResponse.NO_CONTENT;
        });
        routes.add("DELETE /api/cluster/nodes/:node", ApiRole.ADMINISTRATOR, call -> {
            cluster().remove(call.path("node"));
            return ApiResponse.NO_CONTENT;
        });
        routes.add("PUT /api/cluster/leaders/:vhost", ApiRole.ADMINISTRATOR, call -> {
            cluster()
                    .transfer(
                            call.path("vhost"),
                            JsonFields.ofRequest(call.body()).text("node"));
            return ApiResponse.NO_CONTENT;
        });
        routes.add("DELETE /api/cluster/leaders/:vhost", ApiRole.ADMINISTRATOR, call -> {
            cluster().unpin(call.path("vhost"));
            return ApiResponse.NO_CONTENT;
        });
        routes.add("POST /api/cluster/repairs/:vhost", ApiRole.ADMINISTRATOR, call -> {
            String place = cluster()
                    .repair(
                            call.path("vhost"),
                            JsonFields.ofRequest(call.body()).text("node"));
            return ApiResponse.json(ApiResponse.object().put("set_aside", place));
        });
    }

    private ClusterAdmin cluster() {
        return broker.cluster()
                .orElseThrow(() ->
                        ApiException.notFound("this server is on its own: it was started without --node and --peers"));
    }

    private static ObjectNode json(ClusterAdmin.Status status) {
        ObjectNode json = ApiResponse.object()
                .put("node", status.self())
                .put("settled", status.groups().allMatch(ClusterAdmin.Group::isSettled));
        ArrayNode nodes = json.putArray("nodes");
        for (ClusterAdmin.Node node : status.nodes()) {
            nodes.addObject()
                    .put("name", node.name())
                    .put("address", node.address())
                    .put("state", node.reachable() ? "up" : "unreachable")
                    .put(
                            "leads",
                            status.vhosts().stream()
                                    .filter(vhost -> vhost.leader().equals(node.name()))
                                    .count())
                    .put(
                            "holds",
                            status.vhosts().stream()
                                    .filter(vhost -> holders(vhost).contains(node.name()))
                                    .count());
        }
        json.set("damage", CommonJson.texts(status.damage().map(Damage::text)));
        json.set("register", json(status.register()).without("name"));
        json.putArray("vhosts")
                .addAll(status.vhosts().stream().map(ClusterApi::json).toList());
        return json;
    }

    private static ObjectNode json(ClusterAdmin.Group group) {
        ObjectNode json = ApiResponse.object()
                .put("name", group.name())
                .put("leader", group.leader())
                .put("pinned", group.isPinned())
                .put("state", state(group));
        json.set("planned", CommonJson.texts(group.planned().stream()));
        json.set("voters", CommonJson.texts(group.voters().stream()));
        json.set("damaged", CommonJson.texts(group.damage().stream().map(Damage::node)));
        return json.set("current", CommonJson.texts(group.current().stream()));
    }

    /** Only a leader knows its voters. Without one, the copies are still where they were planned. */
    private static List<String> holders(ClusterAdmin.Group group) {
        return group.voters().isEmpty() ? group.planned() : group.voters();
    }

    private static String state(ClusterAdmin.Group group) {
        if (group.leader().isEmpty()) {
            return "unavailable";
        } else if (!group.damage().isEmpty()) {
            return "damaged";
        }
        return group.isSettled()
                ? "ok"
                : group.current().size() < group.planned().size() ? "degraded" : "moving";
    }
}
