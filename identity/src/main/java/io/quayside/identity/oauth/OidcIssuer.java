package io.quayside.identity.oauth;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.KeyConverter;
import com.nimbusds.jwt.JWTClaimsSet;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.identity.provider.ProviderHealth;
import io.quayside.identity.provider.ProviderWorkers;
import java.security.Key;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Date;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Verifies that a token is from one issuer, and is valid now. Thread-safe. */
public final class OidcIssuer implements AutoCloseable {
    /** A token that has just been issued must work even if the issuer's clock is ahead. */
    private static final Duration CLOCK_MARGIN = Duration.ofMinutes(1);

    final IssuerHttp http;
    final IssuerMetadataCache metadata;

    private final String name;
    private final InstantSource clock;
    private final ProviderHealth health;
    private final ProviderWorkers workers = new ProviderWorkers("tokens", 1);

    /** Starts to fetch the issuer's keys, and does not wait for them. */
    public OidcIssuer(IssuerSettings settings, InstantSource clock) {
        this.name = settings.name();
        this.clock = clock;
        this.health = new ProviderHealth("issuer", name);
        this.http = new IssuerHttp(settings.trust());
        this.metadata = new IssuerMetadataCache(http, name, health);
    }

    public String name() {
        return name;
    }

    public ProviderHealth.Report health() {
        return health.report();
    }

    /** The caller must check the audience. The future fails with a {@link LoginRefusedException}. */
    CompletableFuture<JWTClaimsSet> verify(UnverifiedToken token) {
        JWSAlgorithm algorithm = token.jwt().getHeader().getAlgorithm();
        if (!token.issuer().equals(name)) {
            return CompletableFuture.failedFuture(
                    token.invalid("the token's issuer is " + token.issuerForMessage() + ", not " + name));
        } else if (!JWSAlgorithm.Family.RSA.contains(algorithm) && !JWSAlgorithm.Family.EC.contains(algorithm)) {
            return CompletableFuture.failedFuture(token.invalid("the token is signed with neither RSA nor ECDSA"));
        }
        // A signature that fails may be from a key that the issuer has added, or has replaced under the same id.
        return isSigned(token, false)
                .thenCompose(isSigned -> isSigned ? CompletableFuture.completedFuture(true) : isSigned(token, true))
                .thenApply(isSigned -> {
                    if (!isSigned) {
                        throw token.invalid("the token's signature matches none of the issuer's keys");
                    }
                    requireCurrent(token);
                    return token.claims();
                });
    }

    private CompletableFuture<Boolean> isSigned(UnverifiedToken token, boolean refetch) {
        return metadata.get(token.subject(), refetch)
                .thenCompose(published -> workers.submit(token.subject(), () -> isSignedByAny(token, published)));
    }

    private static boolean isSignedByAny(UnverifiedToken token, IssuerMetadata published) {
        JWSHeader header = token.jwt().getHeader();
        List<JWK> candidates = new JWKSelector(JWKMatcher.forJWSHeader(header)).select(published.keys());
        return KeyConverter.toJavaKeys(candidates).stream().anyMatch(key -> isSignedBy(token, key));
    }

    private static boolean isSignedBy(UnverifiedToken token, Key key) {
        try {
            return token.jwt()
                    .verify(new DefaultJWSVerifierFactory()
                            .createJWSVerifier(token.jwt().getHeader(), key));
        } catch (JOSEException unsuitableKey) {
            return false;
        }
    }

    @SuppressWarnings("JavaUtilDate") // Nimbus gives times as dates.
    private void requireCurrent(UnverifiedToken token) {
        Date expiry = token.claims().getExpirationTime();
        Date start = token.claims().getNotBeforeTime();
        if (expiry == null) {
            throw token.invalid("the token has no expiry");
        } else if (!expiry.toInstant().isAfter(clock.instant())) {
            throw new LoginRefusedException(
                    LoginRefusedException.Kind.EXPIRED_TOKEN,
                    token.subject(),
                    "the token expired at " + expiry.toInstant());
        } else if (start != null && start.toInstant().isAfter(clock.instant().plus(CLOCK_MARGIN))) {
            throw token.invalid("the token is not valid before " + start.toInstant());
        }
    }

    @Override
    public void close() {
        metadata.close();
        workers.close();
    }
}
