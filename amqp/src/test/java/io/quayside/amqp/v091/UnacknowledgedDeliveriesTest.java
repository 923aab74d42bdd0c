package io.quayside.amqp.v091;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.amqp.v091.UnacknowledgedDeliveries.Tagged;
import io.quayside.core.api.Receipt;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class UnacknowledgedDeliveriesTest {
    private final UnacknowledgedDeliveries deliveries = new UnacknowledgedDeliveries();

    @Test
    void behavesAsASortedMapUnderRandomChanges() {
        Random random = new Random(1);
        NavigableMap<Long, Tagged> expected = new TreeMap<>();
        List<Tagged> removed = new ArrayList<>();
        for (long last = 1; last <= 20_000; last++) {
            Tagged added = new Tagged(last, new Receipt(1, last, 0));
            deliveries.add(last, added.receipt());
            expected.put(last, added);

            long tag = last + 1 - random.nextInt(100);
            assertThat(deliveries.contains(tag)).isEqualTo(expected.containsKey(tag));
            if (random.nextInt(200) == 0) {
                List<Tagged> earlier = deliveries.removeUpTo(tag);
                assertThat(earlier)
                        .isEqualTo(List.copyOf(expected.headMap(tag, true).values()));
                expected.headMap(tag, true).clear();
                removed.addAll(earlier);
            } else if (random.nextInt(500) == 0) {
                deliveries.restore(removed);
                removed.forEach(delivery -> expected.put(delivery.tag(), delivery));
                removed.clear();
            } else if (expected.containsKey(tag)) {
                assertThat(deliveries.remove(tag)).isEqualTo(expected.remove(tag));
            }
        }
        assertThat(deliveries.removeUpTo(Long.MAX_VALUE)).isEqualTo(List.copyOf(expected.values()));
    }
}
