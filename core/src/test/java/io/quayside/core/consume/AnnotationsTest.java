package io.quayside.core.consume;

import static io.quayside.core.testing.TestVhost.bodies;
import static io.quayside.core.topology.QueueSetting.DEAD_LETTER_EXCHANGE;
import static io.quayside.core.topology.QueueSetting.DEAD_LETTER_ROUTING_KEY;
import static io.quayside.core.topology.QueueSetting.DELAYED_RETRY_MIN;
import static io.quayside.core.topology.QueueSetting.DELAYED_RETRY_TYPE;
import static io.quayside.core.topology.QueueSetting.QUEUE_TYPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.Request;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.ReturnHistory;
import io.quayside.core.message.Route;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The values that a consumer adds to a message when it gives the message back. */
class AnnotationsTest extends VhostTest {
    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_QUEUE_STATE;
    }

    private void annotateNext(LeaseOutcome outcome, Object... annotations) {
        TestVhost.Client client = vhost.connect();
        Delivery delivery = client.get("q");
        client.ask(new Request.Annotate(delivery.receipt(), TestVhost.settings(annotations)));
        client.settle(outcome, delivery);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theyAddUpInOneQueueAndTheMessageKeepsItsPlace(boolean byCrash) throws Exception {
        vhost.fanOut("x", "q", "other");
        vhost.publish(Stream.of("a", "b").map(body -> vhost.withHeaders(new Route("x", ""), "", body)));

        annotateNext(LeaseOutcome.RETURNED, "x-step", 1, "x-why", "busy");
        annotateNext(LeaseOutcome.FAILED, "x-step", 2);
        vhost.restart(byCrash);

        assertThat(vhost.drain("q"))
                .extracting(delivery -> delivery.message().annotations())
                .containsExactly(TestVhost.settings("x-step", 2, "x-why", "busy"), Map.of());
        assertThat(vhost.drain("other"))
                .hasSize(2)
                .allMatch(delivery -> delivery.message().annotations().isEmpty());
    }

    @Test
    void aDeadLetterKeepsThem() throws Exception {
        vhost.declare("dead");
        vhost.declare("q", DEAD_LETTER_EXCHANGE, "", DEAD_LETTER_ROUTING_KEY, "dead");
        vhost.publish("q", "a");

        annotateNext(LeaseOutcome.REJECTED, "x-why", "invalid");
        vhost.restart();

        assertThat(vhost.drain("dead").get(0).message().annotations())
                .isEqualTo(TestVhost.settings("x-why", "invalid"));
    }

    @Test
    void aMessageThatMovesToTheBackKeepsThem() {
        vhost.declare("q", QUEUE_TYPE, "quorum");
        vhost.publish("q", "poison", "good");

        IntStream.rangeClosed(1, 21).forEach(attempt -> annotateNext(LeaseOutcome.FAILED, "x-attempt", attempt));

        assertThat(vhost.drain("q"))
                .extracting(delivery -> delivery.message().annotations())
                .containsExactly(Map.of(), TestVhost.settings("x-attempt", 21));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void moreThanTheHeapMayHoldWaitOnDisk(boolean byCrash) throws Exception {
        int count = 600;
        vhost.declare("q", DELAYED_RETRY_TYPE, "all", DELAYED_RETRY_MIN, 1000);
        vhost.publish(IntStream.range(0, count).mapToObj(i -> vhost.persistent("q", "m" + i)));

        IntStream.range(0, count).forEach(i -> annotateNext(LeaseOutcome.FAILED, "x-trace", ("m" + i).repeat(1000)));
        assertThat(vhost.runtime.alarm()).isNull();
        vhost.restart(byCrash);
        vhost.pass(1000);

        assertThat(vhost.drain("q"))
                .hasSize(count)
                .allSatisfy(delivery -> assertThat(delivery.message().annotations())
                        .isEqualTo(TestVhost.settings(
                                "x-trace", bodies(List.of(delivery)).get(0).repeat(1000))));
    }

    @Test
    void tooManyAreRefusedAndTheEarlierOnesStay() {
        vhost.declare("q");
        vhost.publish("q", "a");
        annotateNext(LeaseOutcome.RETURNED, "x-first", 1);
        TestVhost.Client client = vhost.connect();
        Request.Annotate tooLarge = new Request.Annotate(
                client.get("q").receipt(), TestVhost.settings("x-large", "x".repeat(ReturnHistory.MAX_BYTES)));

        assertThatThrownBy(() -> client.ask(tooLarge)).hasMessageContaining("exceed 131072 bytes");

        client.disconnect();
        assertThat(vhost.drain("q").get(0).message().annotations()).containsOnlyKeys("x-first");
    }

    @Test
    void aRetryLoopCannotMakeThemGrowWithoutEnd() {
        vhost.declare("q", DEAD_LETTER_EXCHANGE, "", DEAD_LETTER_ROUTING_KEY, "q");
        vhost.publish("q", "a");

        IntStream.range(0, 4).forEach(round -> annotateNext(LeaseOutcome.REJECTED, "x-" + round, "x".repeat(50_000)));

        assertThat(vhost.drain("q").get(0).message().annotations()).containsOnlyKeys("x-2", "x-3");
    }
}
