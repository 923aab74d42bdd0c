package io.quayside.core.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class EventCounterTest {
    @Test
    void aQueueIsIdleAfterFiveSecondsWithoutAnEvent() {
        EventCounter counter = new EventCounter();
        counter.count(MessageEvent.PUBLISH, 1, 1000);

        assertThat(List.of(counter.idleSince(5999), counter.idleSince(6000))).containsExactly(0L, 1000L);
    }
}
