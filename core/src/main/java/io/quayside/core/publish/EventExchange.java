package io.quayside.core.publish;

import static java.util.Objects.requireNonNull;

import io.quayside.core.audit.AuditEvent;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.routing.Exchange;
import io.quayside.core.state.VhostContext;
import io.quayside.core.topology.ExchangeDefinition;
import java.util.List;
import java.util.Map;

/** Turns audit events into messages on the vhost's event exchange. */
public record EventExchange(VhostContext vhost, Publisher publisher) {
    /** During an alarm the events are dropped, because no publisher may add to memory or disk then. */
    public void publish(List<AuditEvent> events) {
        Exchange exchange = requireNonNull(vhost.topology().exchange(ExchangeDefinition.EVENTS));
        if (exchange.isUnused() || vhost.alarm().current() != null) {
            return;
        }
        for (AuditEvent event : events) {
            Map<String, Value> headers = event.fields();
            headers.put("timestamp_in_ms", Value.of(event.time()));
            Route route = new Route(ExchangeDefinition.EVENTS, event.action().key());
            publisher.publishIfPossible(vhost.reader().event(event.time(), route, headers));
        }
    }
}
