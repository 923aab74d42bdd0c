package io.quayside.admin.api.bridges;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.bridge.migration.BaselineStore;
import io.quayside.bridge.migration.RabbitConsumers;
import io.quayside.bridge.migration.definitions.Baseline;
import io.quayside.bridge.spec.BridgeJson;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.Broker;
import io.quayside.core.api.Refusal;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;

/** The calls that {@code quayside migrate} needs beside those for the migration's bridge. */
public record MigrationApi(Broker broker) {
    private static final String BASELINE = " /api/migration/baseline";
    private static final int HEAP_BYTES_PER_TOKEN = 256;

    public void addTo(ApiRoutes routes) {
        BaselineStore baselines = new BaselineStore(broker);
        routes.add(
                "GET" + BASELINE,
                ApiRole.ADMINISTRATOR,
                call -> ApiResponse.json(baselines.read().json()));
        routes.add(
                "POST" + BASELINE,
                ApiRole.ADMINISTRATOR,
                call -> {
                    JsonFields json =
                            JsonFields.parse(call.body(), broker.memory().plan().heapBytes() / HEAP_BYTES_PER_TOKEN);
                    ObjectNode scopes = json.copy();
                    if (!scopes.valueStream().allMatch(JsonNode::isObject)) {
                        throw json.invalid("each vhost's baseline must be an object");
                    }
                    baselines.merge(new Baseline(scopes));
                    return ApiResponse.NO_CONTENT;
                },
                ApiRoutes.Flag.LARGE_BODY);
        routes.add("POST /api/migration/consumers", ApiRole.ADMINISTRATOR, this::consumers);
    }

    /** The server does the counting, so that the command need not be able to reach RabbitMQ's AMQP port. */
    private ApiResponse consumers(ApiRequest call) {
        BridgeSpec.Migrate spec = BridgeJson.migration(JsonFields.ofRequest(call.body()));
        try {
            return ApiResponse.json(RabbitConsumers.count(spec, broker.maxBodyBytes()));
        } catch (IOException e) {
            throw new Refusal(Refusal.Reason.CONFLICT, "RabbitMQ's consumers cannot be counted: " + e.getMessage());
        }
    }
}
