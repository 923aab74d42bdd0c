package io.quayside.core.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.access.TenantLimit;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.message.Route;
import io.quayside.core.report.QueueReport;
import io.quayside.core.selector.Selector;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.StreamOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PositionTest extends StreamCase {
    private void declarePosition(String name, Object start) {
        vhost.declare(name, QueueSetting.STREAM_SOURCE, "s", QueueSetting.STREAM_OFFSET, start);
    }

    private List<String> drain(String queue) {
        return TestVhost.bodies(vhost.drain(queue));
    }

    private TestVhost.RecordingConsumer consumeWithSelector(String queue) {
        TestVhost.RecordingConsumer consumer = new TestVhost.RecordingConsumer();
        vhost.connect()
                .ask(new Request.Consume(
                        queue,
                        "t",
                        new ConsumerOptions(
                                true, false, 0, Long.MAX_VALUE, 0, QueueRules.NO_LIMIT, new Selector("k = 'v'"), false),
                        consumer));
        return consumer;
    }

    @Test
    void aPositionStartsWhereItIsToldAndHoldsOnlyAPartOfItsBacklog() {
        publish("s", 0, 5000);
        declarePosition("all", "first");
        declarePosition("late", 4998);
        vhost.declare("new", QueueSetting.STREAM_SOURCE, "s");
        vhost.publish("s", "5000");

        QueueReport report = vhost.ask(new Request.ReportQueues("all", false)).get(0);
        assertThat(report.ready()).isEqualTo(5001);
        assertThat(report.position().lag()).isBetween(4001L, 4501L);
        assertThat(drain("all")).isEqualTo(numbers(0, 5001));
        assertThat(drain("late")).isEqualTo(numbers(4998, 5001));
        assertThat(drain("new")).containsExactly("5000");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void leasesAndThePositionOutliveARestart(boolean byCrash) throws Exception {
        publish("s", 0, 3000);
        declarePosition("billing", "first");
        vhost.receive("billing", 1, HOUR);
        for (int deleted = 1; deleted < 10; deleted++) {
            vhost.ask(new Request.DeleteMessage(
                    "billing", vhost.receive("billing", 1, HOUR).get(0).receipt()));
        }

        vhost.restart(byCrash);

        assertThat(drain("billing")).isEqualTo(numbers(10, 3000));
        vhost.pass(HOUR);
        assertThat(vhost.drain("billing")).map(StreamCase::offsetOf).containsExactly(0L);
    }

    @Test
    void aPositionIsMovedBackInTimeAndAPurgeMovesItToTheEnd() throws Exception {
        declarePosition("billing", "first");
        publish("s", 0, 10);
        vhost.pass(HOUR);
        long deploy = vhost.now;
        publish("s", 10, 3000);
        assertThat(vhost.ask(new Request.PurgeQueue("billing", false))).isEqualTo(3000);
        vhost.publish("s", "3000");

        assertThat(vhost.ask(new Request.SeekPosition("billing", StreamOffset.since(deploy))))
                .isEqualTo(1);
        vhost.crash();

        assertThat(drain("billing")).isEqualTo(numbers(10, 3001));
    }

    @Test
    void aPositionWaitsForRoomInsteadOfDroppingWhatItHolds() {
        publish("s", 0, 50);
        vhost.declare(
                "small",
                QueueSetting.STREAM_SOURCE,
                "s",
                QueueSetting.STREAM_OFFSET,
                "first",
                QueueSetting.MAX_LENGTH,
                5);

        assertThat(drain("small")).isEqualTo(numbers(0, 50));
    }

    @Test
    void aQueueBecomesAPositionOnlyOnceItIsEmpty() {
        publish("s", 0, 2);
        vhost.declare("billing");
        vhost.publish("billing", "its own");
        assertRefused(Refusal.Reason.CONFLICT, "already has messages", () -> declarePosition("billing", "first"));
        assertThat(drain("billing")).containsExactly("its own");

        declarePosition("billing", "first");

        assertThat(drain("billing")).containsExactly("0", "1");
    }

    @Test
    void aPositionCountsItsDelayedMessagesAgainstItsLimit() {
        publish("s", 0, 20);
        vhost.declare(
                "small",
                QueueSetting.STREAM_SOURCE,
                "s",
                QueueSetting.STREAM_OFFSET,
                "first",
                QueueSetting.MAX_LENGTH,
                5,
                QueueSetting.DELAY,
                1000);

        List<String> received = new ArrayList<>();
        for (int second = 0; second < 10; second++) {
            vhost.pass(1000);
            received.addAll(drain("small"));
        }

        assertThat(received).isEqualTo(numbers(0, 20));
    }

    @Test
    void aPositionReadsAheadForASelectorOnlyWithinTheLimitOfItsVhost() {
        publish("s", 0, 5000);
        vhost.limit(TenantLimit.VHOST_STORED_BYTES, report("s").bytes());
        declarePosition("jms", "first");
        consumeWithSelector("jms");

        for (int second = 0; second < 20; second++) {
            vhost.pass(1000);
        }

        QueueReport report = vhost.ask(new Request.ReportQueues("jms", false)).get(0);
        assertThat(report.position().lag()).isGreaterThanOrEqualTo(4000);
        assertThat(drain("jms")).isEqualTo(numbers(0, 5000));
    }

    @Test
    void aConsumerWithASelectorGetsPastWhatItLeaves() {
        publish("s", 0, 2500);
        vhost.publish(Stream.of(vhost.withHeaders(Route.toQueue("s"), "k=v", "wanted")));
        declarePosition("jms", "first");
        TestVhost.RecordingConsumer consumer = consumeWithSelector("jms");

        for (int second = 0; second < 20; second++) {
            vhost.pass(1000);
        }

        assertThat(consumer.bodies()).containsExactly("wanted");
    }

    @Test
    void aPositionGoesOnWithANewStreamOfTheSameName() {
        declarePosition("billing", "next");
        publish("s", 0, 3);
        vhost.ask(new Request.DeleteQueue("s", false, false));
        vhost.declareStream("s");
        vhost.publish("s", "again");

        assertThat(drain("billing")).containsExactly("0", "1", "2", "again");
    }

    @Test
    void aPositionPassesOverAMessageThatExpiredInItAndReturnedToItsStream() {
        vhost.declare(
                "looping",
                QueueSetting.STREAM_SOURCE,
                "s",
                QueueSetting.MESSAGE_TTL,
                1000,
                QueueSetting.DEAD_LETTER_EXCHANGE,
                "",
                QueueSetting.DEAD_LETTER_ROUTING_KEY,
                "s");
        vhost.publish("s", "once");

        for (int second = 0; second < 10; second++) {
            vhost.pass(1000);
        }

        assertThat(read("s", StreamOffset.FIRST)).containsExactly("once", "once");
        assertThat(drain("looping")).isEmpty();
    }

    @Test
    void aPositionRefusesOtherMessagesWhichMovingItWouldLose() {
        declarePosition("billing", "first");
        vhost.ask(new Request.DeclareExchange(ExchangeDefinition.durable("x", ExchangeType.TOPIC)));
        vhost.subscribe("x", "later", true, "", "");

        assertThatThrownBy(() -> vhost.ask(new Request.Publish(vhost.withHeaders(new Route("", "billing"), "", "a"))))
                .hasMessageContaining("Send them to the stream");
        assertThatThrownBy(() -> vhost.ask(new Request.Bind(Binding.toQueue("x", "billing", "#", Map.of()))))
                .hasMessageContaining("Send them to the stream");
        assertThatThrownBy(() -> vhost.subscribe("x", "billing", true, "", ""))
                .hasMessageContaining("Send them to the stream");
        assertThatThrownBy(() -> declarePosition("later", "first")).hasMessageContaining("subscription");
    }

    @Test
    void anotherQueuesDeadLetterIsParkedInsteadOfEnteringAPosition() {
        declarePosition("billing", "first");
        vhost.declare(
                "q",
                QueueSetting.MESSAGE_TTL,
                10,
                QueueSetting.DEAD_LETTER_EXCHANGE,
                "",
                QueueSetting.DEAD_LETTER_ROUTING_KEY,
                "billing");
        vhost.publish("q", "a");

        vhost.pass(10);

        assertThat(drain("billing")).isEmpty();
        assertThat(drain("quayside.parked")).containsExactly("a");
        assertRefused(
                Refusal.Reason.CONFLICT,
                "Send them to the stream",
                () -> vhost.ask(new Request.StartRedrive("q", "billing", 0)));
        assertRefused(
                Refusal.Reason.CONFLICT,
                "Send them to the stream",
                () -> vhost.ask(new Request.MoveChosen("q", List.of(), "billing", null)));
    }

    @Test
    void aSourceMustBeAStream() {
        vhost.declare("q");
        assertRefused(
                Refusal.Reason.INVALID,
                "there is no stream 'q'",
                () -> vhost.declare("p", QueueSetting.STREAM_SOURCE, "q"));
        assertRefused(Refusal.Reason.INVALID, "first, last, next", () -> declarePosition("p", "yesterday"));
        assertRefused(
                Refusal.Reason.INVALID,
                "does not read a stream",
                () -> vhost.ask(new Request.SeekPosition("q", StreamOffset.FIRST)));
    }
}
