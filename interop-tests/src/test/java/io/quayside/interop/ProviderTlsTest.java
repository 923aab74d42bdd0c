package io.quayside.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.examples.Endpoints;
import io.quayside.jms.QuaysideConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Our provider, through a relay that ends TLS with a certificate for 127.0.0.1 alone. */
class ProviderTlsTest {
    private static final String PASSWORD = "secret";

    @TempDir
    static Path directory;

    private static Path store;
    private static Relay relay;

    @BeforeAll
    static void listen() throws Exception {
        store = directory.resolve("server.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=ip:" + Endpoints.HOST,
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        relay = new Relay(context.getServerSocketFactory());
    }

    @AfterAll
    static void close() throws IOException {
        relay.close();
    }

    private static ConnectionFactory factory(String host, boolean trusting) {
        return new QuaysideConnectionFactory("amqps://" + host + ":" + relay.port()
                + (trusting ? "?trustStore=" + store + "&trustStorePassword=" + PASSWORD : ""));
    }

    @Test
    void messagesPassToAServerThatIsTrusted() {
        try (JMSContext context = factory(Endpoints.HOST, true).createContext()) {
            Destination queue = context.createTemporaryQueue();

            context.createProducer().send(queue, "x".repeat(200_000));

            assertThat(context.createConsumer(queue).receiveBody(String.class)).hasSize(200_000);
        }
    }

    @Test
    void anUnknownCertificateOrOneForAnotherNameIsRefused() {
        assertThatThrownBy(factory(Endpoints.HOST, false)::createConnection).hasMessageContaining("certification path");
        assertThatThrownBy(factory("localhost", true)::createConnection).hasMessageContaining("matching localhost");
    }
}
