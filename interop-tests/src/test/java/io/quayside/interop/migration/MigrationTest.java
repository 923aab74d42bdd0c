package io.quayside.interop.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.interop.bridge.BridgeCase;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.RawProperties;
import io.quayside.interop.fixtures.RealRabbitMq;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class MigrationTest extends MigrationCase {
    MigrationTest() {
        super(RealRabbitMq.endpoints());
    }

    @Test
    void thePlanChangesNothingAndSaysWhatToExpect() throws Exception {
        Channel there = channel(rabbit);
        there.queueDeclare("events", true, false, false, Map.of("x-queue-type", "stream"));
        there.queueDeclare("replies", false, true, true, null);
        await().until(() -> old.json("queues/" + vhost).size() == 4);
        JsonNode before = management.json("definitions");

        assertThat(migrate("plan"))
                .contains(
                        "amqp://127.0.0.1:" + rabbit.amqpPort(),
                        "1 exchange, 3 queues, 2 bindings",
                        "events in vhost '" + vhost + "': a stream is copied with its offsets",
                        "replies in vhost '" + vhost + "': temporary",
                        "quayside policies set aws-eu-shipping '^eu\\.shipping$' aws-name=eu-shipping")
                .containsPattern("billing +0 +0 +/\\d{12}/billing");
        there.exchangeDeclare("Shop.Orders:Placed", "fanout", true);
        assertThat(migrate("plan --json")).contains("aws-dialect=masstransit");
        assertThat(management.json("definitions")).isEqualTo(before);
        assertRabbitIsAsItWas();
    }

    @Test
    void producersAndConsumersMoveInAnyOrderWithNoLossAndNoDuplicate() throws Exception {
        load.produceAt(rabbit);
        load.consumeAt("billing", rabbit);
        load.consumeAt("eu.shipping", rabbit);
        assertThat(migrate("start")).contains("2 shared queues");
        load.consumeAt("billing", quayside);
        load.awaitFlow();
        migrate("start");
        load.produceAt(quayside);
        load.awaitFlow();

        CliRunner.Result early = new CliRunner(quayside).run("", line("finish"));
        assertThat(early.code()).isOne();
        assertThat(early.errors())
                .contains("RabbitMQ still has consumers", "eu.shipping")
                .doesNotContain("billing");
        load.consumeAt("eu.shipping", quayside);
        assertThat(migrate("finish")).contains("Finished");
        load.stopProducing();
        load.awaitFlow();
        assertThat(load.duplicates()).isZero();
        assertRabbitIsAsItWas();
        assertThat(migrate("finish")).contains("Finished");
    }

    @Test
    void aFinishThatWasInterruptedDrainsTheBacklogInOrderAndCountsIt() throws Exception {
        migrate("start");
        Channel there = channel(rabbit);
        BridgeCase.publishAll(there, "orders", "order.placed", BridgeCase.numbers(2000));
        there.queueDeclare("latecomer", true, false, false, null);
        BridgeCase.publishAll(there, "", "latecomer", List.of("late"));
        await().atMost(BridgeCase.PATIENCE)
                .until(() -> old.json("queues/" + vhost + "/latecomer")
                                .path("messages")
                                .asInt()
                        == 1);
        Process interrupted =
                new CliRunner(quayside).command(line("finish").split(" ", -1)).start();
        await().atMost(BridgeCase.PATIENCE)
                .until(() -> management
                        .json("bridges/" + vhost + "/migration")
                        .path("phase")
                        .asText()
                        .equals("finish"));
        interrupted.destroyForcibly().waitFor();

        assertThat(ManagementApiClient.parse(migrate("finish --json")).path("queues"))
                .extracting(row -> Stream.of("name", "found", "moved", "repeated", "left")
                        .map(field -> row.path(field).asText())
                        .collect(Collectors.joining(" ")))
                .containsExactly("billing 2000 2000 0 0", "eu.shipping 2000 2000 0 0", "latecomer 1 1 0 0");
        List<GetResponse> arrived = BridgeCase.take(channel(quayside), "billing", 2000);
        assertThat(BridgeCase.bodies(arrived)).isEqualTo(BridgeCase.numbers(2000));
        assertThat(arrived.get(0).getEnvelope())
                .extracting(com.rabbitmq.client.Envelope::getExchange, com.rabbitmq.client.Envelope::getRoutingKey)
                .containsExactly("orders", "order.placed");
        assertRabbitIsAsItWas();
    }

    @Test
    void abortSendsBackWhatWaitsOnQuayside() throws Exception {
        migrate("start");
        BridgeCase.publishAll(channel(quayside), "orders", "order.placed", BridgeCase.numbers(500));
        assertThat(migrate("abort"))
                .containsPattern("billing +500 +500 +0 +0 +0")
                .contains("Aborted");

        Channel there = channel(rabbit);
        for (String queue : List.of("billing", "eu.shipping")) {
            List<GetResponse> back = BridgeCase.take(there, queue, 500);
            assertThat(BridgeCase.bodies(back)).isEqualTo(BridgeCase.numbers(500));
            assertThat(back.get(0).getEnvelope().getRoutingKey()).isEqualTo("order.placed");
            assertThat(there.messageCount(queue)).isZero();
        }
        assertRabbitIsAsItWas();
    }

    @Test
    void abortRefusesWhileAClientPollsQuayside() throws Exception {
        migrate("start");
        channel(quayside).basicGet("billing", true);

        assertThat(refusal("abort")).contains("still has consumers", "billing");
    }

    @Test
    void everyByteOfEveryPropertyCrossesBothWays() throws Exception {
        for (int i = 0; i < 2; i++) {
            RawProperties.send(rabbit, vhost, "", "eu.shipping", RawProperties.all(true));
        }
        migrate("finish --force");
        RawProperties.assertNextHasAll(quayside, vhost, "eu.shipping", true);
        migrate("abort --force");
        RawProperties.assertNextHasAll(rabbit, vhost, "eu.shipping", true);
    }

    @Test
    void aQueueThatOnlyOneSideHasGetsWhatIsPublishedOnTheOther() throws Exception {
        Channel there = channel(rabbit);
        String temporary = there.queueDeclare().getQueue();
        there.queueBind(temporary, "orders", "order.*");
        migrate("start");
        Channel here = channel(quayside);
        here.queueDeclare("audit", true, false, false, null);
        here.queueBind("audit", "orders", "order.*", Map.of("x-takes-all", true));

        BridgeCase.publishAll(there, "orders", "order.old", List.of("old"));
        BridgeCase.publishAll(here, "orders", "order.new", List.of("new"));
        assertThat(BridgeCase.bodies(BridgeCase.take(here, "audit", 2))).containsExactlyInAnyOrder("old", "new");
        assertThat(BridgeCase.take(there, temporary, 2))
                .extracting(message -> message.getEnvelope().getRoutingKey())
                .containsExactly("order.old", "order.new");
        assertThat(List.of(here.messageCount("eu.shipping"), there.messageCount("eu.shipping")))
                .containsExactly(1L, 1L);
    }

    @Test
    void aPortThatQuaysideCannotReachIsReportedAndLeavesNoMigration() throws Exception {
        CliRunner.Result result = new CliRunner(quayside)
                .run("", line("start") + " --from-amqp amqp://127.0.0.1:" + LoopbackPorts.freePorts(1)[0]);
        assertThat(result.code()).isEqualTo(3);
        assertThat(result.errors()).contains("cannot connect");
        assertRabbitIsAsItWas();
    }

    @Test
    void queuesThatExpireOrKeepNothingOrEndWithTheirConsumersAreSharedToo() throws Exception {
        Channel there = channel(rabbit);
        BlockingQueue<String> got = new LinkedBlockingQueue<>();
        there.queueDeclare("fleeting", true, false, false, Map.of("x-message-ttl", 0));
        there.queueDeclare("named", true, false, true, null);
        there.queueDeclare("idle", true, false, false, Map.of("x-expires", 6000));
        there.basicConsume("idle", true, (tag, delivery) -> got.add("idle"), tag -> {});
        migrate("start");
        Channel here = channel(quayside);
        here.queueDeclare("named", true, false, true, null);
        for (String queue : List.of("fleeting", "named")) {
            here.basicConsume(queue, true, (tag, delivery) -> got.add(queue), tag -> {});
        }
        await().during(Duration.ofSeconds(7))
                .atMost(BridgeCase.PATIENCE)
                .until(() -> there.consumerCount("fleeting") == 1 && there.consumerCount("named") == 1);
        BridgeCase.publishAll(there, "", "fleeting", List.of("a"));
        BridgeCase.publishAll(there, "", "named", List.of("b"));
        BridgeCase.publishAll(here, "", "idle", List.of("c"));
        await().untilAsserted(() -> assertThat(got).containsExactlyInAnyOrder("fleeting", "named", "idle"));
    }

    @Test
    void aStepThatWouldLoseMessagesIsRefused() throws Exception {
        Channel there = channel(rabbit);
        CliRunner cli = new CliRunner(quayside);
        there.queueDeclare("small", true, false, false, Map.of("x-max-length", 3));
        migrate("start");
        Channel here = channel(quayside);
        for (Channel side : List.of(here, there)) {
            BridgeCase.publishAll(side, "", "small", BridgeCase.numbers(2));
        }
        await().until(() ->
                old.json("queues/" + vhost + "/small").path("messages_ready").asInt() == 2);
        assertThat(cli.run("", line("finish")).errors()).contains("'small'", "come to 4, which is over its max-length");
        here.queueDeclare("later", true, false, false, Map.of("x-delivery-delay", 600_000));
        BridgeCase.publishAll(here, "", "later", List.of("a"));
        assertThat(cli.run("", line("abort")).errors()).contains("1 message whose delay has not ended");
        there.queueDeclare("fragile", true, false, false, Map.of("x-queue-type", "quorum", "x-delivery-limit", 1));
        assertThat(cli.run("", line("start")).errors()).contains("'fragile'", "give it a dead-letter-exchange");
    }
}
