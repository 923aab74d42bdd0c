package io.quayside.core.report;

import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Policy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** @param isArchiving false if there is no archive, or the archive takes no more messages */
public record ExchangeReport(
        String vhost,
        ExchangeDefinition definition,
        List<Policy> policies,
        @Nullable String alternate,
        EventCounts counts,
        List<Protocol> producerProtocols,
        @Nullable StreamReport archive,
        boolean isArchiving) {
    public String name() {
        return definition.name();
    }
}
