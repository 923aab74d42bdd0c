package io.quayside.identity.ldap;

import com.unboundid.ldap.sdk.ExtendedResult;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPConnectionOptions;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.ResultCode;
import com.unboundid.ldap.sdk.extensions.StartTLSExtendedRequest;
import com.unboundid.util.ssl.HostNameSSLSocketVerifier;
import java.net.URI;
import java.util.List;
import javax.net.ssl.SSLContext;

/** Opens TLS connections to whichever of a directory's servers answers. Thread-safe. */
final class LdapServers {
    private static final int TIMEOUT_MILLIS = 3000;

    private final List<URI> urls;
    private final SSLContext trust;
    private final LDAPConnectionOptions options = new LDAPConnectionOptions();

    /** The server that answered last is tried first, so that a dead one does not delay every login. */
    private volatile int preferred;

    LdapServers(List<URI> urls, SSLContext trust) {
        this.urls = urls;
        this.trust = trust;
        options.setConnectTimeoutMillis(TIMEOUT_MILLIS);
        options.setResponseTimeoutMillis(TIMEOUT_MILLIS);
        options.setUseSynchronousMode(true);
        options.setSSLSocketVerifier(new HostNameSSLSocketVerifier(/* allowWildcards= */ true));
    }

    /** The caller must close the connection. */
    LDAPConnection connect() throws LDAPException {
        int first = preferred;
        for (int tried = 1; ; tried++) {
            int index = (first + tried - 1) % urls.size();
            try {
                LDAPConnection connection = connect(urls.get(index));
                preferred = index;
                return connection;
            } catch (LDAPException e) {
                if (tried == urls.size()) {
                    throw e;
                }
            }
        }
    }

    /** For a server that took a connection and then failed. */
    void preferNext() {
        preferred = (preferred + 1) % urls.size();
    }

    private LDAPConnection connect(URI url) throws LDAPException {
        if (url.getScheme().equals("ldaps")) {
            return new LDAPConnection(
                    trust.getSocketFactory(), options, url.getHost(), url.getPort() < 0 ? 636 : url.getPort());
        }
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
