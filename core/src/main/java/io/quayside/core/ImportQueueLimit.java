package io.quayside.core;

import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.topology.Topology;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The rule that an import may not take a vhost past its limit on queues. */
final class ImportQueueLimit {
    private ImportQueueLimit() {}

    /** Definitions that state the vhost's limit are not held to it, so that every export can be loaded again. */
    static Optional<String> objection(
            Vhost vhost, Topology imported, TenantLimits current, List<TenantLimits.Setting> stated)
            throws IOException {
        long max = current.max(TenantLimit.VHOST_QUEUES, vhost.name());
        if (max == TenantLimits.UNLIMITED
                || imported.queues().isEmpty()
                || stated.stream()
                        .anyMatch(setting -> setting.limit() == TenantLimit.VHOST_QUEUES
                                && setting.tenant().equals(vhost.name()))) {
            return Optional.empty();
        }
        Set<String> names = new HashSet<>();
        vhost.administer(new Request.ExportTopology(true)).queues().forEach(queue -> names.add(queue.name()));
        int existing = names.size();
        imported.queues().forEach(queue -> names.add(queue.name()));
        return names.size() == existing || names.size() <= max
                ? Optional.empty()
                : Optional.of(TenantLimit.VHOST_QUEUES.namedIn("vhost '" + vhost.name() + "' has " + existing
                        + " queues, and " + (names.size() - existing) + " more would exceed its limit of " + max));
    }
}
