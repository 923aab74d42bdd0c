package io.quayside.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A RabbitMQ producer asks an old JMS application for a quote. It throws if any check fails. */
public final class Quotes {
    private static final String QUEUE = "enquiries";
    private static final String DIRECT_REPLY = "amq.rabbitmq.reply-to";

    private Quotes() {}

    public static void main(String[] arguments) throws Exception {
        try (Server server = Server.start(Server.command(Path.of(arguments[0]), List.of(), "--in-memory"))) {
            run(server.endpoints(), Path.of(arguments[1]), System.out);
        }
    }

    /** @param legacyBuild the directory that the old application was built into */
    public static void run(Endpoints endpoints, Path legacyBuild, PrintStream out) throws Exception {
        Process desk = startDesk(endpoints, legacyBuild);
        try (Connection connection = endpoints.rabbit().newConnection()) {
            Channel channel = connection.createChannel();
            channel.queueDeclare(QUEUE, true, false, false, null);
            CompletableFuture<Delivery> reply = new CompletableFuture<>();
            channel.basicConsume(DIRECT_REPLY, true, (tag, delivery) -> reply.complete(delivery), tag -> {});

            enquire(channel, "1", "us", 3, "{\"to\": \"Boston\"}");
            enquire(channel, "2", "eu", 40, "{\"to\": \"Gdańsk\"}");
            enquire(channel, "3", "eu", 2, "{\"to\": \"Malmö\"}");
            out.println("Sent three enquiries with RabbitMQ's client.");

            Delivery quote = reply.get(1, TimeUnit.MINUTES);
            Check.same("the enquiry answered", "3", quote.getProperties().getCorrelationId());
            out.println("The JMS application answered the third: " + new String(quote.getBody(), UTF_8));
            Check.same("the enquiries left", 2L, channel.messageCount(QUEUE));
            out.println("The two that its selector passed over are still in the queue.");
        } finally {
            desk.destroy();
        }
    }

    private static void enquire(Channel channel, String id, String region, int pallets, String json)
            throws IOException {
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .contentType("application/json")
                .headers(Map.of("region", region, "pallets", pallets))
                .correlationId(id)
                .replyTo(DIRECT_REPLY)
                .build();
        channel.basicPublish("", QUEUE, properties, json.getBytes(UTF_8));
    }

    /** A system property goes before jndi.properties, which names the usual port. */
    private static Process startDesk(Endpoints endpoints, Path build) throws IOException {
        String home = requireNonNullElse(System.getenv("LEGACY_JAVA_HOME"), System.getProperty("java.home"));
        return new ProcessBuilder(
                        Path.of(home, "bin", "java").toString(),
                        "-Djava.naming.provider.url=amqp://" + Endpoints.HOST + ":" + endpoints.amqpPort(),
                        "-classpath",
                        build.resolve("classes") + File.pathSeparator + Files.readString(build.resolve("classpath")),
                        "io.quayside.legacy.QuoteDesk")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }
}
