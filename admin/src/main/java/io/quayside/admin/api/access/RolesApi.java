package io.quayside.admin.api.access;

import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.definitions.RoleJson;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Role;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.List;

/** Roles, which give temporary AWS credentials. */
public record RolesApi(Broker broker, ServerInfo server) {
    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/roles", ApiRole.ADMINISTRATOR, call -> {
            Catalog catalog = broker.catalog();
            return ListResponses.of(call, catalog.roles().stream().map(role -> RoleJson.write(role, catalog)));
        });
        routes.add(
                "GET /api/roles/:name",
                ApiRole.ADMINISTRATOR,
                call -> ListResponses.one(call, RoleJson.write(existing(call), broker.catalog())));
        routes.add("PUT /api/roles/:name", ApiRole.ADMINISTRATOR, this::put);
        routes.add("DELETE /api/roles/:name", ApiRole.ADMINISTRATOR, this::delete);
    }

    private Role existing(ApiRequest call) {
        return broker.catalog()
                .roles()
                .find(call.path("name"))
                .orElseThrow(() -> ApiException.notFound("role " + call.path("name") + " not found"));
    }

    private ApiResponse put(ApiRequest call) throws IOException {
        Role role = RoleJson.read(call.path("name"), JsonFields.ofRequest(call.body()));
        RoleJson.objection(role, server.identity().webIdentities()).ifPresent(why -> {
            throw ApiException.badRequest(why);
        });
        boolean isNew = broker.catalog().roles().find(role.name()).isEmpty();
        call.requirePrecondition(!isNew, "the role '" + role.name() + "'");
        broker.change(catalog -> catalog.withRoles(catalog.roles().with(List.of(role))), call.requester());
        return ApiResponse.stored(isNew);
    }

    private ApiResponse delete(ApiRequest call) throws IOException {
        String name = existing(call).name();
        broker.change(
                catalog -> catalog.withRoles(
                        catalog.roles().without(role -> role.name().equals(name))),
                call.requester());
        return ApiResponse.NO_CONTENT;
    }
}
