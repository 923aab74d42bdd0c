package io.quayside.admin.api.access;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.PathNames;
import io.quayside.admin.definitions.AccessJson;
import io.quayside.admin.definitions.DefinitionsExport;
import io.quayside.admin.definitions.LimitsJson;
import io.quayside.admin.http.ApiException;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.PasswordHash;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.access.User;
import io.quayside.mapping.json.JsonFields;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Users and their access keys. A key's secret is shown once, when it is made. */
public record UsersApi(Broker broker) {
    private static final SecureRandom RANDOM = new SecureRandom();

    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/users", ApiRole.ADMINISTRATOR, call -> list(call, user -> true));
        routes.add(
                "GET /api/users/without-permissions",
                ApiRole.ADMINISTRATOR,
                call -> list(call, this::hasNoPermissions));
        routes.add(
                "POST /api/users/bulk-delete",
                ApiRole.ADMINISTRATOR,
                call -> delete(call, JsonFields.ofRequest(call.body()).words("users")));
        routes.add(
                "GET /api/users/:user",
                ApiRole.ADMINISTRATOR,
                call -> ListResponses.one(call, json(existing(broker.catalog(), call))));
        routes.add("PUT /api/users/:user", ApiRole.ADMINISTRATOR, this::put);
        routes.add(
                "DELETE /api/users/:user",
                ApiRole.ADMINISTRATOR,
                call -> delete(call, List.of(existing(broker.catalog(), call).name())));
        routes.add(
                "GET /api/auth/hash_password/:password",
                ApiRole.ADMINISTRATOR,
                call -> ApiResponse.json(Map.of(
                        "ok",
                        PasswordHash.inRabbitMqDefault(call.path("password")).encoded())));
        routes.add("POST /api/users/:user/keys", ApiRole.ADMINISTRATOR, this::addKey);
        routes.add("DELETE /api/users/:user/keys/:id", ApiRole.ADMINISTRATOR, this::deleteKey);
    }

    public static User existing(Catalog catalog, ApiRequest call) {
        return Optional.ofNullable(catalog.users().get(call.path("user")))
                .orElseThrow(() -> ApiException.notFound("user " + call.path("user") + " not found"));
    }

    private ApiResponse list(ApiRequest call, Predicate<User> which) {
        return ListResponses.of(
                call,
                broker.catalog().users().values().stream()
                        .filter(which)
                        .sorted(Comparator.comparing(User::name))
                        .map(this::json));
    }

    private boolean hasNoPermissions(User user) {
        return broker.catalog().permissions().keySet().stream()
                .noneMatch(scope -> scope.user().equals(user.name()));
    }

    /** Fields that the body leaves out keep their values. */
    private ApiResponse put(ApiRequest call) throws IOException {
        String name = PathNames.checkedName(call.path("user"));
        JsonFields body = JsonFields.ofRequest(call.body());
        Optional<PasswordHash> password = AccessJson.passwordOfRequest(name, body);
        Optional<List<String>> tags = body.has("tags") ? Optional.of(body.words("tags")) : Optional.empty();
        List<TenantLimits.Setting> limits = LimitsJson.readAll(TenantLimit.Scope.USER, name, body, LimitsJson.NAME);
        boolean isNew = !broker.catalog().users().containsKey(name);
        broker.change(
                catalog -> {
                    call.requirePrecondition(catalog.users().containsKey(name), "the user '" + name + "'");
                    User before =
                            catalog.users().getOrDefault(name, new User(name, PasswordHash.NONE, List.of(), List.of()));
                    return catalog.with(
                                    List.of(),
                                    List.of(new User(
                                            name,
                                            password.orElse(before.password()),
                                            tags.orElse(before.tags()),
                                            List.of())),
                                    List.of())
                            .withLimits(limits);
                },
                call.requester());
        return ApiResponse.stored(isNew);
    }

    /** Deletes in one change, so that a refusal deletes none of the users. */
    private ApiResponse delete(ApiRequest call, List<String> names) throws IOException {
        broker.change(catalog -> catalog.withoutUsers(Set.copyOf(names)), call.requester());
        return ApiResponse.NO_CONTENT;
    }

    private ApiResponse addKey(ApiRequest call) throws IOException {
        String vhost = JsonFields.ofRequest(call.body()).optionalText("vhost").orElse(Catalog.DEFAULT_VHOST);
        User.AccessKey key = new User.AccessKey(
                "QS" + HexFormat.of().withUpperCase().formatHex(random(9)),
                Base64.getEncoder().encodeToString(random(30)),
                vhost);
        broker.change(catalog -> catalog.withUser(existing(catalog, call).withKey(key)), call.requester());
        return ApiResponse.json(
                HttpResponseStatus.CREATED,
                ApiResponse.object()
                        .put("id", key.id())
                        .put("secret", key.secret())
                        .put("vhost", vhost));
    }

    private ApiResponse deleteKey(ApiRequest call) throws IOException {
        Predicate<User.AccessKey> named = key -> key.id().equals(call.path("id"));
        if (existing(broker.catalog(), call).keys().stream().noneMatch(named)) {
            throw ApiException.notFound("the user has no such key");
        }
        broker.change(catalog -> catalog.withUser(existing(catalog, call).withoutKeys(named)), call.requester());
        return ApiResponse.NO_CONTENT;
    }

    private static byte[] random(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    private ObjectNode json(User user) {
        ObjectNode json = DefinitionsExport.user(user);
        json.set(LimitsJson.NAME, LimitsJson.write(broker.catalog().limits().of(TenantLimit.Scope.USER, user.name())));
        json.path("access_keys").forEach(key -> ((ObjectNode) key).remove("secret"));
        return json;
    }
}
