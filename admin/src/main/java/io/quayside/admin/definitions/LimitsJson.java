package io.quayside.admin.definitions;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.mapping.json.JsonFields;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads and writes the limits of vhosts and users, for definitions and for the API. */
public final class LimitsJson {
    /** RabbitMQ keeps a vhost's limits in the parameter {@link #NAME} of this component. */
    public static final String COMPONENT = "vhost-limits";

    /** The name of that parameter, and of the field of a user or a vhost. */
    public static final String NAME = "limits";

    /** The list of the users who have limits and are not in the catalog. */
    static final String EXTERNAL_USERS = "external_users";

    /** RabbitMQ refuses a file with a limit that it does not know, and ignores this field. */
    private static final String OWN_FIELD = "quayside_limits";

    private static final Set<TenantLimit> OWN_LIMITS =
            Set.of(TenantLimit.VHOST_STORED_BYTES, TenantLimit.USER_PUBLISH_RATE);

    private LimitsJson() {}

    /** @throws Refusal if there is no such limit, or {@code field} is not a value for it */
    public static TenantLimits.Setting read(
            TenantLimit.Scope scope, String tenant, String key, JsonFields json, String field) {
        TenantLimit limit = scope.limitNamed(key).orElseThrow(() -> json.invalid(scope.whyNoLimitNamed(key)));
        if (!json.has(field)) {
            throw json.invalid("'" + field + "' is missing");
        }
        long value = json.number(field, 0);
        if (limit == TenantLimit.USER_PUBLISH_RATE && value == 0) {
            throw json.invalid(key + " cannot be 0: to stop a user's publishing, take away the permission to write");
        }
        return TenantLimits.Setting.of(limit, tenant, value);
    }

    /** Reads the limits in one field of {@code owner}, and in the field beside it that RabbitMQ ignores. */
    public static List<TenantLimits.Setting> readAll(
            TenantLimit.Scope scope, String tenant, JsonFields owner, String field) {
        return Stream.of(owner.object(field), owner.object(OWN_FIELD))
                .flatMap(limits -> limits.copy()
                        .propertyStream()
                        .map(each -> read(scope, tenant, each.getKey(), limits, each.getKey())))
                .toList();
    }

    /** As in RabbitMQ, the parameter replaces the vhost's limits. Those that RabbitMQ lacks stay unless it names them. */
    public static List<TenantLimits.Setting> readParameter(String vhost, JsonFields parameter) {
        return Stream.concat(
                        TenantLimit.Scope.VHOST.limits().stream()
                                .filter(limit -> !OWN_LIMITS.contains(limit))
                                .map(limit -> TenantLimits.Setting.clearing(limit, vhost)),
                        readAll(TenantLimit.Scope.VHOST, vhost, parameter, "value").stream())
                .toList();
    }

    public static ObjectNode write(Map<TenantLimit, Long> limits) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        limits.forEach((limit, value) -> json.put(limit.key(), value));
        return json;
    }

    /** The counterpart of {@link #readAll}. */
    static ObjectNode writeInto(ObjectNode owner, String field, Map<TenantLimit, Long> limits) {
        owner.putObject(field);
        limits.forEach((limit, value) -> owner.withObjectProperty(OWN_LIMITS.contains(limit) ? OWN_FIELD : field)
                .put(limit.key(), value));
        return owner;
    }

    static List<ObjectNode> externalUsers(Catalog catalog) {
        return catalog.limits().tenants(TenantLimit.Scope.USER).stream()
                .filter(name -> !catalog.users().containsKey(name))
                .map(name -> JsonNodeFactory.instance
                        .objectNode()
                        .put("name", name)
                        .<ObjectNode>set(NAME, write(catalog.limits().of(TenantLimit.Scope.USER, name))))
                .toList();
    }

    /** Empty if the vhost has no limit. */
    public static Optional<ObjectNode> parameter(Catalog catalog, String vhost) {
        return Optional.of(catalog.limits().of(TenantLimit.Scope.VHOST, vhost))
                .filter(limits -> !limits.isEmpty())
                .map(limits -> writeInto(
                        JsonNodeFactory.instance
                                .objectNode()
                                .put("vhost", vhost)
                                .put("component", COMPONENT)
                                .put("name", NAME),
                        "value",
                        limits));
    }
}
