package io.quayside.core.tenant;

import io.quayside.core.access.TenantLimit;

/**
 * How much one tenant uses on one node of what a limit counts, whether or not the limit is set.
 *
 * @param timesReached how often the limit has refused or delayed a client on this node
 */
public record LimitUsage(TenantLimit limit, String tenant, long used, long timesReached) {}
