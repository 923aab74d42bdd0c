package io.quayside.core.report;

import io.quayside.core.topology.Resource;

/**
 * One way out of an exchange, and whether a message would take it.
 *
 * @param key that of the binding, if it is one
 */
public record RouteStep(String exchange, Way way, Resource destination, String key, boolean taken, String why) {
    public enum Way {
        BINDING,
        SUBSCRIPTION,
        ALTERNATE
    }
}
