package io.quayside.admin.http;

import io.quayside.core.audit.AuditTrail;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.memory.MemoryClaim;
import io.quayside.net.TrustedProxies;
import java.util.concurrent.Executor;

/** The state that all connections to the management port share. */
public final class ManagementContext {
    /** This much of each request is not charged to the budget, so ordinary requests never fail for lack of memory. */
    private static final int UNCHARGED_REQUEST_BYTES = 128 << 10;

    private static final int MAX_LOGIN_BYTES = 16 << 10;

    final ApiRoutes routes;
    final ApiAuthenticator authenticator;
    final TrustedProxies proxies;
    final CallAuditor auditor;
    final PerCallerExecutor executor;

    private final MemoryAccount memory;
    private final int maxMessageBytes;

    /** @param threads runs the request handlers, which may block */
    public ManagementContext(
            ApiRoutes routes,
            ApiAuthenticator authenticator,
            TrustedProxies proxies,
            AuditTrail audit,
            Executor threads,
            MemoryAccount memory,
            int maxMessageBytes) {
        this.memory = memory;
        this.routes = routes;
        this.proxies = proxies;
        this.authenticator = authenticator;
        this.auditor = new CallAuditor(audit);
        this.executor = new PerCallerExecutor(threads);
        this.maxMessageBytes = maxMessageBytes;
    }

    MemoryClaim newClaim() {
        return new MemoryClaim(memory, UNCHARGED_REQUEST_BYTES);
    }

    /** The limit is below the message size limit, because parsed JSON takes several times the size of its text. */
    int maxBodyBytes(ApiRoutes.Match match) {
        if (match.role() == ApiRole.LOGGING_IN) {
            return MAX_LOGIN_BYTES;
        }
        return match.flags().contains(ApiRoutes.Flag.LARGE_BODY) ? maxMessageBytes / 2 : UNCHARGED_REQUEST_BYTES;
    }
}
