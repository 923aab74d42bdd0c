package io.quayside.fuzz;

import static io.quayside.fuzz.ParsersTest.texts;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.NetUtil;
import io.quayside.core.access.Access;
import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.Grant;
import io.quayside.core.access.Identity;
import io.quayside.core.access.LoginRefusedException;
import io.quayside.core.access.Principal;
import io.quayside.core.access.Scopes;
import io.quayside.identity.oauth.OAuthSettings;
import io.quayside.identity.oauth.TokenScopes;
import io.quayside.identity.oauth.WebIdentityTokens;
import io.quayside.identity.role.RoleSessionTokens;
import io.quayside.mapping.json.Json;
import io.quayside.net.ClientOrigin;
import io.quayside.net.ForwardedHeader;
import io.quayside.net.HttpRequestSource;
import io.quayside.net.Subnet;
import io.quayside.net.TrustedProxies;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** What a client, a proxy or an issuer says about who is logging in. */
class LoginInputTest {
    private static final String MINUTE = "1m";
    private static final InetSocketAddress PROXY =
            new InetSocketAddress(NetUtil.createInetAddressFromIpAddressString("10.0.0.1"), 1);
    private static final List<Subnet> PROXIES =
            List.of(Subnet.parse("10.0.0.0/8").orElseThrow());

    static Stream<byte[]> claims() {
        return texts(
                "{`sub`:`a`,`scope`:`q.read:{vhost}/{sub}-*/%2F q.tag:management`,`a`:{`b`:[`ops`,{`q`:`write:*/*`}]},`authorization_details`:[{`type`:`t`,`locations`:[`cluster:q*/vhost:v/queue:a`],`actions`:`read`}]}");
    }

    @MethodSource("claims")
    @FuzzTest(maxDuration = MINUTE)
    void scopes(byte[] input) {
        JsonNode claims;
        try {
            claims = Json.MAPPER.readTree(input);
        } catch (IOException notJson) {
            return;
        }
        OAuthSettings settings = new OAuthSettings(
                null, "q", "q.", List.of("a.b"), Map.of("ops", List.of("read:*/{sub}")), List.of(), "t", null);
        List<String> scopes = new TokenScopes(settings).of(claims).toList();
        Principal user = new Authenticator(Catalog.EMPTY, false, InstantSource.system())
                .principal(new Identity("a", new Grant(Grant.Source.TOKEN, scopes, Grant.NEVER)), "%/*");
        assertThat(scopes).allMatch(Scopes::isKnown);
        if (user.mayUseTopic(Access.READ, "a-b", "/")) {
            assertThat(user.may(Access.READ, "a-b")).isTrue();
        }
    }

    static Stream<byte[]> tokens() {
        return texts(
                "{`alg`:`HS256`,`kid`:`k`,`jwk`:{`kty`:`oct`,`k`:`AA`}}\n{`iss`:`i`,`sub`:`s`,`aud`:[`a`],`exp`:1}");
    }

    /** Each line is one part of the token, before base64. */
    @MethodSource("tokens")
    @FuzzTest(maxDuration = MINUTE)
    void token(byte[] input) {
        String token = new String(input, ISO_8859_1)
                .lines()
                .map(part -> Base64.getUrlEncoder().withoutPadding().encodeToString(part.getBytes(ISO_8859_1)))
                .collect(Collectors.joining(".", "", ".AAAA"));
        assertThat(new RoleSessionTokens(new byte[32], "").read(token)).isEmpty();
        assertThatThrownBy(WebIdentityTokens.NONE.verify(token)::join).hasCauseInstanceOf(LoginRefusedException.class);
    }

    static Stream<byte[]> forwardedHeaders() {
        return texts("203.0.113.1:80, [::1]:2, 10.0.0.2", "for=`[2001:db8::1]:4711`;proto=https, for=127.0.0.1");
    }

    /** The input is what the client sent, and the proxy appends the client's real address to it. */
    @MethodSource("forwardedHeaders")
    @FuzzTest(maxDuration = MINUTE)
    void forwardedHeader(byte[] input) {
        String sent = new String(input, ISO_8859_1);
        for (ForwardedHeader header : ForwardedHeader.values()) {
            HttpHeaders headers = new DefaultHttpHeaders();
            try {
                headers.add(header.label, sent);
            } catch (IllegalArgumentException notHttp) {
                return;
            }
            assertThat(addressOf(header, headers).isLoopbackAddress()).isFalse();
            headers.set(header.label, sent + (header == ForwardedHeader.FORWARDED ? ", for=" : ", ") + "192.0.2.7");
            assertThat(addressOf(header, headers).getHostAddress()).isEqualTo("192.0.2.7");
        }
    }

    private static InetAddress addressOf(ForwardedHeader header, HttpHeaders headers) {
        ClientOrigin origin = new ClientOrigin(PROXY, PROXY, "", Optional.empty(), Optional.empty());
        return HttpRequestSource.of(origin, headers, new TrustedProxies(List.of(), PROXIES, header))
                .address();
    }
}
