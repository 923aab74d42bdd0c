package io.quayside.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class QuaysideTest {
    @Test
    void anEmbeddedServerListensUntilItIsClosed() throws IOException {
        InetSocketAddress amqp;
        try (Quayside server = Quayside.builder().inMemory().start();
                Socket socket = new Socket()) {
            amqp = server.addresses().amqp();
            socket.connect(amqp);
            socket.getOutputStream().write("not AMQP".getBytes(US_ASCII));

            assertThat(socket.getInputStream().readAllBytes())
                    .asString(US_ASCII)
                    .startsWith("AMQP");
        }

        assertThatThrownBy(() -> new Socket(amqp.getAddress(), amqp.getPort()).close())
                .isInstanceOf(IOException.class);
    }
}
