package io.quayside.admin.api.node;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quayside.admin.api.ListResponses;
import io.quayside.admin.api.ServerInfo;
import io.quayside.admin.api.VhostAccess;
import io.quayside.admin.http.ApiRequest;
import io.quayside.admin.http.ApiResponse;
import io.quayside.admin.http.ApiRole;
import io.quayside.admin.http.ApiRoutes;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.tenant.LimitUsage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What each vhost and user uses, beside its limits. A node that does not answer adds nothing to the sums. */
public record LimitUsageApi(VhostAccess access, ServerInfo server) {
    private static final Comparator<LimitUsage> BY_TENANT_AND_LIMIT = Comparator.comparing(
                    (LimitUsage usage) -> usage.limit().scope())
            .thenComparing(LimitUsage::tenant)
            .thenComparing(LimitUsage::limit);

    public void addTo(ApiRoutes routes) {
        routes.add("GET /api/limits", ApiRole.MANAGEMENT, this::list);
    }

    private ApiResponse list(ApiRequest call) {
        TenantLimits limits = access.broker().catalog().limits();
        NodeCaller nodes = new NodeCaller(access.broker(), server);
        Map<LimitUsage, LimitUsage> sums = new TreeMap<>(BY_TENANT_AND_LIMIT);
        // A limit is listed even while its vhost has no leader to report on it.
        limits.values()
                .forEach((limit, byTenant) -> byTenant.keySet().stream()
                        .map(tenant -> new LimitUsage(limit, tenant, 0, 0))
                        .forEach(none -> sums.put(none, none)));
        nodes.names()
                .flatMap(node -> nodes.ask(node, new NodeMonitor.ReadLimitUsage()).orElse(List.of()).stream())
                .forEach(usage -> sums.merge(usage, usage, LimitUsageApi::sum));
        return ListResponses.of(
                call,
                sums.values().stream()
                        .filter(usage ->
                                access.maySeeLimits(call.login(), usage.limit().scope(), usage.tenant()))
                        .map(usage -> json(usage, limits.max(usage.limit(), usage.tenant()))));
    }

    private static LimitUsage sum(LimitUsage one, LimitUsage other) {
        return new LimitUsage(
                one.limit(), one.tenant(), one.used() + other.used(), one.timesReached() + other.timesReached());
    }

    private static ObjectNode json(LimitUsage usage, long max) {
        return ApiResponse.object()
                .put("scope", usage.limit().scope().label())
                .put("name", usage.tenant())
                .put("limit", usage.limit().key())
                .put("value", max == TenantLimits.UNLIMITED ? null : Long.valueOf(max))
                .put("used", usage.used())
                .put("times_reached", usage.timesReached());
    }
}
