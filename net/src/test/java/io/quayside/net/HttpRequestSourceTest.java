package io.quayside.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpRequestSourceTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            localhost:15672        | User-Agent       | curl/8                    | true
            an-alias.example:9324  | User-Agent       | aws-cli/2                 | true
            localhost:15672        | Forwarded        | for=192.0.2.1             | false
            localhost:15672        | X-Forwarded-For  | 127.0.0.1                 | false
            localhost:15672        | x-FORWARDED-for  | ''                        | false
            localhost:15672        | X-Forwarded-Proto | https                    | false
            localhost:15672        | X-Real-IP        | 192.0.2.1                 | false
            localhost:15672        | Via              | 1.1 proxy                 | false
            localhost:15672        | User-Agent       | Mozilla/5.0               | true
            LOCALHOST              | Accept-Language  | en                        | true
            broker.localhost:15672 | Accept-Language  | en                        | true
            127.0.0.2:15672        | Origin           | http://127.0.0.2:15672    | true
            [::1]:15672            | Accept-Language  | en                        | true
            rebound.example:15672  | User-Agent       | Mozilla/5.0               | false
            rebound.example:15672  | Accept-Language  | ''                        | false
            rebound.example        | Origin           | http://rebound.example    | false
            localhost.example      | Accept-Language  | en                        | false
            127.0.0.1.example      | Accept-Language  | en                        | false
            0.0.0.0:9324           | Accept-Language  | en                        | false
            localhost:9324         | Sec-Fetch-Site   | none                      | true
            localhost:9324         | Sec-Fetch-Site   | cross-site                | false
            localhost:9324         | Origin           | https://elsewhere.example | false
            """)
    void aRequestFromLoopbackIsLocalUnlessItIsMadeForSomeoneElse(
            String host, String header, String value, boolean isLocal) {
        HttpHeaders headers = new DefaultHttpHeaders().add("Host", host).add(header, value);

        assertThat(source("127.0.0.1", headers, TrustedProxies.NONE).address().isLoopbackAddress())
                .isEqualTo(isLocal);
    }

    private static HttpRequestSource source(String peer, HttpHeaders headers, TrustedProxies proxies) {
        InetSocketAddress socket = new InetSocketAddress(NetUtil.createInetAddressFromIpAddressString(peer), 1);
        return HttpRequestSource.of(
                new ClientOrigin(socket, socket, "", Optional.empty(), Optional.empty()), headers, proxies);
    }

    private static TrustedProxies trusting(ForwardedHeader header) {
        return new TrustedProxies(
                List.of(Subnet.parse("192.0.2.1").orElseThrow()),
                List.of(Subnet.parse("10.0.0.0/8").orElseThrow()),
                header);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            192.0.2.9 | X_FORWARDED_FOR | 198.51.100.7                              | 192.0.2.9
            192.0.2.1 | X_FORWARDED_FOR | 198.51.100.7                              | 192.0.2.1
            10.0.0.1  | X_FORWARDED_FOR | 198.51.100.7                              | 198.51.100.7
            10.0.0.1  | X_FORWARDED_FOR | 203.0.113.1, 198.51.100.7:4711, 10.0.0.2  | 198.51.100.7
            10.0.0.1  | X_FORWARDED_FOR | 10.0.0.3,10.0.0.2                         | 10.0.0.3
            10.0.0.1  | X_FORWARDED_FOR | 2001:db8::1                               | 2001:db8::1
            10.0.0.1  | X_FORWARDED_FOR | 127.0.0.1                                 | 0.0.0.0
            10.0.0.1  | X_FORWARDED_FOR | ::ffff:127.0.0.1                          | 0.0.0.0
            10.0.0.1  | X_FORWARDED_FOR | 203.0.113.1, localhost                    | 0.0.0.0
            10.0.0.1  | FORWARDED       | For="[2001:db8::1]:4711";proto=https      | 2001:db8::1
            10.0.0.1  | FORWARDED       | for="203.0.113.1, for=198.51.100.7        | 198.51.100.7
            10.0.0.1  | FORWARDED       | for=198.51.100.7;host=",for=10.9.9.9;a="  | 0.0.0.0
            10.0.0.1  | FORWARDED       | for=_hidden                               | 0.0.0.0
            """)
    void onlyATrustedProxyNamesItsClient(String peer, ForwardedHeader header, String value, String address) {
        HttpHeaders headers = new DefaultHttpHeaders().add(header.label, value);
        assertThat(NetUtil.toAddressString(
                        source(peer, headers, trusting(header)).address()))
                .isEqualTo(address);
    }

    @Test
    void theHeaderThatTheProxyDoesNotWriteIsNotRead() {
        HttpHeaders headers = new DefaultHttpHeaders()
                .add("Forwarded", "for=203.0.113.1;proto=https")
                .add("X-Forwarded-For", "198.51.100.7")
                .add("X-Forwarded-Proto", "https, http");
        HttpRequestSource source = source("10.0.0.1", headers, trusting(ForwardedHeader.X_FORWARDED_FOR));
        assertThat(source.client().getHostAddress()).isEqualTo("198.51.100.7");
        assertThat(source.isSecure()).isFalse();
        assertThat(source("10.0.0.1", headers, trusting(ForwardedHeader.FORWARDED))
                        .isSecure())
                .isTrue();
    }
}
