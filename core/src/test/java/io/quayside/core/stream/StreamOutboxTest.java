package io.quayside.core.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.Request;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.StreamOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamOutboxTest extends StreamCase {
    private static final String OUTBOX = PeerQueues.outboxOf("s");

    @BeforeEach
    void openOutbox() {
        for (String name : List.of(PeerQueues.UNROUTED, OUTBOX)) {
            vhost.ask(
                    new Request.DeclareServerNamedQueue(QueueDefinition.durable(name, QueuePreset.DECLARED, Map.of())));
        }
    }

    @Test
    void closingAppendsWhatWaitedInOrderAheadOfNewMessages() throws Exception {
        publish("s", 0, 5000);
        vhost.restart();
        assertThat(read("s", StreamOffset.FIRST)).isEmpty();

        int next = 5000;
        while (!vhost.ask(new Request.CloseOutbox("s"))) {
            publish("s", next, ++next);
        }
        publish("s", next, ++next);
        vhost.restart();

        assertThat(read("s", StreamOffset.FIRST)).containsExactlyElementsOf(numbers(0, next));
    }

    @Test
    void aDelayedMessageEntersTheOutboxWhenItIsDue() throws Exception {
        vhost.ask(new Request.Publish(
                vhost.persistent("s", "late"),
                PublishOptions.DEFAULT.toQueue("s").withDelay(HOUR)));
        vhost.restart();
        vhost.pass(HOUR);

        assertThat(TestVhost.bodies(vhost.drain(OUTBOX))).containsExactly("late");
        assertThat(report("s").nextOffset()).isZero();
    }

    @Test
    void theOutboxGoesWithItsStream() {
        vhost.ask(new Request.DeleteQueue("s", false, false));

        assertThat(vhost.ask(new Request.ReportQueues(OUTBOX, false))).isEmpty();
    }
}
