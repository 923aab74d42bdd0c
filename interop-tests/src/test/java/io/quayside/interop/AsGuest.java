package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.examples.Endpoints;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;

/** Gives each test a name of its own, and AWS and RabbitMQ clients on the shared server. */
abstract class AsGuest {
    final Endpoints server = QuaysideJar.shared();
    final AwsClients aws = new AwsClients(server, "guest");
    final SqsClient sqs = aws.sqs;
    final SnsClient sns = aws.sns;
    final String name = QuaysideJar.uniqueName();
    final Management management = new Management(server, "guest", "guest");
    Channel channel;
    private Connection connection;

    @BeforeEach
    void connect() throws Exception {
        connection = server.rabbit().newConnection();
        channel = connection.createChannel();
        channel.confirmSelect();
    }

    @AfterEach
    void disconnect() throws IOException {
        aws.close();
        connection.close();
    }

    /** Returns once it is confirmed. */
    void publish(String exchange, String key, AMQP.BasicProperties.Builder properties, String body) throws Exception {
        channel.basicPublish(exchange, key, properties.deliveryMode(2).build(), body.getBytes(UTF_8));
        channel.waitForConfirmsOrDie();
    }

    static AMQP.BasicProperties.Builder headers(Map<String, Object> headers) {
        return new AMQP.BasicProperties.Builder().headers(headers);
    }

    /** Applies to whatever has this test's name in its own. */
    void govern(String definition) throws Exception {
        management.must(
                "PUT",
                "policies/%2F/" + name,
                "{'pattern': '" + name.substring(2).replace('-', '.') + "', 'definition': " + definition + "}");
    }
}
