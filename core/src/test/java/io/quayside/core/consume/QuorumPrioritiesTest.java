package io.quayside.core.consume;

import static io.quayside.core.testing.TestVhost.bodies;
import static io.quayside.core.topology.QueueSetting.QUEUE_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuorumPrioritiesTest extends VhostTest {
    private Message stating(int priority) {
        return Message.arriving(
                vhost.now,
                MessageFormat.AMQP_0_9_1,
                true,
                priority,
                Message.NO_TTL,
                Route.toQueue("q"),
                ("priority=" + priority).getBytes(UTF_8),
                ("p" + priority).getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void thirtyTwoPrioritiesAreStrictAndAMessageWithoutOneHasFour(boolean byCrash) throws Exception {
        vhost.declare("q", QUEUE_TYPE, "quorum");
        vhost.publish(Stream.of(
                stating(0),
                stating(3),
                stating(4),
                vhost.persistent("q", "none"),
                stating(5),
                stating(30),
                stating(31),
                stating(200),
                stating(4)));

        vhost.restart(byCrash);

        assertThat(bodies(vhost.drain("q")))
                .containsExactly("p31", "p200", "p30", "p5", "p4", "none", "p4", "p3", "p0");
    }

    @Test
    void aMessageThatKeepsFailingGoesBehindLowerPrioritiesToo() {
        vhost.declare("q", QUEUE_TYPE, "quorum");
        vhost.publish(Stream.of(vhost.persistent("q", "poison"), stating(1)));
        TestVhost.Client client = vhost.connect();

        IntStream.range(0, 21).forEach(attempt -> client.settle(LeaseOutcome.FAILED, client.get("q")));

        assertThat(bodies(vhost.drain("q"))).containsExactly("p1", "poison");
    }
}
