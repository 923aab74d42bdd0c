package io.quayside.admin.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.quayside.core.audit.Actor;
import io.quayside.core.audit.AuditAction;
import io.quayside.core.audit.AuditTrail;
import java.util.function.Consumer;

/** Records the management API's calls that change something, export secrets, or are refused for lack of a right. */
record CallAuditor(AuditTrail trail) {
    /**
     * Returns what must be told the status of the call's response, on the call's worker thread. The query, the body and an
     * error's text are left out, because each may hold a secret.
     */
    Consumer<HttpResponseStatus> begin(Actor actor, ApiRoutes.Match match, String rawPath) {
        boolean isAlwaysRecorded = match.method().equals("GET")
                ? match.flags().contains(ApiRoutes.Flag.EXPORTS_SECRETS)
                : !match.flags().contains(ApiRoutes.Flag.UNAUDITED);
        return status -> {
            if (isAlwaysRecorded || status.equals(HttpResponseStatus.UNAUTHORIZED)) {
                record(
                        actor,
                        AuditAction.of("management.call")
                                .with("method", match.method())
                                .with("path", rawPath)
                                .with("status", status.code()),
                        status);
            }
        };
    }

    private void record(Actor actor, AuditAction call, HttpResponseStatus status) {
        if (status.codeClass() == HttpStatusClass.SUCCESS) {
            trail.record(actor, call);
            trail.backpressure().awaitRelief();
        } else {
            trail.recordRefusal(actor, call, status.reasonPhrase());
        }
    }

    /** For a call that is not recorded. */
    static void ignore(HttpResponseStatus status) {}
}
