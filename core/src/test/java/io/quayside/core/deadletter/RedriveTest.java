package io.quayside.core.deadletter;

import static io.quayside.core.testing.TestVhost.bodies;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Alarm;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.RedriveTask;
import io.quayside.core.api.RedriveTask.Status;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Value;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.ResourceMetadata;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedriveTest extends VhostTest {
    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_CACHES;
    }

    @BeforeEach
    void create() {
        vhost.create("dead");
        vhost.create(
                "q",
                QueueSetting.REDRIVE_QUEUE,
                "dead",
                QueueSetting.MAX_RECEIVE_COUNT,
                2,
                QueueSetting.MESSAGE_TTL,
                60_000);
    }

    private void kill(String queue, List<String> bodies) {
        vhost.publish(bodies.stream().map(body -> vhost.persistent(queue, body)));
        TestVhost.Client client = vhost.connect();
        client.settle(
                LeaseOutcome.REJECTED,
                client.consume(queue, false, 0).deliveries.toArray(Delivery[]::new));
        client.disconnect();
    }

    private RedriveTask latest() {
        return vhost.ask(new Request.ListRedrives("dead")).get(0);
    }

    private void passUntilDone() {
        for (int i = 0; i < 1000 && latest().status() == Status.RUNNING; i++) {
            vhost.pass(1);
        }
    }

    @Test
    void maxReceiveCountAllowsThatManyDeliveriesWhichGoOnCounting() {
        vhost.publish("q", "a");

        assertThat(Stream.generate(() -> vhost.receive("q", 1, 0).size()).limit(3))
                .containsExactly(1, 1, 0);
        assertThat(vhost.drain("dead").get(0).message().earlierDeliveries()).isEqualTo(2);
    }

    @Test
    void whatOutlivesItsRetentionIsNotRedriven() {
        vhost.publish("q", "a");

        vhost.pass(60_001);

        assertThat(vhost.status("q").ready() + vhost.status("dead").ready()).isZero();
    }

    @Test
    void twoQueuesThatRedriveToEachOtherDropNothing() {
        vhost.configure("dead", QueueSetting.REDRIVE_QUEUE, "q", QueueSetting.MAX_RECEIVE_COUNT, 1);
        vhost.publish("q", "a");

        Stream.of("q", "q", "dead").forEach(queue -> vhost.receive(queue, 1, 0));

        assertThat(bodies(vhost.drain("q"))).containsExactly("a");
    }

    @Test
    void aTaskSendsEachMessageBackToWhereItDiedAsANewOne() {
        vhost.create("other", QueueSetting.REDRIVE_QUEUE, "dead", QueueSetting.MAX_RECEIVE_COUNT, 1);
        kill("q", List.of("a", "b"));
        kill("other", List.of("c"));
        assertThat(vhost.ask(new Request.ListDeadLetterSources("dead"))).containsExactly("q", "other");

        vhost.ask(new Request.StartRedrive("dead", "", 0));
        passUntilDone();

        assertThat(latest()).extracting(RedriveTask::status, RedriveTask::moved).containsExactly(Status.COMPLETED, 3L);
        assertThat(bodies(vhost.drain("q"))).containsExactly("a", "b");
        assertThat(vhost.drain("other").get(0).message().deaths()).isEmpty();
    }

    @Test
    void aTaskGoesOnThroughCrashesWithNothingLostOrDoubled() {
        kill("q", numbers(0, 3000));
        vhost.ask(new Request.StartRedrive("dead", "", 0));

        for (int crashes = 0; crashes < 3; crashes++) {
            vhost.pass(1);
            vhost.diskStalled = true;
            vhost.pass(1);
            vhost.crash();
        }
        assertThat(latest().moved()).isBetween(1L, 2999L);
        passUntilDone();

        assertThat(latest().moved()).isEqualTo(3000);
        assertThat(bodies(vhost.drain("q"))).isEqualTo(numbers(0, 3000));
    }

    @Test
    void aTaskKeepsToItsRateAndCanBeCancelled() {
        kill("q", numbers(0, 10));
        RedriveTask task = vhost.ask(new Request.StartRedrive("dead", "q", 2));
        assertRefused(
                Refusal.Reason.REDRIVE_RUNNING, "already", () -> vhost.ask(new Request.StartRedrive("dead", "q", 2)));

        Stream.of(1, 999, 1).forEach(vhost::pass);
        assertThat(vhost.ask(new Request.CancelRedrive("dead", task.id()))
                        .orElseThrow()
                        .moved())
                .isEqualTo(4);
        vhost.pass(5000);

        assertThat(vhost.status("dead").ready()).isEqualTo(6);
        assertThat(latest().status()).isEqualTo(Status.CANCELLED);
    }

    @Test
    void aTaskWaitsForRoomAndStopsAtAMessageThatHasNowhereToGo() {
        vhost.declare("small", QueueSetting.MAX_LENGTH, 1, QueueSetting.OVERFLOW, "reject-publish");
        kill("q", List.of("a", "b"));
        vhost.ask(new Request.StartRedrive("dead", "small", 0));
        Stream.of(1, 1, 1000).forEach(vhost::pass);
        assertThat(latest()).extracting(RedriveTask::status, RedriveTask::moved).containsExactly(Status.RUNNING, 1L);

        vhost.ask(new Request.DeleteQueue("small", false, false));
        vhost.pass(1000);

        assertThat(latest().status()).isEqualTo(Status.NO_DESTINATION);
        assertThat(bodies(vhost.drain("dead"))).containsExactly("b");
    }

    @Test
    void aTaskPushesNothingOutOfAQueueThatDropsItsOldestAndGoesOnAsRoomIsMade() {
        vhost.declare("small", QueueSetting.MAX_LENGTH, 3);
        vhost.publish("small", "a", "b", "c");
        kill("q", numbers(0, 10));
        vhost.ask(new Request.StartRedrive("dead", "small", 0));
        Stream.of(1, 1, 1000).forEach(vhost::pass);
        assertThat(latest())
                .extracting(RedriveTask::status, RedriveTask::moved, RedriveTask::fullQueue)
                .containsExactly(Status.RUNNING, 0L, "small");

        TestVhost.RecordingConsumer consumer = vhost.connect().consume("small", true, 0);
        Stream.of(1, 1, 1).forEach(vhost::pass);

        assertThat(consumer.bodies())
                .startsWith("a", "b", "c")
                .endsWith(numbers(0, 10).toArray(String[]::new))
                .hasSize(13);
        assertThat(latest())
                .extracting(RedriveTask::status, RedriveTask::fullQueue)
                .containsExactly(Status.COMPLETED, "");
    }

    @Test
    void aTaskLeavesRoomForMessagesThatAreDelayedOrMayBeGivenBack() {
        vhost.declare("small", QueueSetting.MAX_LENGTH_BYTES, 3, QueueSetting.DELAY, 100);
        vhost.publish("small", "a");
        vhost.pass(100);
        TestVhost.Client client = vhost.connect();
        Delivery leased = client.get("small");
        kill("q", numbers(0, 10));

        vhost.ask(new Request.StartRedrive("dead", "small", 0));
        Stream.of(1, 1, 1000).forEach(vhost::pass);
        client.settle(LeaseOutcome.FAILED, leased);

        assertThat(latest().moved()).isEqualTo(2);
        assertThat(bodies(vhost.drain("small"))).containsExactly("a", "0", "1");
    }

    @Test
    void aMessageStaysIfItsPolicyIsRemovedOnItsWayOut() throws Exception {
        vhost.configure("q", QueueSetting.MAX_RECEIVE_COUNT, 1);
        vhost.publish("q", "a");
        vhost.receive("q", 1, 1000);
        vhost.restart();
        vhost.diskStalled = true;
        vhost.pass(1000);

        Map<String, Value> none = Map.of(
                QueueSetting.REDRIVE_QUEUE.key(),
                new Value.Null(),
                QueueSetting.MAX_RECEIVE_COUNT.key(),
                new Value.Null());
        vhost.connect()
                .start(new Request.ConfigureQueue(
                        "q", none, new MetadataChange(ResourceMetadata.EMPTY, ResourceMetadata.EMPTY)));
        vhost.run();
        vhost.diskStalled = false;

        assertThat(bodies(vhost.drain("q"))).containsExactly("a");
    }

    @Test
    void aTaskWaitsOutAnAlarm() {
        kill("q", List.of("a"));
        vhost.freeBytes = 0;
        Stream.of(1000, 1000).forEach(vhost::pass);
        assertThat(vhost.runtime.alarm()).isEqualTo(Alarm.DISK);

        vhost.ask(new Request.StartRedrive("dead", "", 0));
        Stream.of(1, 1000).forEach(vhost::pass);
        assertThat(latest().moved()).isZero();

        vhost.freeBytes = Long.MAX_VALUE;
        Stream.of(1000, 1000, 1000).forEach(vhost::pass);
        assertThat(latest().moved()).isOne();
    }

    @Test
    void aMessageThatCanNeverFitEndsTheTaskAndStays() {
        vhost.declare("small", QueueSetting.MAX_LENGTH_BYTES, 5);
        vhost.publish("dead", "a", "too large", "b");

        vhost.ask(new Request.StartRedrive("dead", "small", 0));
        passUntilDone();

        assertThat(latest().status()).isEqualTo(Status.TOO_LARGE);
        assertThat(TestVhost.bodies(vhost.drain("dead"))).containsExactly("too large", "b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void messagesThatAreNoDeadLettersBlockNoneBehindThem(boolean withACrash) {
        vhost.publish("dead", numbers(0, 700).toArray(String[]::new));
        kill("q", numbers(700, 2000));
        vhost.publish("dead", "last");
        vhost.ask(new Request.StartRedrive("dead", "", 0));
        Stream.of(1, 1, 1, 1, 1).forEach(vhost::pass);
        if (withACrash) {
            vhost.crash();
        }

        passUntilDone();

        assertThat(latest())
                .extracting(RedriveTask::status, RedriveTask::moved)
                .containsExactly(Status.NO_ORIGIN, 1300L);
        assertThat(bodies(vhost.drain("q"))).isEqualTo(numbers(700, 2000));
        assertThat(bodies(vhost.drain("dead"))).hasSize(701).startsWith("0").endsWith("699", "last");
    }
}
