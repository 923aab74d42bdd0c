package io.quayside.admin.api.parameters;

import io.quayside.core.audit.AuditAction;

/** RabbitMQ's events for parameters. They leave out the value, which often holds a password. */
final class ParameterActions {
    private ParameterActions() {}

    static AuditAction set(String component, String name) {
        return AuditAction.of("parameter.set").with("component", component).with("name", name);
    }

    static AuditAction cleared(String component, String name) {
        return AuditAction.of("parameter.cleared").with("component", component).with("name", name);
    }
}
