package io.quayside.admin.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditTrail;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Records the management API's calls in the audit trail. */
record CallAuditor(AuditTrail trail) {
    /** These calls send and receive messages, which is not recorded at any protocol. */
    private static final Pattern MESSAGE_TRAFFIC = Pattern.compile(
            "POST /api/(exchanges/:vhost/:name/(publish|route)|queues/:vhost/:name/(get|leases|settlements))");

    /** These calls change nothing, but hand out secrets. */
    private static final Pattern EXPORTS = Pattern.compile("GET /api/(backup|definitions|all-configuration).*");

    /**
     * Returns what must be told the status of the call's response. The query, the body and an error's text are left out,
     * because each may hold a secret.
     */
    Consumer<HttpResponseStatus> begin(Actor actor, ApiRoutes.Match match, String rawPath) {
        String route = match.route();
        boolean isRecorded = route.startsWith("GET ")
                ? EXPORTS.matcher(route).matches()
                : !MESSAGE_TRAFFIC.matcher(route).matches();
        if (!isRecorded) {
            return CallAuditor::ignore;
        }
        AuditAction call = AuditAction.of("management.call")
                .with("method", route.substring(0, route.indexOf(' ')))
                .with("path", rawPath);
        return status -> {
            if (status.codeClass() == HttpStatusClass.SUCCESS) {
                trail.record(actor, call.with("status", status.code()));
            } else {
                trail.recordRefusal(actor, call.with("status", status.code()), status.reasonPhrase());
            }
        };
    }

    /** For a call that is not recorded. */
    static void ignore(HttpResponseStatus status) {}
}
