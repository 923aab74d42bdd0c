package io.quayside.admin.api.server;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import java.util.List;

/** Fixed answers for the paths of RabbitMQ that its clients and tools call, and that have nothing to vary in Quayside. */
public final class CompatibilityApi {
    /** Clients check for these flags before they go on. None can be turned off. */
    private static final List<String> FEATURE_FLAGS = List.of(
            "detailed_queues_endpoint",
            "drop_unroutable_metric",
            "empty_basic_get_metric",
            "implicit_default_bindings",
            "quorum_queue",
            "stream_queue",
            "virtual_host_metadata");

    /** RabbitMQ's lists of things that Quayside does not have. Telegraf logs an error unless it can list the links. */
    private static final List<String> EMPTY_LISTS = List.of(
            "extensions",
            "deprecated-features",
            "deprecated-features/used",
            "federation-links",
            "federation-links/:vhost");

    private CompatibilityApi() {}

    public static void addTo(ApiRoutes routes) {
        EMPTY_LISTS.forEach(
                list -> routes.add("GET /api/" + list, ApiRole.MANAGEMENT, call -> ApiResponse.json(List.of())));
        routes.add("GET /api/version", ApiRole.MANAGEMENT, call -> ApiResponse.json(ServerInfo.RABBITMQ_VERSION));
        routes.add(
                "GET /api/feature-flags",
                ApiRole.MANAGEMENT,
                call -> ListResponses.of(call, FEATURE_FLAGS.stream().map(CompatibilityApi::featureFlag)));
        routes.add("PUT /api/feature-flags/:name/enable", ApiRole.ADMINISTRATOR, call -> {
            if (!FEATURE_FLAGS.contains(call.path("name"))) {
                throw ApiException.badRequest("there is no feature flag '" + call.path("name") + "'");
            }
            return ApiResponse.NO_CONTENT;
        });
        // A cluster spreads its vhosts, and so their queues, by itself whenever its nodes or vhosts change.
        routes.add("POST /api/rebalance/queues", ApiRole.ADMINISTRATOR, call -> ApiResponse.NO_CONTENT);
    }

    private static ObjectNode featureFlag(String name) {
        return ApiResponse.object()
                .put("name", name)
                .put("desc", "")
                .put("doc_url", "")
                .put("state", "enabled")
                .put("stability", "required")
                .put("provided_by", "rabbit");
    }
}
