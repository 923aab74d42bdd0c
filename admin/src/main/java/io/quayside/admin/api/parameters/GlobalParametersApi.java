package io.quayside.admin.api.parameters;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.PathNames;
import io.quayside.admin.definitions.GlobalParameters;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Global parameters, and the cluster's name, which is one of them. */
public record GlobalParametersApi(GlobalParameters parameters, Broker broker) {
    private static final String COMPONENT = "global";
    private static final String ONE = " /api/global-parameters/:name";

    public void addTo(ApiRoutes routes) {
        routes.add(
                "GET /api/global-parameters",
                ApiRole.POLICYMAKER,
                call -> ListResponses.of(call, parameters.list().stream()));
        routes.add("GET" + ONE, ApiRole.POLICYMAKER, call -> ListResponses.one(call, existing(call)));
        routes.add(
                "PUT" + ONE,
                ApiRole.POLICYMAKER,
                call -> ApiResponse.stored(set(call, PathNames.checkedName(call.path("name")), field(call, "value"))));
        routes.add("DELETE" + ONE, ApiRole.POLICYMAKER, call -> {
            parameters.clear(existing(call).path("name").asText());
            broker.audit().record(call.actor(), ParameterActions.cleared(COMPONENT, call.path("name")));
            return ApiResponse.NO_CONTENT;
        });
        routes.add(
                "GET /api/cluster-name",
                ApiRole.MANAGEMENT,
                call -> ApiResponse.json(Map.of("name", parameters.clusterName())));
        routes.add("PUT /api/cluster-name", ApiRole.ADMINISTRATOR, call -> {
            set(call, GlobalParameters.CLUSTER_NAME, field(call, "name"));
            return ApiResponse.NO_CONTENT;
        });
    }

    private boolean set(ApiRequest call, String name, JsonNode value) throws IOException {
        boolean isNew = parameters.set(name, value);
        broker.audit().record(call.actor(), ParameterActions.set(COMPONENT, name));
        return isNew;
    }

    private ObjectNode existing(ApiRequest call) {
        return parameters.list().stream()
                .filter(parameter -> parameter.path("name").asText().equals(call.path("name")))
                .findFirst()
                .orElseThrow(() -> ApiException.notFound("there is no global parameter '" + call.path("name") + "'"));
    }

    private static JsonNode field(ApiRequest call, String name) {
        return Optional.ofNullable(JsonFields.ofRequest(call.body()).copy().get(name))
                .orElseThrow(() -> ApiException.badRequest("'" + name + "' is missing"));
    }
}
