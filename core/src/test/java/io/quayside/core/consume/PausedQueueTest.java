package io.quayside.core.consume;

import static io.quayside.core.testing.TestVhost.bodies;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Request;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PausedQueueTest extends VhostTest {
    @Test
    void itTakesMessagesAndDeliversThemToItsWaitingConsumersOnceItIsResumed() {
        vhost.declare("q");
        TestVhost.Client client = vhost.connect();
        TestVhost.RecordingConsumer consumer = client.consume("q", false, 1);
        vhost.ask(new Request.PauseQueue("q", true));
        vhost.publish("q", "a", "b");
        TestVhost.Answer<Request.Fetched> longPoll =
                vhost.connect().start(new Request.Receive("q", 1, 1000, 20_000, 1000, ""));

        assertThat(client.get("q")).isNull();
        assertThat(vhost.receive("q", 1, 1000)).isEmpty();
        assertThat(consumer.deliveries).isEmpty();
        assertThat(longPoll.hasCome()).isFalse();

        vhost.ask(new Request.PauseQueue("q", false));

        assertThat(consumer.bodies()).containsExactly("a");
        assertThat(bodies(longPoll.get().deliveries())).containsExactly("b");
    }

    @Test
    void aLongPollEndsEmptyAndEarlierDeliveriesCanStillBeSettled() {
        vhost.declare("q");
        vhost.publish("q", "a", "b");
        TestVhost.Client client = vhost.connect();
        Delivery held = client.get("q");
        vhost.ask(new Request.PauseQueue("q", true));
        TestVhost.Answer<Request.Fetched> longPoll =
                vhost.connect().start(new Request.Receive("q", 1, 1000, 500, 1000, ""));

        client.settle(LeaseOutcome.ACCEPTED, held);
        vhost.pass(500);

        assertThat(longPoll.get().deliveries()).isEmpty();
        assertThat(vhost.status("q"))
                .extracting(QueueStatus::ready, QueueStatus::leased)
                .containsExactly(1L, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itStaysPausedThroughARestartAndARedeclaration(boolean byCrash) throws Exception {
        vhost.declare("q");
        vhost.publish("q", "a");
        vhost.ask(new Request.PauseQueue("q", true));

        vhost.restart(byCrash);
        vhost.declare("q");

        assertThat(vhost.drain("q")).isEmpty();
        vhost.ask(new Request.PauseQueue("q", false));
        vhost.restart(byCrash);
        assertThat(bodies(vhost.drain("q"))).containsExactly("a");
    }
}
