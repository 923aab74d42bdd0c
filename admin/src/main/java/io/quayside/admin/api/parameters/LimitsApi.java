package io.quayside.admin.api.parameters;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.PathNames;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.definitions.LimitsJson;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Lists, sets and clears the limits of vhosts and users. */
public record LimitsApi(VhostAccess access) {
    public void addTo(ApiRoutes routes) {
        for (TenantLimit.Scope scope : TenantLimit.Scope.values()) {
            String all = " /api/" + scope.label() + "-limits";
            String one = all + "/:" + scope.label();
            routes.add(
                    "GET" + all,
                    ApiRole.MANAGEMENT,
                    call -> list(
                            call,
                            scope,
                            limits().tenants(scope).stream()
                                    .filter(tenant -> access.maySeeLimits(call.login(), scope, tenant))));
            routes.add(
                    "GET" + one, ApiRole.MANAGEMENT, call -> list(call, scope, Stream.of(visibleTenant(call, scope))));
            routes.add("PUT" + one + "/:name", ApiRole.ADMINISTRATOR, call -> set(call, scope));
            routes.add("DELETE" + one + "/:name", ApiRole.ADMINISTRATOR, call -> clear(call, scope));
        }
    }

    private TenantLimits limits() {
        return access.broker().catalog().limits();
    }

    /** The permission comes first, so that a user cannot learn which other users exist. */
    private String visibleTenant(ApiRequest call, TenantLimit.Scope scope) {
        String tenant = call.path(scope.label());
        if (!access.maySeeLimits(call.login(), scope, tenant)) {
            throw ApiException.notAuthorised("User not authorised to see the limits of this " + scope.label());
        } else if (!mayExist(scope, tenant)) {
            throw ApiException.notFound(scope.label() + " " + tenant + " not found");
        }
        return tenant;
    }

    /** Any name may be that of a user whom an identity provider vouches for. */
    private boolean mayExist(TenantLimit.Scope scope, String tenant) {
        Broker broker = access.broker();
        return scope == TenantLimit.Scope.VHOST
                ? broker.hasVhost(tenant)
                : broker.catalog().users().containsKey(tenant)
                        || broker.authenticator().hasProviders()
                        || !limits().of(scope, tenant).isEmpty();
    }

    private ApiResponse list(ApiRequest call, TenantLimit.Scope scope, Stream<String> tenants) {
        TenantLimits limits = limits();
        return ListResponses.of(
                call,
                tenants.filter(tenant -> !limits.of(scope, tenant).isEmpty())
                        .map(tenant -> ApiResponse.object()
                                .put(scope.label(), tenant)
                                .<ObjectNode>set("value", LimitsJson.write(limits.of(scope, tenant)))));
    }

    private ApiResponse set(ApiRequest call, TenantLimit.Scope scope) throws IOException {
        return change(
                call,
                List.of(LimitsJson.read(
                        scope,
                        PathNames.checkedName(visibleTenant(call, scope)),
                        call.path("name"),
                        JsonFields.ofRequest(call.body()),
                        "value")));
    }

    /** As in RabbitMQ, clearing a limit that is not set succeeds, and the name {@code all} stands for every limit. */
    private ApiResponse clear(ApiRequest call, TenantLimit.Scope scope) throws IOException {
        String tenant = visibleTenant(call, scope);
        return change(
                call,
                scope.limits().stream()
                        .filter(limit -> List.of(limit.key(), "all").contains(call.path("name")))
                        .map(limit -> TenantLimits.Setting.clearing(limit, tenant))
                        .toList());
    }

    /** Sets a vhost's limits as RabbitMQ's parameter of the component {@code vhost-limits} does. */
    ApiResponse putParameter(ApiRequest call) throws IOException {
        String vhost = visibleTenant(call, TenantLimit.Scope.VHOST);
        boolean isNew = limits().of(TenantLimit.Scope.VHOST, vhost).isEmpty();
        change(call, LimitsJson.readParameter(vhost, JsonFields.ofRequest(call.body())));
        return ApiResponse.stored(isNew);
    }

    ApiResponse deleteParameter(ApiRequest call) throws IOException {
        String vhost = visibleTenant(call, TenantLimit.Scope.VHOST);
        return change(
                call,
                TenantLimit.Scope.VHOST.limits().stream()
                        .map(limit -> TenantLimits.Setting.clearing(limit, vhost))
                        .toList());
    }

    private ApiResponse change(ApiRequest call, List<TenantLimits.Setting> settings) throws IOException {
        access.broker().change(catalog -> catalog.withLimits(settings), call.requester());
        return ApiResponse.NO_CONTENT;
    }
}
