package io.quayside.core;

import io.quayside.core.access.Permission;
import io.quayside.core.access.User;
import io.quayside.core.topology.Topology;
import java.util.List;
import java.util.Map;

/**
 * Vhosts, users and what is declared in them, to be added to a server together.
 *
 * @param vhosts those to make if they are missing
 * @param topologies by their vhosts' names
 */
public record Definitions(
        List<String> vhosts, List<User> users, List<Permission> permissions, Map<String, Topology> topologies) {}
