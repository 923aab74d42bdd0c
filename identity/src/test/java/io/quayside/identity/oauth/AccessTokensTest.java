package io.quayside.identity.oauth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import io.quayside.core.access.Grant;
import io.quayside.core.access.Identity;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.access.LoginRefusedException.Kind;
import io.quayside.identity.provider.ProviderHealth;
import io.quayside.testsupport.TestIssuer;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class AccessTokensTest {
    @AutoClose
    private TestIssuer provider;

    @AutoClose
    private OidcIssuer issuer;

    private AccessTokens tokens;

    @BeforeEach
    void start() throws Exception {
        provider = new TestIssuer();
        IssuerSettings settings = new IssuerSettings(URI.create(provider.url() + "/"), SSLContext.getDefault());
        issuer = new OidcIssuer(settings, InstantSource.system());
        tokens = new AccessTokens(
                issuer,
                new OAuthSettings(
                        settings, "quayside", "quayside.", List.of(), Map.of(), List.of("email"), null, null));
    }

    private void assertRefused(String token, Kind kind, String reason) {
        LoginRefusedException refusal = LoginRefusedException.from(catchThrowable(tokens.verify(token)::join));
        assertThat(refusal.kind()).isEqualTo(kind);
        assertThat(refusal.reason()).contains(reason).doesNotContain(token);
    }

    @Test
    void aTokenGivesItsUserScopesAndExpiry() {
        String token = provider.sign(provider.claims("app", "read:*/*")
                .audience(List.of("other", "quayside"))
                .claim("exp", 1L << 32));
        assertThat(tokens.isToken(token + "\r\n")).isTrue();
        assertThat(tokens.isToken("e.g.password")).isFalse();
        assertThat(tokens.verify(token + "\r\n").join())
                .isEqualTo(new Identity("app", new Grant(Grant.Source.TOKEN, List.of("read:*/*"), 1000L << 32)));
        assertThat(tokens.verify(provider.sign(provider.claims("app").claim("email", "a@b")))
                        .join()
                        .user())
                .isEqualTo("a@b");
        assertThat(tokens.verify(provider.sign(provider.claims(null).claim("client_id", "c")))
                        .join()
                        .user())
                .isEqualTo("c");
    }

    @Test
    void aTokenThatIsNotForThisServerNowIsRefusedByItsCause() {
        assertRefused(provider.expiringIn(-1, provider.claims("app")), Kind.EXPIRED_TOKEN, "expired at");
        assertRefused(provider.sign(provider.claims("app").claim("exp", null)), Kind.INVALID_TOKEN, "no expiry");
        assertRefused(
                provider.sign(provider.claims("app").claim("nbf", 1L << 32)), Kind.INVALID_TOKEN, "not valid before");
        assertRefused(
                provider.sign(provider.claims("app").audience("quayside2")),
                Kind.INVALID_TOKEN,
                "audience is [quayside2]");
        assertRefused(provider.sign(provider.claims("app").claim("aud", null)), Kind.INVALID_TOKEN, "audience");
        assertRefused(
                provider.sign(provider.claims("app").issuer(provider.url() + "2")),
                Kind.INVALID_TOKEN,
                "issuer is " + provider.url() + "2, not " + provider.url());
        assertRefused(provider.sign(provider.claims("app").issuer("a\nb")), Kind.INVALID_TOKEN, "issuer is unreadable");
        assertRefused(provider.sign(provider.claims(null)), Kind.INVALID_TOKEN, "neither sub nor client_id");
        assertRefused(provider.token("a".repeat(256)), Kind.INVALID_TOKEN, "longer than 255");
        assertRefused(provider.token("app", "x".repeat(32 << 10)), Kind.INVALID_TOKEN, "longer than 32768");
    }

    @Test
    void aForgedTokenIsRefused() throws Exception {
        JWTClaimsSet.Builder claims = provider.claims("app", "tag:administrator");
        assertRefused(provider.sign(claims, TestIssuer.newKey()), Kind.INVALID_TOKEN, "signature");
        assertRefused(new PlainJWT(claims.build()).serialize(), Kind.INVALID_TOKEN, "not a signed JWT");

        SignedJWT byPublicKey = new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), claims.build());
        byPublicKey.sign(new MACSigner(provider.key().toPublicKey().getEncoded()));
        assertRefused(byPublicKey.serialize(), Kind.INVALID_TOKEN, "neither RSA nor ECDSA");
    }

    @Test
    void aNewKeyWorksAtOnceAndEndsTheKeyThatItReplaces() {
        String old = provider.token("app");
        tokens.verify(old).join();
        provider.rotateKey();
        assertThat(tokens.verify(provider.token("app")).join().user()).isEqualTo("app");
        assertRefused(old, Kind.INVALID_TOKEN, "signature");
    }

    @Test
    void forgedTokensShareTheirFetchesAndDelayNoValidToken() {
        tokens.verify(provider.token("app")).join();
        String forged = provider.sign(provider.claims("app"), TestIssuer.newKey());
        Runnable resume = provider.stall();
        int earlier = provider.requests().size();

        List<CompletableFuture<Identity>> flood =
                Stream.generate(() -> tokens.verify(forged)).limit(200).toList();
        assertThat(tokens.verify(provider.token("app")).join().user()).isEqualTo("app");
        assertThat(flood).noneMatch(CompletableFuture::isDone);

        resume.run();
        flood.forEach(attempt -> assertThatThrownBy(attempt::join).hasMessageContaining("signature"));
        assertThat(provider.requests().size() - earlier).isLessThanOrEqualTo(6);
    }

    @Test
    void knownKeysOutlastAnOutageAndNewOnesWorkAfterIt() {
        String known = provider.token("app");
        tokens.verify(known).join();
        provider.setDown(true);
        provider.rotateKey();

        assertRefused(provider.token("app"), Kind.UNAVAILABLE, "answers 503");
        assertThat(issuer.health().state()).isEqualTo(ProviderHealth.State.DOWN);
        assertThat(tokens.verify(known).join().user()).isEqualTo("app");

        provider.setDown(false);
        assertThat(tokens.verify(provider.token("app")).join().user()).isEqualTo("app");
        assertThat(issuer.health().state()).isEqualTo(ProviderHealth.State.UP);
    }

    @Test
    void aWebIdentityFromAnIssuerThatNoOptionNamesCausesNoCall() throws Exception {
        try (TestIssuer stranger = new TestIssuer()) {
            assertThatThrownBy(new WebIdentityTokens(List.of(issuer)).verify(stranger.token("app"))::join)
                    .hasMessageContaining("--web-identity-issuers");
            assertThat(stranger.requests()).isEmpty();
        }
    }

    @Test
    void anIssuerThatHasStoppedIsDescribedInWords() {
        tokens.verify(provider.token("app")).join();
        provider.rotateKey();
        provider.close();

        assertRefused(provider.token("app"), Kind.UNAVAILABLE, "its port takes no connection");
    }
}
