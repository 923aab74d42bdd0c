package io.quayside.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test of a subclass runs on Quayside and on real RabbitMQ, with a confirming channel and a queue of its own. */
@ParameterizedClass(name = "on {0}")
@EnumSource(AmqpServer.class)
abstract class OnBothServers {
    @Parameter
    AmqpServer server;

    Connection connection;
    Channel channel;
    String queue;

    @BeforeEach
    void connect() throws Exception {
        connection = server.factory().newConnection();
        channel = connection.createChannel();
        channel.confirmSelect();
        queue = declare(Map.of());
    }

    @AfterEach
    void disconnect() {
        if (connection != null) {
            connection.abort();
        }
    }

    String declare(Map<String, Object> arguments) throws IOException {
        return channel.queueDeclare(QuaysideJar.uniqueName(), true, false, false, arguments)
                .getQueue();
    }

    String exchange(String type) throws IOException {
        return exchange(type, Map.of());
    }

    String exchange(String type, Map<String, Object> arguments) throws IOException {
        String name = QuaysideJar.uniqueName();
        channel.exchangeDeclare(name, type, false, false, arguments);
        return name;
    }

    void publish(String exchange, String key, AMQP.BasicProperties properties, String body) throws Exception {
        channel.basicPublish(exchange, key, properties, body.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(30_000);
    }

    /**
     * Publishes, and says whether that was acked. The client's own waitForConfirms can miss a nack that comes quickly.
     */
    static boolean isAcked(Channel on, String exchange, String key, AMQP.BasicProperties properties, String body)
            throws Exception {
        BlockingQueue<Boolean> answers = new LinkedBlockingQueue<>();
        var listener =
                on.addConfirmListener((tag, multiple) -> answers.add(true), (tag, multiple) -> answers.add(false));
        on.basicPublish(exchange, key, true, properties, body.getBytes(UTF_8));
        on.waitForConfirms(30_000);
        on.removeConfirmListener(listener);
        return next(answers);
    }

    void enqueue(String... bodies) throws Exception {
        for (String body : bodies) {
            publish("", queue, null, body);
        }
    }

    List<String> drain(String from) throws IOException {
        List<String> bodies = new ArrayList<>();
        for (GetResponse got = channel.basicGet(from, true); got != null; got = channel.basicGet(from, true)) {
            bodies.add(new String(got.getBody(), UTF_8));
        }
        return bodies;
    }

    static BlockingQueue<Delivery> consume(Channel on, String from) throws IOException {
        BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
        on.basicConsume(from, false, (tag, delivery) -> inbox.add(delivery), tag -> {});
        return inbox;
    }

    static List<String> bodies(BlockingQueue<Delivery> inbox, int count) throws InterruptedException {
        List<String> bodies = new ArrayList<>();
        while (bodies.size() < count) {
            bodies.add(new String(next(inbox).getBody(), UTF_8));
        }
        return bodies;
    }

    static AMQP.BasicProperties headers(Map<String, Object> headers) {
        return new AMQP.BasicProperties.Builder().headers(headers).build();
    }

    boolean versionIsAtLeast(int... version) {
        int[] actual = Stream.of(connection
                        .getServerProperties()
                        .get("version")
                        .toString()
                        .split("\\D"))
                .limit(2)
                .mapToInt(Integer::parseInt)
                .toArray();
        return Arrays.compare(actual, version) >= 0;
    }

    static <T> T next(BlockingQueue<T> inbox) throws InterruptedException {
        return requireNonNull(inbox.poll(30, TimeUnit.SECONDS), "nothing came");
    }

    /** Runs {@code action}, which must make the server close the test's channel, and says with what. */
    String channelError(ThrowingCallable action) throws Exception {
        CompletableFuture<ShutdownSignalException> closed = new CompletableFuture<>();
        channel.addShutdownListener(closed::complete);
        Throwable unused = catchThrowable(action);
        AMQP.Channel.Close close =
                (AMQP.Channel.Close) closed.get(90, TimeUnit.SECONDS).getReason();
        channel = connection.createChannel();
        return close.getReplyCode() + " " + close.getClassId() + "." + close.getMethodId() + " " + close.getReplyText();
    }
}
