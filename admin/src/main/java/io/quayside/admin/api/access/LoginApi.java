package io.quayside.admin.api.access;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.CommonJson;
import io.quayside.admin.http.ApiAuthenticator;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import io.quayside.core.access.User;

/** Says who the caller is, and logs the console in and out. */
public record LoginApi(Broker broker, ApiAuthenticator authenticator) {
    public void addTo(ApiRoutes routes) {
        routes.add(
                "GET /api/whoami",
                ApiRole.MANAGEMENT,
                call -> ApiResponse.json(identity(call.user())
                        .put("is_internal_user", call.login().isLocal())
                        .put("clustered", broker.cluster().isPresent())));
        routes.add(
                "POST /api/session",
                ApiRole.MANAGEMENT,
                call -> ApiResponse.json(identity(call.user()).put("token", authenticator.logIn(call))));
        routes.add("DELETE /api/session", ApiRole.AUTHENTICATED, call -> {
            authenticator.logOut(call);
            return ApiResponse.NO_CONTENT;
        });
    }

    private static ObjectNode identity(User user) {
        return ApiResponse.object().put("name", user.name()).set("tags", CommonJson.texts(user.tags().stream()));
    }
}
