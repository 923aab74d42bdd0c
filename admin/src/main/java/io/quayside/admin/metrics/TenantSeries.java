package io.quayside.admin.metrics;

import io.quayside.core.Broker;
import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.tenant.LimitUsage;
import java.io.IOException;
import java.util.List;

/** The metrics of what each vhost and user uses on this node, and of their limits. */
final class TenantSeries {
    private TenantSeries() {}

    static void write(SeriesWriter out, Broker broker) throws IOException {
        TenantLimits limits = broker.catalog().limits();
        List<Series<LimitUsage>> series = List.of(
                new Series<>("usage", "How much is in use of what the limit counts", LimitUsage::used),
                new Series<>(
                        "limit",
                        "The limit's value",
                        usage -> ifLimited(limits, usage, limits.max(usage.limit(), usage.tenant()))),
                new Series<>(
                        "limit_reached_total",
                        "How often the limit has refused or delayed a client",
                        usage -> ifLimited(limits, usage, usage.timesReached())));
        List<LimitUsage> all = broker.tenantUsage();
        for (TenantLimit.Scope scope : TenantLimit.Scope.values()) {
            out.write(
                    "quayside_" + scope.label() + "_",
                    series,
                    all.stream().filter(usage -> usage.limit().scope() == scope).toList(),
                    usage -> SeriesWriter.labels(
                            scope.label(),
                            usage.tenant(),
                            "limit",
                            usage.limit().key()));
        }
    }

    private static double ifLimited(TenantLimits limits, LimitUsage usage, long value) {
        return limits.max(usage.limit(), usage.tenant()) == TenantLimits.UNLIMITED ? Double.NaN : (double) value;
    }
}
