package io.quayside.interop.rabbitmq;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Delivery;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.RabbitComparisonCase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueueRulesTest extends RabbitComparisonCase {
    /** A queue whose dead letters go to the test's own. */
    private String dyingInto(String target, Map<String, Object> more) throws IOException {
        Map<String, Object> arguments = new HashMap<>(more);
        arguments.putAll(Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", target));
        return declare(arguments);
    }

    private List<Boolean> confirms(String to, String... bodies) throws Exception {
        List<Boolean> confirms = new ArrayList<>();
        for (String body : bodies) {
            confirms.add(isAcked(channel, "", to, null, body));
        }
        return confirms;
    }

    private static List<String> deaths(Delivery delivery) {
        return ((List<?>) delivery.getProperties().getHeaders().get("x-death"))
                .stream()
                        .map(Map.class::cast)
                        .map(death -> Stream.of("queue", "reason", "count", "exchange", "routing-keys")
                                .map(field -> String.valueOf(death.get(field)))
                                .collect(Collectors.joining(" ")))
                        .toList();
    }

    @ParameterizedTest
    @CsvSource({"x-max-length, 2", "x-max-length-bytes, 5"})
    void aQueuePastItsLimitDeadLettersItsHead(String limit, int value) throws Exception {
        String limited = dyingInto(queue, Map.of(limit, value));

        assertThat(confirms(limited, "a", "bb", "ccc")).containsOnly(true);

        assertThat(deaths(next(consume(channel, queue)))).containsExactly("%s maxlen 1  [%1$s]".formatted(limited));
        assertThat(drain(limited)).containsExactly("bb", "ccc");
    }

    @ParameterizedTest
    @CsvSource({"reject-publish, ''", "reject-publish-dlx, ccc"})
    void aQueueThatRefusesItsOverflowNacksIt(String overflow, String deadLetters) throws Exception {
        String limited = dyingInto(queue, Map.of("x-max-length-bytes", 4, "x-overflow", overflow));

        assertThat(confirms(limited, "a", "bb", "ccc", "d")).containsExactly(true, true, false, true);

        assertThat(drain(limited)).containsExactly("a", "bb", "d");
        assertThat(String.join("", drain(queue))).isEqualTo(deadLetters);
    }

    @Test
    void aNackLeavesTheCopiesInOtherQueues() throws Exception {
        String full = declare(Map.of("x-max-length", 0, "x-overflow", "reject-publish"));

        assertThat(isAcked(channel, "", full, headers(Map.of("CC", List.of(queue))), "a"))
                .isFalse();

        assertThat(channel.messageCount(queue)).isOne();
    }

    @Test
    void unacknowledgedMessagesCountOnlyOnceTheyReturn() throws Exception {
        String limited = declare(Map.of("x-max-length", 1));
        confirms(limited, "held");
        long tag = channel.basicGet(limited, false).getEnvelope().getDeliveryTag();
        confirms(limited, "ready");

        channel.basicReject(tag, true);

        assertThat(drain(limited)).containsExactly("ready");
    }

    @Test
    void aMessagePastItsDeliveryLimitIsDeadLettered() throws Exception {
        String work = dyingInto(queue, Map.of("x-queue-type", "quorum", "x-delivery-limit", 2));
        confirms(work, "poison");
        BlockingQueue<Delivery> inbox = consume(channel, work);

        for (long earlier = 0; earlier < 3; earlier++) {
            Delivery delivery = next(inbox);
            Map<String, Object> headers =
                    requireNonNullElse(delivery.getProperties().getHeaders(), Map.of());
            assertThat(headers.getOrDefault("x-delivery-count", 0L)).isEqualTo(earlier);
            channel.basicNack(delivery.getEnvelope().getDeliveryTag(), false, true);
        }

        assertThat(deaths(next(consume(channel, queue))))
                .containsExactly("%s delivery_limit 1  [%1$s]".formatted(work));
    }

    @Test
    void aRetryLoopKeepsAnExactHistory() throws Exception {
        String work = QuaysideJar.uniqueName();
        String waiting = dyingInto(work, Map.of("x-message-ttl", 1));
        channel.queueDeclare(
                work, true, false, false, Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", waiting));
        channel.queueBind(work, "amq.direct", work);
        publish("amq.direct", work, headers(Map.of("CC", List.of("seen"), "BCC", List.of("unseen"))), "a");
        BlockingQueue<Delivery> inbox = consume(channel, work);

        channel.basicReject(next(inbox).getEnvelope().getDeliveryTag(), false);
        channel.basicReject(next(inbox).getEnvelope().getDeliveryTag(), false);

        Delivery third = next(inbox);
        assertThat(deaths(third))
                .containsExactly(
                        "%s expired 2  [%1$s]".formatted(waiting),
                        "%s rejected 2 amq.direct [%1$s, seen]".formatted(work));
        assertThat(Stream.of("queue", "reason", "exchange")
                        .map(field -> "" + third.getProperties().getHeaders().get("x-first-death-" + field)))
                .containsExactly(work, "rejected", "amq.direct");
    }

    @Test
    void aDeadLetterKeepsItsCopiesKeysUnlessItIsGivenAnother() throws Exception {
        String exchange = exchange("direct");
        String dying = declare(Map.of("x-message-ttl", 0, "x-dead-letter-exchange", exchange));
        channel.queueBind(queue, exchange, "blind");

        publish("", dying, headers(Map.of("BCC", List.of("blind"))), "a");

        assertThat(bodies(consume(channel, queue), 1)).containsExactly("a");
    }

    @Test
    void aCycleThatNoClientRejectsEndsAfterOneRound() throws Exception {
        String exchange = exchange("fanout");
        String looping = declare(Map.of("x-max-length", 0, "x-dead-letter-exchange", exchange));
        channel.queueBind(looping, exchange, "");
        channel.queueBind(queue, exchange, "");

        confirms(looping, "a", "b");

        assertThat(bodies(consume(channel, queue), 2)).containsExactly("a", "b");
        assertThat(channel.messageCount(looping)).isZero();
    }

    @Test
    void aQueueExpiresWhenUnusedAndNotWhileItHasAConsumer() throws Exception {
        String used = declare(Map.of("x-expires", 1000));
        consume(connection.createChannel(), used);
        String unused = declare(Map.of("x-expires", 1000));

        // Unlike a declaration, a binding is no use of a queue.
        await().until(() ->
                catchThrowable(() -> connection.createChannel().queueBind(unused, "amq.direct", unused)) != null);

        assertThat(channel.consumerCount(used)).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"x-expires", "x-message-ttl", "x-max-length", "x-max-length-bytes", "x-max-priority"})
    void aNumericArgumentIsCheckedAndMustStayTheSame(String argument) throws Exception {
        int value = argument.equals("x-expires") ? 600_000 : 9;
        String name = declare(Map.of(argument, value));
        channel.queueDeclare(name, true, false, false, Map.of(argument, (long) value));
        String inequivalent =
                "406 50.10 PRECONDITION_FAILED - inequivalent arg '%s' for queue '%s' in vhost '/': received "
                        .formatted(argument, name);

        assertThat(channelError(() -> channel.queueDeclare(name, true, false, false, Map.of(argument, 8))))
                .isEqualTo(inequivalent + "'8' but current is '%d'", value);
        assertThat(channelError(() -> channel.queueDeclare(name, true, false, false, null)))
                .isEqualTo(inequivalent + "none but current is the value '%d' of type 'signedint'", value);
        for (Object wrong : List.of(-1, "9")) {
            assertThat(channelError(() -> declare(Map.of(argument, wrong))))
                    .startsWith("406 50.10 PRECONDITION_FAILED - invalid arg '" + argument + "'");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "false, false, false, non-durable",
        "true, true, false, exclusive-owner",
        "true, false, true, auto-delete"
    })
    void aQuorumQueueMustLast(boolean durable, boolean exclusive, boolean autoDelete, String property)
            throws Exception {
        assertThat(channelError(() -> channel.queueDeclare(
                        "fleeting", durable, exclusive, autoDelete, Map.of("x-queue-type", "quorum"))))
                .isEqualTo(
                        "406 50.10 PRECONDITION_FAILED - invalid property '%s' for queue 'fleeting' in vhost '/'",
                        property);
    }

    @Test
    void aQuorumQueueHasStrictPrioritiesWithFourAsTheDefault() throws Exception {
        assumeTrue(versionIsAtLeast(4, 3), "RabbitMQ does so from 4.3");
        queue = declare(Map.of("x-queue-type", "quorum"));
        for (int priority : new int[] {0, 1, 4, 5, 9, 8, 7}) {
            publish(
                    "",
                    queue,
                    new AMQP.BasicProperties.Builder().priority(priority).build(),
                    "" + priority);
        }

        publish("", queue, new AMQP.BasicProperties(), "none");

        assertThat(drain(queue)).containsExactly("9", "8", "7", "5", "4", "none", "1", "0");
    }

    @Test
    void aFullQueuePassesOnADeadLetterThatItTurnsAway() throws Exception {
        String full = dyingInto(queue, Map.of("x-max-length", 0, "x-overflow", "reject-publish-dlx"));

        confirms(dyingInto(full, Map.of("x-message-ttl", 0)), "a");

        assertThat(deaths(next(consume(channel, queue))))
                .hasSize(2)
                .first()
                .asString()
                .startsWith(full + " maxlen");
    }

    @Test
    void aRequeuedMessageThatIsPastTheLimitIsNotDeliveredAgain() throws Exception {
        String limited = dyingInto(queue, Map.of("x-max-length", 0));
        BlockingQueue<Delivery> inbox = consume(channel, limited);
        confirms(limited, "a");

        channel.basicReject(next(inbox).getEnvelope().getDeliveryTag(), true);

        assertThat(bodies(consume(channel, queue), 1)).containsExactly("a");
    }
}
