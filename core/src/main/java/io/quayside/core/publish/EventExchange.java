package io.quayside.core.publish;

import io.quayside.core.api.Alarm;
import io.quayside.core.api.Refusal;
import io.quayside.core.audit.AuditEvent;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.state.VhostContext;
import io.quayside.core.topology.ExchangeDefinition;
import java.util.List;
import java.util.Map;

/** Turns audit events into messages on the vhost's event exchange. */
public record EventExchange(VhostContext vhost, Publisher publisher) {
    /**
     * Returns false if nothing is bound.
     *
     * @throws Refusal during an alarm, because no publisher may add to memory or disk then
     */
    public boolean publish(List<AuditEvent> events) {
        if (!vhost.topology().hasEventBindings()) {
            return false;
        }
        Alarm alarm = vhost.alarm().current();
        if (alarm != null) {
            throw new Refusal(Refusal.Reason.EXHAUSTED, "the vhost is " + alarm.text());
        }
        for (AuditEvent event : events) {
            Map<String, Value> headers = event.fields();
            headers.put("timestamp_in_ms", Value.of(event.time()));
            Route route = new Route(ExchangeDefinition.EVENTS, event.action().key());
            publisher.publishIfPossible(vhost.reader().event(event.time(), route, headers));
        }
        return true;
    }
}
