package io.quayside.core.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Request;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.StreamOffset;
import java.util.Collections;
import org.junit.jupiter.api.Test;

/** The readers of streams have memory for less than one message. */
class StreamMemoryTest extends StreamCase {
    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_QUEUE_STATE.withLimit(Budget.STREAM_READS, 512);
    }

    private TestVhost.RecordingConsumer consumeFromFirst(int prefetch) {
        TestVhost.RecordingConsumer consumer = new TestVhost.RecordingConsumer();
        ConsumerOptions options =
                ConsumerOptions.plain(false, prefetch).withStream(StreamOptions.from(StreamOffset.FIRST));
        vhost.connect().ask(new Request.Consume("s", "t", options, consumer));
        return consumer;
    }

    @Test
    void aStalledConsumerThatIsInLineForAReadHoldsUpNoOtherReader() {
        vhost.publish("s", Collections.nCopies(50, "x".repeat(300)).toArray(String[]::new));
        consumeFromFirst(4);
        TestVhost.RecordingConsumer other = consumeFromFirst(100);

        for (int second = 0; second < 3; second++) {
            vhost.pass(1000);
        }

        assertThat(other.deliveries).hasSize(50);
    }

    @Test
    void aTinySegmentSizeDoesNotRaiseTheMemoryAlarm() {
        vhost.declareStream("fine", QueueSetting.STREAM_SEGMENT_BYTES, 1);

        for (int from = 0; from < 10_000; from += 1000) {
            publish("fine", from, from + 1000);
        }

        assertThat(vhost.runtime.alarm()).isNull();
        assertThat(read("fine", StreamOffset.at(9990))).isEqualTo(numbers(9990, 10_000));
    }
}
