package io.quayside.admin.api.access;

import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.definitions.AccessJson;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Permission;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Permissions in a vhost, and topic permissions on routing keys. */
public record PermissionsApi(VhostAccess access) {
    public void addTo(ApiRoutes routes) {
        for (boolean topics : List.of(false, true)) {
            String kind = topics ? "topic-permissions" : "permissions";
            for (String list : List.of("/api/" + kind, "/api/vhosts/:vhost/" + kind, "/api/users/:user/" + kind)) {
                routes.add(
                        "GET " + list,
                        ApiRole.ADMINISTRATOR,
                        call -> ListResponses.of(
                                call, named(call, topics).stream().map(DefinitionsExport::permission)));
            }
            String one = " /api/" + kind + "/:vhost/:user";
            routes.add("GET" + one, ApiRole.ADMINISTRATOR, call -> get(call, topics));
            routes.add("PUT" + one, ApiRole.ADMINISTRATOR, call -> put(call, topics));
            routes.add("DELETE" + one, ApiRole.ADMINISTRATOR, call -> delete(call, topics));
        }
        routes.add(
                "DELETE /api/topic-permissions/:vhost/:user/:exchange",
                ApiRole.ADMINISTRATOR,
                call -> delete(call, true));
    }

    /** The permissions that match the vhost, user and exchange in the path, as far as the path names them. */
    private List<Permission> named(ApiRequest call, boolean topics) {
        Map<String, String> path = call.path();
        Catalog catalog = access.broker().catalog();
        if (path.containsKey("vhost")) {
            access.vhost(call);
        }
        if (path.containsKey("user")) {
            UsersApi.existing(catalog, call);
        }
        return catalog.permissions().values().stream()
                .filter(permission -> {
                    Permission.Scope scope = permission.scope();
                    return scope.topicExchange().isEmpty() != topics
                            && scope.vhost().equals(path.getOrDefault("vhost", scope.vhost()))
                            && scope.user().equals(path.getOrDefault("user", scope.user()))
                            && scope.topicExchange().equals(path.getOrDefault("exchange", scope.topicExchange()));
                })
                .toList();
    }

    private List<Permission> existing(ApiRequest call, boolean topics) {
        List<Permission> found = named(call, topics);
        if (found.isEmpty()) {
            throw ApiException.notFound("the user has no such permissions");
        }
        return found;
    }

    private ApiResponse get(ApiRequest call, boolean topics) {
        List<Permission> found = existing(call, topics);
        return topics
                ? ListResponses.of(call, found.stream().map(DefinitionsExport::permission))
                : ListResponses.one(call, DefinitionsExport.permission(found.get(0)));
    }

    private ApiResponse put(ApiRequest call, boolean topics) throws IOException {
        JsonFields body = JsonFields.ofRequest(call.body());
        Permission.Scope scope =
                new Permission.Scope(call.path("user"), call.path("vhost"), topics ? body.name("exchange") : "");
        Permission permission = AccessJson.permission(scope, body);
        boolean isNew = !access.broker().catalog().permissions().containsKey(scope);
        access.broker().change(catalog -> catalog.with(List.of(), List.of(), List.of(permission)), call.requester());
        return ApiResponse.stored(isNew);
    }

    private ApiResponse delete(ApiRequest call, boolean topics) throws IOException {
        List<Permission.Scope> places =
                existing(call, topics).stream().map(Permission::scope).toList();
        access.broker().change(catalog -> catalog.withoutPermissions(places::contains), call.requester());
        return ApiResponse.NO_CONTENT;
    }
}
