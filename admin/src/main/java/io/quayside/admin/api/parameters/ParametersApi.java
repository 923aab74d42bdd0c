package io.quayside.admin.api.parameters;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.bridges.ShovelsApi;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.definitions.LimitsJson;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.bridge.Bridges;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.bridge.spec.Shovel;
import io.quayside.bridge.spec.ShovelJson;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.topology.Policy;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runtime parameters. A vhost's limits can be set here, and shovels, each of which is a bridge. Operator policies are
 * listed too.
 */
public record ParametersApi(VhostAccess access, Bridges bridges) {
    private static final String SHOVEL = "shovel";
    private static final String OPERATOR_POLICY = "operator_policy";
    private static final String ONE = " /api/parameters/:component/:vhost/:name";

    public void addTo(ApiRoutes routes) {
        for (String rest : List.of("", "/:component", "/:component/:vhost")) {
            routes.add("GET /api/parameters" + rest, ApiRole.POLICYMAKER, this::list);
        }
        routes.add("GET" + ONE, ApiRole.POLICYMAKER, call -> get(call, shovelsAndLimits(call, access.vhosts(call))));
        routes.add(
                "GET /api/shovels/vhost/:vhost/:name",
                ApiRole.MONITORING,
                call -> get(call, shovels(call, access.namedOrAll(call))));
        // A bridge acts with every permission, so a policymaker may not change one.
        routes.add("PUT" + ONE, ApiRole.ADMINISTRATOR, this::put);
        routes.add("DELETE" + ONE, ApiRole.ADMINISTRATOR, this::delete);
        routes.add("DELETE /api/shovels/vhost/:vhost/:name", ApiRole.ADMINISTRATOR, this::delete);
    }

    private static boolean isOfShovels(ApiRequest call) {
        return call.path().getOrDefault("component", SHOVEL).equals(SHOVEL);
    }

    private static boolean namesLimits(ApiRequest call) {
        return LimitsJson.COMPONENT.equals(call.path().get("component"))
                && call.path("name").equals(LimitsJson.NAME);
    }

    private Stream<ObjectNode> shovelsAndLimits(ApiRequest call, List<Vhost> visible) {
        boolean includesLimits =
                call.path().getOrDefault("component", LimitsJson.COMPONENT).equals(LimitsJson.COMPONENT);
        return Stream.concat(
                shovels(call, visible),
                visible.stream()
                        .filter(vhost -> includesLimits)
                        .flatMap(vhost -> LimitsJson.parameter(access.broker().catalog(), vhost.name()).stream()));
    }

    private ApiResponse list(ApiRequest call) throws IOException {
        List<ObjectNode> all =
                new ArrayList<>(shovelsAndLimits(call, access.vhosts(call)).toList());
        if (call.path().getOrDefault("component", OPERATOR_POLICY).equals(OPERATOR_POLICY)) {
            for (Vhost vhost : access.vhosts(call)) {
                vhost.administer(new Request.ExportTopology(false)).policies().stream()
                        .filter(policy -> policy.id().kind() == Policy.Kind.OPERATOR)
                        .forEach(policy -> all.add(DefinitionsExport.operatorPolicy(vhost.name(), policy)));
            }
        }
        return ListResponses.of(call, all.stream());
    }

    private Stream<ObjectNode> shovels(ApiRequest call, List<Vhost> visible) {
        Set<String> vhosts = visible.stream().map(Vhost::name).collect(Collectors.toSet());
        return bridges.specs().stream()
                .filter(spec -> isOfShovels(call) && vhosts.contains(spec.id().vhost()))
                .flatMap(spec -> Shovel.of(spec).stream())
                .map(shovel -> ApiResponse.object()
                        .put("vhost", shovel.id().vhost())
                        .put("component", SHOVEL)
                        .put("name", shovel.id().name())
                        .set("value", call.user().isAdministrator() ? shovel.value() : shovel.valueWithoutLogins()));
    }

    private static ApiResponse get(ApiRequest call, Stream<ObjectNode> parameters) {
        return ListResponses.one(
                call,
                parameters
                        .filter(parameter -> parameter.path("name").asText().equals(call.path("name")))
                        .findFirst()
                        .orElseThrow(() -> missing(call)));
    }

    private ApiResponse put(ApiRequest call) throws IOException {
        if (namesLimits(call)) {
            return new LimitsApi(access).putParameter(call);
        }
        BridgeSpec.Id id = new BridgeSpec.Id(access.vhost(call).name(), call.path("name"));
        if (!isOfShovels(call)) {
            throw ApiException.badRequest(
                    "parameters of the component '" + call.path("component") + "' are not supported");
        }
        boolean isNew = bridges.put(
                ShovelJson.read(id, JsonFields.ofRequest(call.body()).object("value")));
        record(call, ParameterActions.set(SHOVEL, call.path("name")));
        return ApiResponse.stored(isNew);
    }

    private ApiResponse delete(ApiRequest call) throws IOException {
        if (namesLimits(call)) {
            return new LimitsApi(access).deleteParameter(call);
        } else if (!isOfShovels(call)) {
            throw missing(call);
        }
        bridges.delete(new ShovelsApi(access, bridges).existing(call), call.flag("force"));
        record(call, ParameterActions.cleared(SHOVEL, call.path("name")));
        return ApiResponse.NO_CONTENT;
    }

    private void record(ApiRequest call, AuditAction action) {
        access.broker().audit().record(call.actor(), action.with("vhost", call.path("vhost")));
    }

    private static ApiException missing(ApiRequest call) {
        return ApiException.notFound("no " + call.path().getOrDefault("component", SHOVEL) + " '" + call.path("name")
                + "' in vhost '" + call.path("vhost") + "'");
    }
}
