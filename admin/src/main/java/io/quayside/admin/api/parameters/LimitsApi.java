package io.quayside.admin.api.parameters;

import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.api.access.UsersApi;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.mapping.json.JsonFields;
import java.util.List;
import java.util.function.Consumer;

/** The limits of vhosts and users, of which there are none: the lists are empty, and setting one is refused. */
public record LimitsApi(VhostAccess access) {
    public void addTo(ApiRoutes routes) {
        addTo(routes, "vhost", access::vhost);
        addTo(routes, "user", this::requireUser);
    }

    /** Only an administrator may learn which users exist. */
    private void requireUser(ApiRequest call) {
        if (call.user().isAdministrator()) {
            UsersApi.existing(access.broker().catalog(), call);
        }
    }

    private static void addTo(ApiRoutes routes, String owner, Consumer<ApiRequest> requireOwner) {
        String all = " /api/" + owner + "-limits";

        routes.add("GET" + all, ApiRole.MANAGEMENT, call -> ApiResponse.json(List.of()));
        routes.add("GET" + all + "/:" + owner, ApiRole.MANAGEMENT, call -> {
            requireOwner.accept(call);
            return ApiResponse.json(List.of());
        });
        routes.add("PUT" + all + "/:" + owner + "/:name", ApiRole.ADMINISTRATOR, call -> {
            requireOwner.accept(call);
            if (JsonFields.ofRequest(call.body()).number("value", 0) >= 0) {
                throw ApiException.badRequest("the " + owner + " limit '" + call.path("name") + "' is not supported");
            }
            // A negative value asks for no limit, which is already so.
            return ApiResponse.NO_CONTENT;
        });
        routes.add("DELETE" + all + "/:" + owner + "/:name", ApiRole.ADMINISTRATOR, call -> {
            requireOwner.accept(call);
            return ApiResponse.NO_CONTENT;
        });
    }
}
