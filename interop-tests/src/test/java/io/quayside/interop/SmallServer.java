package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.List;

/** The jar with 128 MB of heap, and clients of every door that connected first and must come to no harm. */
final class SmallServer implements AutoCloseable {
    private static final String QUEUE = "bystanders";

    final Server server;
    final Endpoints at;
    final AwsClients aws;
    final Management management;

    private final Path log;
    private final Connection rabbit;
    private final JMSContext jms;

    /** @param launcher what comes before {@code java} in the command */
    SmallServer(String... launcher) throws Exception {
        Path home = QuaysideJar.scratchDirectory("small");
        log = home.resolve("log");
        ProcessBuilder command = QuaysideJar.command(
                List.of("-Xmx128m", "-XX:+ExitOnOutOfMemoryError"),
                "--data-dir=" + home.resolve("data"),
                "--allow-http-hosts=" + Endpoints.HOST);
        command.command().addAll(0, List.of(launcher));
        server = Server.start(command.redirectError(log.toFile()));
        at = server.endpoints();
        management = new Management(at, "guest", "guest");
        aws = new AwsClients(at, "guest");
        aws.createQueue(QUEUE);
        rabbit = at.rabbit().newConnection();
        jms = at.jms().createContext();
        jms.start();
    }

    void requireUnharmed() throws Exception {
        String body = "x".repeat(100_000);
        try (Channel channel = rabbit.createChannel()) {
            channel.basicPublish("", QUEUE, MessageProperties.PERSISTENT_TEXT_PLAIN, body.getBytes(UTF_8));
        }
        jms.createProducer().send(jms.createQueue(QUEUE), body);
        aws.send(QUEUE, body);
        List<software.amazon.awssdk.services.sqs.model.Message> received = aws.receive(QUEUE, 0);
        assertThat(received).hasSize(3).allMatch(message -> message.body().equals(body));
        received.forEach(message -> aws.delete(QUEUE, message));
        assertThat(log).content().doesNotContain(" ERROR ", "OutOf");
    }

    @Override
    public void close() {
        rabbit.abort();
        jms.close();
        aws.close();
        server.kill();
    }
}
