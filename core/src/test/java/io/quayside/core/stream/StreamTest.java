package io.quayside.core.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.BranchId;
import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.MessageHandle;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.RedeliveryBackoff;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.report.StreamReport;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.StreamOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamTest extends StreamCase {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void offsetsAreDenseAndOutliveARestart(boolean byCrash) throws Exception {
        vhost.declare("other");
        for (int round = 0; round < 5; round++) {
            publish("s", round * 1000, round * 1000 + 1000);
            vhost.publish("other", "between");
            vhost.restart(byCrash);
        }

        List<Delivery> all = vhost.readStream("s", StreamOptions.from(StreamOffset.FIRST));

        assertThat(TestVhost.bodies(all)).isEqualTo(numbers(0, 5000));
        assertThat(all).map(each -> Long.toString(offsetOf(each))).isEqualTo(numbers(0, 5000));
        assertThat(vhost.status("s").ready()).isEqualTo(5000);
    }

    @Test
    void aReaderStartsAtAnOffsetATimeOrAnAge() throws Exception {
        long began = vhost.now;
        for (int second = 0; second < 60; second++) {
            publish("s", second * 100, second * 100 + 100);
            vhost.pass(1000);
        }
        vhost.restart();

        assertThat(read("s", StreamOffset.at(5997))).containsExactly("5997", "5998", "5999");
        assertThat(read("s", StreamOffset.LAST)).containsExactly("5999");
        assertThat(read("s", StreamOffset.NEXT)).isEmpty();
        assertThat(read("s", StreamOffset.since(vhost.now + HOUR))).isEmpty();
        assertThat(read("s", StreamOffset.parse(Value.of("2s")).orElseThrow())).isEqualTo(numbers(5800, 6000));
        for (int second = 0; second < 60; second++) {
            assertThat(vhost.ask(new Request.FindOffset("s", StreamOffset.since(began + second * 1000L - 1))))
                    .isEqualTo(second * 100L);
        }
    }

    @Test
    void eachConsumerGetsEveryMessageWithinItsPrefetchAndNoneComesBack() {
        TestVhost.Client client = vhost.connect();
        TestVhost.RecordingConsumer one = client.consume("s", false, 2);
        TestVhost.RecordingConsumer other = client.consume("s", false, 5);

        publish("s", 0, 4);
        assertThat(one.bodies()).containsExactly("0", "1");
        client.settle(LeaseOutcome.FAILED, one.deliveries.get(0));

        assertThat(one.bodies()).containsExactly("0", "1", "2");
        assertThat(other.bodies()).isEqualTo(numbers(0, 4));
    }

    @Test
    void aConsumerThatHasCaughtUpNeedsNoReadAndGetsNothingBeforeItIsStored() {
        TestVhost.RecordingConsumer consumer = vhost.connect().consume("s", false, 10);
        vhost.readsStalled = true;
        vhost.diskStalled = true;

        vhost.connect().tell(new Request.Publish(vhost.persistent("s", "new")));
        vhost.run();
        assertThat(consumer.bodies()).isEmpty();
        vhost.diskStalled = false;
        vhost.run();

        assertThat(consumer.bodies()).containsExactly("new");
    }

    @Test
    void aDelayedMessageIsNotShownBeforeItsOffsetIsStored() {
        vhost.fanOut("x", "q");
        vhost.ask(new Request.Bind(Binding.toQueue("x", "s", "", Map.of())));
        TestVhost.RecordingConsumer consumer = vhost.connect().consume("s", false, 10);
        vhost.ask(new Request.Publish(
                vhost.withHeaders(new Route("x", ""), "", "late"), PublishOptions.DEFAULT.withDelay(HOUR)));

        vhost.diskStalled = true;
        vhost.pass(HOUR);
        assertThat(consumer.bodies()).isEmpty();
        vhost.diskStalled = false;
        vhost.run();

        assertThat(consumer.bodies()).containsExactly("late");
    }

    @Test
    void aStalledConsumerGivesItsMemoryBackAndMissesNothing() {
        publish("s", 0, 500);
        TestVhost.Client client = vhost.connect();
        TestVhost.RecordingConsumer consumer = new TestVhost.RecordingConsumer();
        client.ask(new Request.Consume(
                "s",
                "t",
                ConsumerOptions.plain(false, 250).withStream(StreamOptions.from(StreamOffset.FIRST)),
                consumer));

        for (int second = 0; second < 3; second++) {
            vhost.pass(1000);
        }
        client.settle(LeaseOutcome.ACCEPTED, consumer.deliveries.toArray(Delivery[]::new));

        assertThat(consumer.bodies()).isEqualTo(numbers(0, 500));
    }

    @Test
    void readingAndWritingAStreamEvictsNoMessageOfAQueue() {
        vhost.declare("live");
        vhost.publish("live", "cached");
        publish("s", 0, 5000);
        assertThat(read("s", StreamOffset.FIRST)).hasSize(5000);

        vhost.readsStalled = true;

        assertThat(TestVhost.bodies(vhost.drain("live"))).containsExactly("cached");
    }

    @Test
    void filterValuesAreExact() {
        vhost.publish(Stream.of("eu", "us", "", "asia")
                .map(value -> vhost.withHeaders(
                        Route.toQueue("s"), value.isEmpty() ? "" : StreamOptions.FILTER_VALUE + "=" + value, value)));

        assertThat(TestVhost.bodies(
                        vhost.readStream("s", new StreamOptions(StreamOffset.FIRST, Set.of("eu", "asia"), false))))
                .containsExactly("eu", "asia");
        assertThat(TestVhost.bodies(vhost.readStream("s", new StreamOptions(StreamOffset.FIRST, Set.of("us"), true))))
                .containsExactly("us", "");
    }

    @Test
    void retentionByAgeRemovesOldMessagesOfAnIdleStreamAndKeepsTheOffsets() throws Exception {
        vhost.declareStream("aging", QueueSetting.MAX_AGE, "2h");
        publish("aging", 0, 10);
        vhost.pass(HOUR);
        publish("aging", 10, 20);

        vhost.pass(HOUR);
        assertThat(read("aging", StreamOffset.FIRST)).isEqualTo(numbers(10, 20));
        vhost.restart();
        vhost.pass(HOUR);
        assertThat(report("aging").messages()).isZero();

        vhost.crash();
        vhost.publish("aging", "later");
        assertThat(report("aging").firstOffset()).isEqualTo(20);
    }

    @Test
    void retentionBySizeFreesTheDiskAndAPolicyBeatsTheArgument() throws Exception {
        vhost.declareStream("capped", QueueSetting.MAX_LENGTH_BYTES, 1000);
        vhost.ask(new Request.SetPolicy(TestVhost.policy("p", "capped", "max-length-bytes", 200_000)));
        String body = "x".repeat(1000);

        for (int round = 0; round < 50; round++) {
            vhost.publish("capped", Collections.nCopies(100, body).toArray(String[]::new));
        }

        StreamReport report = report("capped");
        assertThat(report.bytes()).isBetween(180_000L, 200_000L);
        assertThat(report.nextOffset()).isEqualTo(5000);
        assertThat(read("capped", StreamOffset.FIRST)).hasSize((int) report.messages());
        assertThat(journalBytes()).isLessThan(1_000_000);
    }

    @Test
    void aDelayedMessageAndOneOfABranchGetTheirOffsetsWhenTheyAreReady() throws Exception {
        BranchId branch = new BranchId(1, "01", "02");
        TestVhost.Client client = vhost.connect();
        client.ask(new Request.Publish(vhost.persistent("s", "delayed"), PublishOptions.DEFAULT.withDelay(HOUR)));
        client.ask(new Request.StartBranch(branch, false, HOUR, new RedeliveryBackoff(0, 0, 10)));
        client.start(new Request.Publish(
                vhost.persistent("s", "prepared"), PublishOptions.DEFAULT.in(PublishOptions.Transaction.JOIN)));
        client.ask(new Request.EndBranch(null));
        client.ask(new Request.PrepareBranch(branch));
        vhost.publish("s", "first");
        vhost.restart();
        assertThat(read("s", StreamOffset.FIRST)).containsExactly("first");

        vhost.ask(new Request.CommitBranch(branch, false));
        vhost.publish("s", "third");
        vhost.pass(HOUR);
        vhost.publish("s", "last");
        vhost.crash();

        assertThat(read("s", StreamOffset.FIRST)).containsExactly("first", "prepared", "third", "delayed", "last");
    }

    @Test
    void aCopyFromAnotherBrokerKeepsItsOffsetAndItsTime() throws Exception {
        long then = vhost.now - HOUR;
        for (long offset : List.of(70L, 71L, 90L)) {
            vhost.ask(new Request.Publish(
                    vhost.persistent("s", "" + offset),
                    PublishOptions.DEFAULT.to(new PublishOptions.Target.StreamCopy("s", offset, then + offset))));
        }
        vhost.restart();

        assertThat(vhost.readStream("s", StreamOptions.from(StreamOffset.FIRST)))
                .map(StreamCase::offsetOf)
                .containsExactly(70L, 71L, 90L);
        assertThat(read("s", StreamOffset.since(then + 72))).containsExactly("90");
    }

    @Test
    void aStreamIsBrowsedInSlices() {
        publish("s", 0, 3000);
        List<Delivery> shown = new ArrayList<>();

        Request.Browsed slice = new Request.Browsed(List.of(), 0, BrowsePosition.START, false);
        while (!slice.atEnd()) {
            slice = vhost.ask(new Request.Browse("s", null, slice.position(), 700));
            shown.addAll(slice.deliveries());
        }

        assertThat(TestVhost.bodies(shown)).isEqualTo(numbers(0, 3000));
        assertThat(vhost.ask(new Request.ShowMessage("s", MessageHandle.of(shown.get(2500), 0))))
                .map(StreamCase::offsetOf)
                .contains(2500L);
    }

    @Test
    void whatWouldRemoveMessagesOrDoesNotSuitAStreamIsRefusedByName() {
        vhost.declare("q");
        assertRefused(Refusal.Reason.UNSUPPORTED, "x-stream-source", () -> vhost.receive("s", 1, 1000));
        assertRefused(Refusal.Reason.UNSUPPORTED, "queue.purge", () -> vhost.ask(new Request.PurgeQueue("s", false)));
        assertRefused(Refusal.Reason.UNSUPPORTED, "redrive", () -> vhost.ask(new Request.StartRedrive("s", "q", 0)));
        assertRefused(
                Refusal.Reason.INVALID, "x-message-ttl", () -> vhost.declareStream("t", QueueSetting.MESSAGE_TTL, 1));
        assertRefused(
                Refusal.Reason.INVALID, "such as 7D", () -> vhost.declareStream("t", QueueSetting.MAX_AGE, "7 days"));
        assertRefused(Refusal.Reason.INVALID, "only for streams", () -> vhost.declare("t", QueueSetting.MAX_AGE, "7D"));
        assertRefused(Refusal.Reason.INVALID, "not a stream", () -> read("q", StreamOffset.FIRST));
        vhost.create("managed");
        assertRefused(Refusal.Reason.CONFLICT, "x-queue-type", () -> vhost.declareStream("managed"));
    }

    @Test
    void aServerInMemoryKeepsAStreamUntilRetentionRemovesIt() {
        vhost.close();
        vhost = new TestVhost(null, TestVhost.ROOMY);
        vhost.declareStream("s", QueueSetting.MAX_AGE, "1h");
        vhost.fanOut("x", "q");
        vhost.ask(new Request.Bind(Binding.toQueue("x", "s", "", Map.of())));
        vhost.publish(numbers(0, 3000).stream().map(body -> vhost.withHeaders(new Route("x", ""), "", body)));
        assertThat(vhost.drain("q")).hasSize(3000);

        assertThat(read("s", StreamOffset.FIRST)).isEqualTo(numbers(0, 3000));
        vhost.pass(HOUR);
        assertThat(read("s", StreamOffset.FIRST)).isEmpty();
    }
}
