package io.quayside.core.consume;

import static io.quayside.core.testing.TestVhost.bodies;
import static io.quayside.core.topology.QueueSetting.DEAD_LETTER_EXCHANGE;
import static io.quayside.core.topology.QueueSetting.DEAD_LETTER_ROUTING_KEY;
import static io.quayside.core.topology.QueueSetting.DELAYED_RETRY_MAX;
import static io.quayside.core.topology.QueueSetting.DELAYED_RETRY_MIN;
import static io.quayside.core.topology.QueueSetting.DELAYED_RETRY_TYPE;
import static io.quayside.core.topology.QueueSetting.DELIVERY_LIMIT;
import static io.quayside.core.topology.QueueSetting.FIFO;
import static io.quayside.core.topology.QueueSetting.NACK_COUNTS_AS_FAILURE;
import static io.quayside.core.topology.QueueSetting.QUEUE_TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.Request;
import io.quayside.core.api.RequeueOptions;
import io.quayside.core.message.Route;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueRules;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DelayedRetryTest extends VhostTest {
    private void declare(String type, Object... more) {
        vhost.declare(
                "q",
                Stream.concat(
                                Stream.of(DELAYED_RETRY_TYPE, type, DELAYED_RETRY_MIN, 1000, DELAYED_RETRY_MAX, 2500),
                                Stream.of(more))
                        .toArray());
    }

    private void giveBack(LeaseOutcome outcome) {
        TestVhost.Client client = vhost.connect();
        client.settle(outcome, client.get("q"));
    }

    private void assertHiddenFor(long millis) {
        if (millis > 0) {
            vhost.pass(millis - 1);
            assertThat(vhost.status("q").delayed()).isOne();
            vhost.pass(1);
        }
        assertThat(vhost.status("q").ready()).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "all, FAILED, true, 1000",
        "all, RETURNED, true, 1000",
        "all, RELEASED, true, 0",
        "failed, FAILED, true, 1000",
        "failed, RETURNED, true, 0",
        "failed, NACKED, true, 1000",
        "failed, NACKED, false, 0",
        "returned, FAILED, true, 0",
        "returned, RETURNED, true, 1000",
        "returned, NACKED, true, 1000",
        "returned, NACKED, false, 1000",
        "disabled, FAILED, true, 0"
    })
    void theTypeSaysWhichOutcomesAreDelayed(String type, LeaseOutcome outcome, boolean nackCounts, long millis) {
        declare(type, NACK_COUNTS_AS_FAILURE, nackCounts);
        vhost.publish("q", "a");

        giveBack(outcome);

        assertHiddenFor(millis);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theDelayGrowsWithEachFailureUpToTheMaximumAndOutlastsARestart(boolean byCrash) throws Exception {
        declare("failed");
        vhost.publish("q", "a");

        for (long millis : new long[] {1000, 2000, 2500}) {
            giveBack(LeaseOutcome.FAILED);
            vhost.restart(byCrash);
            assertHiddenFor(millis);
        }

        assertThat(vhost.drain("q").get(0).failures()).isEqualTo(3);
    }

    @Test
    void aConsumersOwnDelayReplacesTheQueues() {
        declare("all");
        vhost.publish("q", "a");
        TestVhost.Client client = vhost.connect();

        client.ask(new Request.Requeue(
                client.get("q").receipt(), new RequeueOptions(true, false, 300, QueueRules.NO_LIMIT)));

        assertHiddenFor(300);
    }

    @Test
    void aLeaseThatRunsOutIsDelayedAndItsReceiptStillDeletes() {
        declare("failed");
        vhost.publish("q", "a");
        Delivery received = vhost.receive("q", 1, 100).get(0);
        vhost.pass(100);
        assertThat(vhost.status("q").delayed()).isOne();

        vhost.ask(new Request.DeleteMessage("q", received.receipt()));

        assertThat(vhost.status("q").delayed()).isZero();
        vhost.pass(1000);
        assertThat(vhost.drain("q")).isEmpty();
    }

    @Test
    void aDelayedMessageHoldsItsFifoGroupBackAndNoOther() {
        declare("all", FIFO, true);
        vhost.publish(Stream.of("a1", "a2", "b1")
                .map(body -> vhost.withHeaders(Route.toQueue("q"), "group=" + body.charAt(0), body)));

        giveBack(LeaseOutcome.FAILED);

        assertThat(bodies(vhost.drain("q"))).containsExactly("b1");
        vhost.pass(1000);
        assertThat(bodies(vhost.drain("q"))).containsExactly("a1", "a2");
    }

    @Test
    void theDeliveryLimitDeadLettersWithoutAnotherDelay() {
        vhost.declare("dead");
        declare("all", DELIVERY_LIMIT, 0, DEAD_LETTER_EXCHANGE, "", DEAD_LETTER_ROUTING_KEY, "dead");
        vhost.publish("q", "a");

        giveBack(LeaseOutcome.NACKED);

        assertThat(bodies(vhost.drain("dead"))).containsExactly("a");
    }

    @Test
    void aNackThatDoesNotCountNeverReachesTheLimitAndIsStillCountedAsAnAcquisition() throws Exception {
        vhost.declare("q", QUEUE_TYPE, "quorum", DELIVERY_LIMIT, 1, NACK_COUNTS_AS_FAILURE, false);
        vhost.publish("q", "a");

        List.of(LeaseOutcome.NACKED, LeaseOutcome.NACKED, LeaseOutcome.FAILED, LeaseOutcome.NACKED)
                .forEach(this::giveBack);
        vhost.restart();

        assertThat(vhost.drain("q"))
                .singleElement()
                .extracting(Delivery::failures, Delivery::acquisitions)
                .containsExactly(1, 4);
    }

    @Test
    void aPolicyTurnsItOnAndMustBeComplete() {
        vhost.declare("q");
        vhost.publish("q", "a");

        assertThatThrownBy(
                        () -> vhost.ask(new Request.SetPolicy(TestVhost.policy("p", "q", "delayed-retry-type", "all"))))
                .hasMessageContaining("needs a delayed-retry-min");
        assertThatThrownBy(() -> vhost.ask(new Request.SetPolicy(
                        TestVhost.policy("p", "q", "delayed-retry-min", 5, "delayed-retry-max", 4))))
                .hasMessageContaining("less than delayed-retry-min");
        vhost.ask(new Request.SetPolicy(
                TestVhost.policy("p", "q", "delayed-retry-type", "all", "delayed-retry-min", 700)));
        giveBack(LeaseOutcome.FAILED);

        assertHiddenFor(700);
    }
}
