package io.quayside.identity.ldap;

import com.unboundid.ldap.sdk.ExtendedResult;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPConnectionOptions;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.extensions.StartTLSExtendedRequest;
import com.unboundid.util.ssl.HostNameSSLSocketVerifier;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;

/** Asks whichever of a directory's servers answers, over TLS. Thread-safe. */
final class LdapServers {
    private static final int TIMEOUT_MILLIS = 3000;

    private final List<URI> urls;
    private final SSLContext trust;

    /** The server after the last one that failed is tried first, so that a dead one does not delay every login. */
    private volatile int preferred;

    @FunctionalInterface
    interface Query<T> {
        T run(LDAPConnection connection) throws LDAPException;
    }

    LdapServers(List<URI> urls, SSLContext trust) {
        this.urls = urls;
        this.trust = trust;
    }

    /**
     * Runs the query on a new connection. If a server fails at any step, the whole query goes to the next server.
     *
     * @throws IOException with the problem of each server, if all have failed
     */
    <T> T ask(Query<T> query) throws IOException {
        int first = preferred;
        List<String> problems = new ArrayList<>();
        for (int tried = 0; tried < urls.size(); tried++) {
            int index = (first + tried) % urls.size();
            try (LDAPConnection connection = connect(urls.get(index))) {
                return query.run(connection);
            } catch (LDAPException e) {
                preferred = (index + 1) % urls.size();
                problems.add(urls.get(index) + ": " + e.getMessage());
            }
        }
        throw new IOException(String.join("; ", problems));
    }

    private LDAPConnection connect(URI url) throws LDAPException {
        LDAPConnectionOptions options = new LDAPConnectionOptions();
        options.setResponseTimeoutMillis(TIMEOUT_MILLIS);
        options.setUseSynchronousMode(true);
        options.setSSLSocketVerifier(new HostNameSSLSocketVerifier(/* allowWildcards= */ true));
        if (url.getScheme().equals("ldaps")) {
            // The factory has its own time limits, and a socket that it made after UnboundID's would never be closed.
            options.setConnectTimeoutMillis(0);
            return new LDAPConnection(
                    new LdapsSocketFactory(trust, TIMEOUT_MILLIS),
                    options,
                    url.getHost(),
                    url.getPort() < 0 ? 636 : url.getPort());
        }
        options.setConnectTimeoutMillis(TIMEOUT_MILLIS);
        LDAPConnection connection = new LDAPConnection(options, url.getHost(), url.getPort() < 0 ? 389 : url.getPort());
        try {
            ExtendedResult result = connection.processExtendedOperation(new StartTLSExtendedRequest(trust));
            if (!result.getResultCode().equals(ResultCode.SUCCESS)) {
                throw new LDAPException(result);
            }
            return connection;
        } catch (LDAPException e) {
            connection.close();
            throw new LDAPException(e.getResultCode(), "StartTLS failed: " + e.getMessage(), e);
        }
    }
}
