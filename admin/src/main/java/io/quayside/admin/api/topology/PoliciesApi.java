package io.quayside.admin.api.topology;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.PathNames;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.topology.Policy;
import io.quayside.mapping.json.PolicyJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Policies and operator policies. */
public record PoliciesApi(VhostAccess access) {
    public void addTo(ApiRoutes routes) {
        for (Policy.Kind kind : Policy.Kind.values()) {
            String path = kind == Policy.Kind.USER ? " /api/policies" : " /api/operator-policies";
            ApiRole changer = kind == Policy.Kind.USER ? ApiRole.POLICYMAKER : ApiRole.ADMINISTRATOR;
            routes.add("GET" + path, ApiRole.MANAGEMENT, call -> ListResponses.of(call, policies(call, kind).stream()));
            routes.add(
                    "GET" + path + "/:vhost",
                    ApiRole.MANAGEMENT,
                    call -> ListResponses.of(call, policies(call, kind).stream()));
            routes.add(
                    "GET" + path + "/:vhost/:name",
                    ApiRole.POLICYMAKER,
                    call -> ListResponses.one(
                            call, find(call, kind).orElseThrow(() -> ApiException.notFound("no such policy"))));
            routes.add("PUT" + path + "/:vhost/:name", changer, call -> put(call, kind));
            routes.add("DELETE" + path + "/:vhost/:name", changer, call -> delete(call, kind));
        }
    }

    private List<ObjectNode> policies(ApiRequest call, Policy.Kind kind) throws IOException {
        List<ObjectNode> all = new ArrayList<>();
        for (Vhost vhost : access.vhosts(call)) {
            vhost.administer(new Request.ExportTopology(false)).policies().stream()
                    .filter(policy -> policy.id().kind() == kind)
                    .sorted(Comparator.comparing(policy -> policy.id().name()))
                    .forEach(policy -> all.add(DefinitionsExport.policy(vhost.name(), policy)));
        }
        return all;
    }

    private Optional<ObjectNode> find(ApiRequest call, Policy.Kind kind) throws IOException {
        return policies(call, kind).stream()
                .filter(policy -> policy.path("name").asText().equals(call.path("name")))
                .findFirst();
    }

    private ApiResponse put(ApiRequest call, Policy.Kind kind) throws IOException {
        boolean isNew = find(call, kind).isEmpty();
        call.requirePrecondition(!isNew, "the policy '" + call.path("name") + "'");
        access.vhost(call)
                .administer(
                        new Request.SetPolicy(PolicyJson.read(
                                new Policy.Id(kind, PathNames.checkedName(call.path("name"))), call.body())),
                        call.actor());
        return ApiResponse.stored(isNew);
    }

    private ApiResponse delete(ApiRequest call, Policy.Kind kind) throws IOException {
        access.vhost(call).administer(new Request.ClearPolicy(new Policy.Id(kind, call.path("name"))), call.actor());
        return ApiResponse.NO_CONTENT;
    }
}
