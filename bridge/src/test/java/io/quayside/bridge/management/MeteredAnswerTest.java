package io.quayside.bridge.management;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class MeteredAnswerTest {
    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aBodyThatStallsAfterItsHeadersTimesOut() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write('[');
            exchange.getResponseBody().flush();
        });
        server.start();
        URI url = new URI(
                "http", null, loopback.getHostAddress(), server.getAddress().getPort(), "/", null, null);
        try (InputStream answer = new MeteredAnswer(
                HttpClient.newHttpClient()
                        .send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.ofInputStream())
                        .body(),
                ReadMeter.UNLIMITED,
                Duration.ofMillis(100))) {
            assertThatThrownBy(answer::readAllBytes).isInstanceOf(HttpTimeoutException.class);
        } finally {
            server.stop(0);
        }
    }
}
