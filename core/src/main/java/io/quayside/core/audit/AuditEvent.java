package io.quayside.core.audit;

import io.quayside.core.message.Value;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One entry of the audit trail.
 *
 * @param time in milliseconds since the epoch
 * @param error why the action was refused, or empty if it was done
 */
public record AuditEvent(long time, Actor actor, AuditAction action, String error) {
    public AuditEvent {
        actor = new Actor(AuditAction.cut(actor.user()), actor.host(), actor.protocol());
        error = AuditAction.cut(error);
    }

    public String result() {
        return error.isEmpty() ? "ok" : "refused";
    }

    /** An estimate of the heap that the event takes. */
    public long heapBytes() {
        long bytes = 300 + 2L * (actor.user().length() + error.length());
        for (Value value : action.details().values()) {
            bytes += 100 + 2L * AuditAction.asText(value).length();
        }
        return bytes;
    }

    /** All but the time and the key, under the names that the log and the event exchange share. */
    public Map<String, Value> fields() {
        Map<String, Value> fields = new LinkedHashMap<>();
        fields.put("result", Value.of(result()));
        fields.put("user_who_performed_action", Value.of(actor.user()));
        fields.put("peer_host", Value.of(actor.host()));
        fields.put("protocol", Value.of(actor.protocol()));
        fields.putAll(action.details());
        if (!error.isEmpty()) {
            fields.put("error", Value.of(error));
        }
        return fields;
    }
}
