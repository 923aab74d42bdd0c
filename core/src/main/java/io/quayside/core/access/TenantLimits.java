package io.quayside.core.access;

import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The limits that are set on vhosts and users. As in RabbitMQ, a negative value is kept, and means no limit.
 *
 * @param values for each limit, its value by the name of the vhost or user
 */
public record TenantLimits(Map<TenantLimit, Map<String, Long>> values) {
    public static final TenantLimits NONE = new TenantLimits(Map.of());
    public static final long UNLIMITED = Long.MAX_VALUE;

    /** @param value empty to clear the limit */
    public record Setting(TenantLimit limit, String tenant, OptionalLong value) {
        public static Setting of(TenantLimit limit, String tenant, long value) {
            return new Setting(limit, tenant, OptionalLong.of(value));
        }

        public static Setting clearing(TenantLimit limit, String tenant) {
            return new Setting(limit, tenant, OptionalLong.empty());
        }
    }

    /** The most that the tenant may use, or {@link #UNLIMITED}. */
    public long max(TenantLimit limit, String tenant) {
        Long value = byTenant(limit).get(tenant);
        return value == null || value < 0 ? UNLIMITED : value;
    }

    public Map<String, Long> byTenant(TenantLimit limit) {
        return values.getOrDefault(limit, Map.of());
    }

    /** The values that are set on one tenant, in the order of {@link TenantLimit}. */
    public Map<TenantLimit, Long> of(TenantLimit.Scope scope, String tenant) {
        Map<TenantLimit, Long> set = new EnumMap<>(TenantLimit.class);
        for (TenantLimit limit : scope.limits()) {
            Optional.ofNullable(byTenant(limit).get(tenant)).ifPresent(value -> set.put(limit, value));
        }
        return set;
    }

    /** The names of the vhosts, or of the users, that have any limit set. */
    public SortedSet<String> tenants(TenantLimit.Scope scope) {
        return scope.limits().stream()
                .flatMap(limit -> byTenant(limit).keySet().stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Of two settings for the same limit and tenant, the later applies. */
    TenantLimits with(List<Setting> settings) {
        Map<TenantLimit, Map<String, Long>> next = new EnumMap<>(TenantLimit.class);
        values.forEach((limit, byTenant) -> next.put(limit, new HashMap<>(byTenant)));
        for (Setting setting : settings) {
            Map<String, Long> byTenant = next.computeIfAbsent(setting.limit(), first -> new HashMap<>());
            setting.value()
                    .ifPresentOrElse(
                            value -> byTenant.put(setting.tenant(), value), () -> byTenant.remove(setting.tenant()));
        }
        next.values().removeIf(Map::isEmpty);
        next.replaceAll((limit, byTenant) -> Map.copyOf(byTenant));
        return new TenantLimits(Collections.unmodifiableMap(next));
    }

    TenantLimits without(TenantLimit.Scope scope, Set<String> tenants) {
        return with(scope.limits().stream()
                .flatMap(limit -> tenants.stream().map(tenant -> Setting.clearing(limit, tenant)))
                .toList());
    }
}
