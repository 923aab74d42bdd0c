package io.quayside.interop.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.amqp.AmqpException;
import com.rabbitmq.client.amqp.BackOffDelayPolicy;
import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.ConnectionBuilder;
import com.rabbitmq.client.amqp.Consumer;
import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.Management;
import com.rabbitmq.client.amqp.Message;
import com.rabbitmq.client.amqp.Publisher;
import com.rabbitmq.client.amqp.Requester;
import com.rabbitmq.client.amqp.Resource;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import io.quayside.examples.Endpoints;
import io.quayside.interop.fixtures.SharedServerCase;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** RabbitMQ's own Java client for AMQP 1.0, with its default settings. */
class Amqp10ClientTest extends SharedServerCase {
    private final Environment environment = new AmqpEnvironmentBuilder().build();
    private Connection client;

    @BeforeEach
    void connectClient() {
        client = connect().build();
    }

    private ConnectionBuilder connect() {
        return environment.connectionBuilder().host(Endpoints.HOST).port(server.amqpPort());
    }

    @AfterEach
    void closeClient() {
        environment.close();
    }

    @Test
    void whatItDeclaresRoutesUntilItIsUnboundAndDeleted() throws Exception {
        Management node = client.management();
        String queue = name + " /é";
        node.exchange(name).type(Management.ExchangeType.HEADERS).declare();
        Management.QueueInfo declared =
                node.queue(queue).type(Management.QueueType.QUORUM).maxLength(5).declare();
        node.binding()
                .sourceExchange(name)
                .destinationQueue(queue)
                .key("a b")
                .argument("size", 3)
                .bind();
        Publisher publisher = client.publisherBuilder().exchange(name).build();

        assertThat(declared.type()).isEqualTo(Management.QueueType.QUORUM);
        assertThat(declared.arguments()).containsEntry("x-max-length", 5L);
        assertThat(publish(publisher)).isEqualTo(Publisher.Status.ACCEPTED);
        assertThat(node.queueInfo(queue).messageCount()).isOne();
        assertThat(node.queuePurge(queue).messageCount()).isOne();

        node.unbind()
                .sourceExchange(name)
                .destinationQueue(queue)
                .key("a b")
                .argument("size", 3)
                .unbind();
        assertThat(publish(publisher)).isEqualTo(Publisher.Status.RELEASED);
        node.queueDelete(queue);
        node.exchangeDelete(name);
        assertThatThrownBy(() -> node.queueInfo(queue))
                .isInstanceOf(AmqpException.AmqpEntityDoesNotExistException.class);
    }

    private static Publisher.Status publish(Publisher publisher) throws Exception {
        CompletableFuture<Publisher.Status> status = new CompletableFuture<>();
        publisher.publish(publisher.message().property("size", 3), context -> status.complete(context.status()));
        return status.get();
    }

    @Test
    void aRefusalNamesItsCauseAndLeavesTheConnectionUsable() throws Exception {
        client.management().queue(name).declare();
        management.load(("{'users': [{'name': 'NAME', 'password': 'secret', 'tags': ''}], 'permissions':"
                        + " [{'user': 'NAME', 'vhost': '/', 'configure': '^mine', 'write': '', 'read': ''}]}")
                .replace("NAME", name));
        Connection limited = connect().username(name).password("secret").build();

        assertThatThrownBy(() -> client.management().queue(name).maxLength(1).declare())
                .hasMessageContainingAll("409", "x-max-length");
        assertThatThrownBy(() -> client.management().queue("amq.mine").declare())
                .hasMessageContainingAll("403", "reserved");
        assertThatThrownBy(() -> limited.management().queue(name).declare())
                .isInstanceOf(AmqpException.AmqpSecurityException.class);
        assertThat(limited.management()
                        .queue("mine" + name)
                        .exclusive(true)
                        .declare()
                        .exclusive())
                .isTrue();
    }

    private void answerEachRequestWithItsReplyTo() throws Exception {
        channel.queueDeclare(name, true, false, false, null);
        channel.basicConsume(
                name,
                true,
                (tag, request) -> channel.basicPublish(
                        "",
                        request.getProperties().getReplyTo(),
                        new AMQP.BasicProperties.Builder()
                                .correlationId(request.getProperties().getMessageId())
                                .build(),
                        request.getProperties().getReplyTo().getBytes(UTF_8)),
                tag -> {});
    }

    @Test
    void itsRequesterGetsTheAnswerOfAnAmqp091Service() throws Exception {
        answerEachRequestWithItsReplyTo();
        String answers = client.management()
                .queue(name + " answers")
                .exclusive(true)
                .declare()
                .name();
        Requester requester = client.requesterBuilder()
                .requestAddress()
                .queue(name)
                .requester()
                .replyToQueue(answers)
                .build();

        assertThat(requester.publish(requester.message(new byte[1])).get().body())
                .asString(UTF_8)
                .isEqualTo(answers);
    }

    @Test
    void itsRequesterGetsADirectReplyFromAnAmqp091Service() throws Exception {
        answerEachRequestWithItsReplyTo();
        Requester requester = client.requesterBuilder()
                .requestAddress()
                .queue(name)
                .requester()
                .build();

        assertThat(requester.publish(requester.message(new byte[1])).get().body())
                .asString(UTF_8)
                .startsWith("amq.rabbitmq.reply-to.");
    }

