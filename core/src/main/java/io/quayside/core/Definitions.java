package io.quayside.core;

import io.quayside.core.access.Permission;
import io.quayside.core.access.Role;
import io.quayside.core.access.TenantLimits;
import io.quayside.core.access.User;
import io.quayside.core.topology.Topology;
import java.util.List;
import java.util.Map;

/**
 * Vhosts, users, queues and the rest of a definitions file, to be added to a server together.
 *
 * @param vhosts the vhosts to create if they are missing
 * @param accountIds by vhost, the account ids that were chosen for some of those
 * @param topologies by the names of their vhosts
 */
public record Definitions(
        List<String> vhosts,
        Map<String, String> accountIds,
        List<User> users,
        List<Permission> permissions,
        List<Role> roles,
        List<TenantLimits.Setting> limits,
        Map<String, Topology> topologies) {}
