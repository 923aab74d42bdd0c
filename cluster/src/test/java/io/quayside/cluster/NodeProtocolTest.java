package io.quayside.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.report.EventCounts;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.selector.Selector;
import io.quayside.core.selector.SqlFilter;
import io.quayside.core.topology.NamePattern;
import io.quayside.core.topology.QueueSetting;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NodeProtocolTest {
    @Test
    void everyRequestOfTheCoreHasANumber() {
        assertThat(NodeProtocol.schema().variantsOf(Request.class).values())
                .containsExactlyInAnyOrderElementsOf(recordsOf(Request.class).toList());
    }

    @Test
    void theBytesOfThisVersionNeverChange() throws Exception {
        long[] counts = LongStream.rangeClosed(1, MessageEvent.values().length).toArray();
        Map<Class<?>, Object> given = Map.of(
                BigDecimal.class, new BigDecimal("1.50"),
                Selector.class, Selector.stored("a = 1"),
                SqlFilter.class, new SqlFilter("a = 1"),
                NamePattern.class, new NamePattern("^a"),
                Refusal.class, new Refusal(Refusal.Reason.CONFLICT, "why", QueueSetting.FIFO),
                EventCounts.class, new EventCounts(counts, counts),
                InetSocketAddress.class, new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 7),
                DeliveryListener.class, new RecordingConsumer());

        new WireSamples(NodeProtocol.schema(), given).assertPinnedIn(samplesOf(NodeProtocol.VERSION));
    }

    /** Comes last, because the test before it may write the newest file. */
    @Test
    @Order(Integer.MAX_VALUE)
    void everyVersionThatThisReleaseSpeaksCanBeRead() throws Exception {
        for (int version = NodeProtocol.OLDEST_VERSION; version <= NodeProtocol.VERSION; version++) {
            new WireSamples(NodeProtocol.schema(), Map.of()).assertReadable(samplesOf(version));
        }
    }

    private static Path samplesOf(int version) {
        return Path.of("src/test/resources/node-protocol-" + version + ".txt");
    }

    private static Stream<Class<?>> recordsOf(Class<?> type) {
        return type.isRecord()
                ? Stream.of(type)
                : Stream.of(type.getPermittedSubclasses()).flatMap(each -> recordsOf(each));
    }
}
