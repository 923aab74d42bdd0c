package io.quayside.interop.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.TestCertificate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of proxy connects from a loopback address of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ProxyTest {
    private static final String TCP_PROXY = "127.0.0.2";
    private static final String HTTP_PROXY = "127.0.0.3";
    private static final String CLIENT = "192.0.2.7";
    private static final String VERSION_1 = "PROXY TCP4 " + CLIENT + " 192.0.2.1 4711 5672\r\n";

    /** The same client in binary, with a field that says that it used TLSv1.3. */
    private static final String VERSION_2 = "\r\n\r\n\0\r\nQUIT\n\41\21\0\36" + "\300\0\2\7\300\0\2\1\22\147\26\50"
            + "\40\0\17\1\0\0\0\0\41\0\7TLSv1.3";

    @AutoClose
    private Server server;

    private final int tlsPort = LoopbackPorts.freePorts(1)[0];
    private SSLContext tls;
    private ManagementApiClient guest;

    @BeforeAll
    void start(@TempDir Path files) throws Exception {
        Assumptions.assumeTrue(OS.LINUX.isCurrentOs(), "only Linux has more loopback addresses by default");
        TestCertificate authority = TestCertificate.authority();
        TestCertificate own = authority.issue("CN=server", "EC");
        tls = authority.trustedBy(null);
        server = QuaysideJar.startWith(Map.of(
                "proxy-protocol-from",
                TCP_PROXY,
                "trusted-proxies",
                HTTP_PROXY + "/32",
                "tls-certificate",
                Files.writeString(files.resolve("pem"), own.certificatePem() + own.keyPem())
                        .toString(),
                "amqp-tls-port",
                "0",
                "http-tls-port",
                "0",
                "admin-tls-port",
                "" + tlsPort));
        guest = new ManagementApiClient(server.endpoints(), "guest", "guest");
        guest.load(
                "{'users':[{'name':'app','password':'guest','tags':'management'}],'permissions':[{'user':'app','vhost':'/','configure':'','write':'','read':''}]}");
    }

    private static Socket connectFrom(String proxy, int port, String header) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port, InetAddress.getByName(proxy), 0);
        socket.setSoTimeout(30_000);
        socket.getOutputStream().write(header.getBytes(ISO_8859_1));
        return socket;
    }

    private static String whoami(String user, String headers) {
        return "GET /api/whoami HTTP/1.0\r\nAuthorization: Basic %s\r\n%s\r\n"
                .formatted(Base64.getEncoder().encodeToString((user + ":guest").getBytes(UTF_8)), headers);
    }

    private String exchange(String proxy, String bytes) throws IOException {
        try (Socket socket = connectFrom(proxy, server.endpoints().adminPort(), bytes)) {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private ConnectionFactory throughProxy(String user, String header) {
        ConnectionFactory factory = new ManagementApiClient(server.endpoints(), user, "guest").rabbit();
        factory.setSocketFactory(new SocketFactory() {
            @Override
            public Socket createSocket() {
                return new Socket() {
                    @Override
                    public void connect(SocketAddress endpoint, int timeout) throws IOException {
                        bind(new InetSocketAddress(TCP_PROXY, 0));
                        super.connect(endpoint, timeout);
                        getOutputStream().write(header.getBytes(ISO_8859_1));
                    }
                };
            }

            @Override
            public Socket createSocket(String host, int port) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Socket createSocket(InetAddress host, int port) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Socket createSocket(String host, int port, InetAddress local, int localPort) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
                throw new UnsupportedOperationException();
            }
        });
        return factory;
    }

    @ParameterizedTest
    @ValueSource(strings = {VERSION_1, VERSION_2})
    void aProxiedClientHasItsOwnAddressAndIsNotLocal(String header) throws Exception {
        try (Connection connection = throughProxy("app", header).newConnection()) {
            assertThat(connection.isOpen()).isTrue();
            await().untilAsserted(() -> assertThat(guest.json("connections"))
                    .singleElement()
                    .satisfies(listed -> {
                        assertThat(listed.path("name").asText()).startsWith(CLIENT + ":4711");
                        assertThat(listed.path("ssl").asBoolean()).isEqualTo(header.equals(VERSION_2));
                    }));
        }
        assertThatThrownBy(throughProxy("guest", header)::newConnection).hasStackTraceContaining("ACCESS_REFUSED");
        assertThat(exchange(TCP_PROXY, header + whoami("app", ""))).contains(" 200 ");
        assertThat(exchange(TCP_PROXY, header + whoami("guest", ""))).contains(" 401 ");
    }

    @Test
    void theHeaderComesBeforeTls() throws Exception {
        try (Socket socket = tls.getSocketFactory()
                .createSocket(connectFrom(TCP_PROXY, tlsPort, VERSION_1), Endpoints.HOST, tlsPort, true)) {
            socket.getOutputStream().write(whoami("over-tls", "").getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                    .endsWith(" 401");
        }
        assertThat(auditedHost("over-tls")).isEqualTo(CLIENT);
    }

    @Test
    void theHeaderIsRequiredOfAProxyAndRefusedOfAnyoneElse() throws Exception {
        assertThat(exchange(TCP_PROXY, whoami("app", ""))).isEmpty();
        assertThat(exchange(HTTP_PROXY, VERSION_1 + whoami("app", ""))).contains(" 400 ");

        await().untilAsserted(() -> assertThat(Files.readString(QuaysideJar.LOG, ISO_8859_1))
                .containsPattern(TCP_PROXY + ":\\d+: it is in --proxy-protocol-from")
                .containsPattern(HTTP_PROXY + ":\\d+ starts with a PROXY header"));
    }

    @Test
    void onlyATrustedProxysHeaderReachesTheAuditTrail() throws Exception {
        String header = "X-Forwarded-For: 203.0.113.1, 198.51.100.9\r\n";
        exchange(HTTP_PROXY, whoami("by-http-proxy", header));
        exchange(TCP_PROXY, VERSION_1 + whoami("by-tcp-proxy", header));
        exchange(Endpoints.HOST, whoami("by-no-proxy", header));

        assertThat(auditedHost("by-http-proxy")).isEqualTo("198.51.100.9");
        assertThat(auditedHost("by-tcp-proxy")).isEqualTo(CLIENT);
        assertThat(auditedHost("by-no-proxy")).isEqualTo(Endpoints.HOST);
    }

    private String auditedHost(String user) throws Exception {
        return guest.json("audit")
                .valueStream()
                .filter(event -> event.path("user").asText().equals(user))
                .findFirst()
                .orElseThrow()
                .path("host")
                .asText();
    }
}