    @Test
    void itsResponderAnswersAnAmqp091RequesterDirectlyAndOutlivesOneThatHasGone() throws Exception {
        channel.queueDeclare(name, true, false, false, null);
        publish("", name, new AMQP.BasicProperties.Builder().replyTo("amq.rabbitmq.reply-to.gone"), "unheard");
        client.responderBuilder()
                .requestQueue(name)
                .handler((context, request) -> context.message(request.replyTo().getBytes(UTF_8)))
                .build();
        CompletableFuture<String> reply = new CompletableFuture<>();
        channel.basicConsume(
                "amq.rabbitmq.reply-to",
                true,
                (tag, answer) -> reply.complete(new String(answer.getBody(), UTF_8)),
                tag -> {});

        publish(
                "",
                name,
                new AMQP.BasicProperties.Builder()
                        .replyTo("amq.rabbitmq.reply-to")
                        .messageId("1"),
                "ping");

        assertThat(reply.get()).startsWith("/queues/amq.rabbitmq.reply-to.");
    }

    private record Received(Consumer.Context context, Message message) {}

    private BlockingQueue<Received> consume(Connection connection, String queue) {
        BlockingQueue<Received> received = new LinkedBlockingQueue<>();
        connection
                .consumerBuilder()
                .queue(queue)
                .messageHandler((context, message) -> received.add(new Received(context, message)))
                .build();
        return received;
    }

    @Test
    void annotationsStayWithARequeuedMessageAndReachOtherProtocolsInItsDeadLetter() throws Exception {
        String dead = client.management().queue(name + "-dead").declare().name();
        client.management()
                .queue(name)
                .type(Management.QueueType.QUORUM)
                .deadLetterExchange("")
                .deadLetterRoutingKey(dead)
                .declare();
        publish(client.publisherBuilder().queue(name).build());
        BlockingQueue<Received> received = consume(client, name);

        received.take().context().requeue(Map.of("x-opt-tried", new String[] {"a", "b"}));
        Received again = received.take();
        again.context().discard(Map.of("x-opt-reason", "invalid"));

        assertThat(again.message().annotation("x-opt-tried")).isEqualTo(new String[] {"a", "b"});
        assertThat(again.message().annotation("x-acquired-count")).isEqualTo(1L);
        assertThat(again.message().deliveryCount()).isZero();
        CompletableFuture<Map<String, Object>> headers = new CompletableFuture<>();
        channel.basicConsume(
                dead,
                true,
                (tag, letter) -> headers.complete(letter.getProperties().getHeaders()),
                tag -> {});
        assertThat(headers.get().get("x-opt-reason")).hasToString("invalid");
        assertThat(headers.get().get("x-opt-tried")).hasToString("[a, b]");
    }

    @Test
    void aDeliveryThatTimesOutComesAgainOnTheSameLinkOnceItIsSettled() throws Exception {
        client.management()
                .queue(name)
                .quorum()
                .consumerTimeout(Duration.ofMillis(100))
                .queue()
                .declare();
        publish(client.publisherBuilder().queue(name).build());
        BlockingQueue<Received> received = consume(client, name);
        Received late = received.take();
        await().until(() -> client.management().queueInfo(name).messageCount() == 1);

        late.context().accept();

        assertThat(received.take().message().annotation("x-acquired-count")).isEqualTo(1L);
    }

    @Test
    void aPublisherIsClosedWhenItsQueueHasGoneAndRefusedWithoutPermission() throws Exception {
        client.management().queue(name).declare();
        CompletableFuture<Throwable> closed = new CompletableFuture<>();
        Publisher publisher = client.publisherBuilder()
                .queue(name)
                .listeners(change -> {
                    if (change.currentState() == Resource.State.CLOSED) {
                        closed.complete(change.failureCause());
                    }
                })
                .build();
        management.load(("{'users': [{'name': 'NAME', 'password': 'secret', 'tags': ''}], 'permissions':"
                        + " [{'user': 'NAME', 'vhost': '/', 'configure': '', 'write': '', 'read': '.*'}]}")
                .replace("NAME", name));
        Connection reader = connect().username(name).password("secret").build();

        assertThatThrownBy(() -> reader.publisherBuilder().queue(name).build())
                .isInstanceOf(AmqpException.AmqpSecurityException.class);
        client.management().queueDelete(name);
        assertThat(publish(publisher)).isEqualTo(Publisher.Status.RELEASED);
        assertThat(closed.get()).isInstanceOf(AmqpException.AmqpEntityDoesNotExistException.class);
    }

    @Test
    void aRefusedConnectionNamesItsCause() {
        assertThatThrownBy(() -> connect().virtualHost("absent").build())
                .hasMessageContaining("vhost absent not found");
    }

    @Test
    void itRecoversItsExclusiveQueueAndConsumerAfterItsConnectionIsClosed() throws Exception {
        management.load(("{'users': [{'name': 'NAME', 'password': 'secret', 'tags': ''}], 'permissions':"
                        + " [{'user': 'NAME', 'vhost': '/', 'configure': '.*', 'write': '.*', 'read': '.*'}]}")
                .replace("NAME", name));
        CompletableFuture<Void> recovered = new CompletableFuture<>();
        Connection recovering = connect()
                .username(name)
                .password("secret")
                .listeners(change -> {
                    if (change.previousState() == Resource.State.RECOVERING
                            && change.currentState() == Resource.State.OPEN) {
                        recovered.complete(null);
                    }
                })
                .recovery()
                .backOffDelayPolicy(BackOffDelayPolicy.fixed(Duration.ofMillis(50)))
                .connectionBuilder()
                .build();
        recovering.management().queue(name).exclusive(true).declare();
        BlockingQueue<Received> received = consume(recovering, name);

        management.must("DELETE", "connections/username/" + name, "");
        recovered.get();
        publish("", name, new AMQP.BasicProperties.Builder(), "after");

        assertThat(received.take().message().body()).asString(UTF_8).isEqualTo("after");
    }
}
