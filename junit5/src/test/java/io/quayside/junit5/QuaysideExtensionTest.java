package io.quayside.junit5;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.quayside.gateway.Quayside;
import io.quayside.gateway.QuaysideBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QuaysideExtensionTest {
    @RegisterExtension
    static final QuaysideExtension QUAYSIDE = new QuaysideExtension(QuaysideBuilder::acceptAnyCredentials);

    private static final List<Quayside> GIVEN = new ArrayList<>();

    private static Connection connect(Quayside server) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(server.amqpUrl());
        factory.setUsername("anyone");
        return factory.newConnection();
    }

    /** Returns how many it then holds. */
    private static long addMessage(Quayside server) throws Exception {
        try (Connection connection = connect(server)) {
            var channel = connection.createChannel();
            channel.queueDeclare("q", true, false, false, null);
            channel.basicPublish("", "q", null, new byte[1]);
            return channel.messageCount("q");
        }
    }

    @RepeatedTest(2)
    void eachTestHasAServerOfItsOwn(Quayside server) throws Exception {
        GIVEN.add(server);

        assertThat(addMessage(server)).isOne();
    }

    @Test
    void eachUrlLeadsToItsDoor(Quayside server) throws Exception {
        addMessage(server);

        assertThat(get(server.httpUrl().resolve("/?Action=ListQueues"))).contains("/000000000000/q</QueueUrl>");
        assertThat(get(server.adminUrl().resolve("/health/ready"))).contains("\"ok\"");
    }

    private static String get(URI url) throws IOException {
        try (InputStream answer = url.toURL().openStream()) {
            return new String(answer.readAllBytes(), UTF_8);
        }
    }

    @Nested
    class WhereTheClassAsks {
        @BeforeAll
        static void fill(Quayside server) throws Exception {
            GIVEN.add(server);
            addMessage(server);
        }

        @RepeatedTest(2)
        void itsTestsShareOne(Quayside server) throws Exception {
            assertThat(addMessage(server)).isGreaterThan(1);
        }
    }

    @AfterAll
    static void allAreClosed() {
        assertThat(GIVEN)
                .isNotEmpty()
                .allSatisfy(server -> assertThatThrownBy(() -> connect(server)).isInstanceOf(IOException.class));
    }
}
