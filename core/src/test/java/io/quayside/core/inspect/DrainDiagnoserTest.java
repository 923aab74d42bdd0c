package io.quayside.core.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.Request;
import io.quayside.core.message.Route;
import io.quayside.core.report.DrainObstacle;
import io.quayside.core.report.DrainObstacle.Kind;
import io.quayside.core.selector.Selector;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DrainDiagnoserTest extends VhostTest {
    @BeforeEach
    void fill() {
        vhost.declare("q");
        vhost.publish("q", "a", "b");
    }

    private List<Kind> causes(String queue) {
        return vhost.ask(new Request.DiagnoseQueue(queue)).stream()
                .map(DrainObstacle::kind)
                .toList();
    }

    private void consume(long credit, Selector selector) {
        ConsumerOptions options = new ConsumerOptions(false, false, 0, credit, 0, QueueRules.NO_LIMIT, selector, false);
        vhost.connect().ask(new Request.Consume("q", "tag", options, new TestVhost.RecordingConsumer()));
    }

    @Test
    void aClientThatPollsCountsAsAConsumerForAWhile() {
        assertThat(causes("q")).containsExactly(Kind.NO_CONSUMER);
        vhost.ask(new Request.Get("q", true));
        assertThat(causes("q")).isEmpty();
        vhost.pass(31_000);
        assertThat(causes("q")).containsExactly(Kind.NO_CONSUMER);
    }

    @Test
    void consumersWithTheSameCauseAreCountedTogether() {
        vhost.publish("q", "c");
        vhost.connect().consume("q", false, 1);
        vhost.connect().consume("q", false, 1);
        assertThat(vhost.ask(new Request.DiagnoseQueue("q")))
                .containsExactly(new DrainObstacle(Kind.PREFETCH_FULL, 2, "1", ""));
    }

    @Test
    void eachConsumerHasItsOwnCause() {
        consume(0, null);
        consume(10, new Selector("region = 'eu'"));
        assertThat(causes("q")).containsExactly(Kind.NO_CREDIT, Kind.SELECTOR_MATCHES_NOTHING);
    }

    @Test
    void aFifoGroupIsHeldByItsLeasedMessage() {
        vhost.declare("fifo", QueueSetting.FIFO, true);
        vhost.publish(Stream.of("1", "2").map(id -> vhost.withHeaders(Route.toQueue("fifo"), "group=g,id=" + id, id)));
        vhost.receive("fifo", 1, 60_000);
        assertThat(causes("fifo")).containsExactly(Kind.GROUPS_HELD);
    }

    @Test
    void aPauseAndAnAlarmAreNamed() {
        vhost.ask(new Request.PauseQueue("q", true));
        vhost.freeBytes = 0;
        Stream.of(1000, 1000).forEach(vhost::pass);
        assertThat(causes("q")).containsExactly(Kind.ALARM, Kind.PAUSED);
    }

    @Test
    void aQueueWithNothingReadyNamesWhatItStillHolds() {
        vhost.connect().consume("q", false, 0);
        vhost.ask(new Request.Publish(vhost.persistent("q", "later"), PublishOptions.DEFAULT.withDelay(1000)));
        assertThat(causes("q")).containsExactly(Kind.UNACKNOWLEDGED, Kind.DELAYED);
    }
}
