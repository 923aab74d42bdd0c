package io.quayside.core.vhost;

import static io.quayside.core.vhost.Rig.bodies;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.request.Alarm;
import io.quayside.core.request.Request;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackPressureTest extends RigTest {
    private static final String KILOBYTE = "x".repeat(1024);

    @Override
    long heapBytes() {
        return 8 << 20;
    }

    @BeforeEach
    void declare() {
        rig.declare("q");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPublisherIsCongestedWhileTheDiskIsBehind(boolean persistent) {
        rig.diskStalled = true;
        Rig.Peer peer = rig.connect();
        int sent = 0;
        while (!peer.client.isCongested() && sent++ < 10_000) {
            peer.start(
                    new Request.Publish(rig.message(Route.toQueue("q"), KILOBYTE, persistent, 0, Message.NO_TTL), 0));
            rig.run();
        }
        assertThat(sent).isLessThan(2000);

        rig.diskStalled = false;
        rig.run();
        assertThat(peer.client.isCongested()).isFalse();
    }

    @Test
    void aConsumerThatDoesNotReadHoldsUpOnlyItself() {
        rig.publish(Stream.generate(() -> rig.persistent("q", KILOBYTE)).limit(3000));
        Rig.Peer slow = rig.connect();
        slow.client.setWritable(false);
        Rig.Inbox stuck = slow.consume("q", true, 0);
        int taken = stuck.deliveries.size();

        assertThat(taken).isBetween(1, 1024);
        assertThat(rig.drain("q")).hasSize(3000 - taken);

        rig.publish("q", "later");
        slow.client.setWritable(true);
        rig.run();
        assertThat(stuck.bodies()).hasSize(taken + 1).endsWith("later");
    }

    @Test
    void aConsumerThatNeverSettlesStopsGettingMoreAndOthersGoOn() {
        rig.publish(numbers(0, 10_000).stream().map(body -> rig.persistent("q", body)));
        Rig.Inbox hoard = rig.connect().consume("q", false, 0);

        assertThat(hoard.deliveries.size()).isBetween(2048, 5000);
        assertThat(rig.connect().consume("q", false, 10).deliveries).hasSize(10);
    }

    @Test
    void lowDiskRaisesTheAlarmUntilThereIsRoomWhileConsumersGoOn() {
        rig.publish("q", "a");
        rig.freeBytes = 0;
        rig.pass(1000);

        assertThat(rig.vhost.alarm()).isEqualTo(Alarm.DISK);
        assertThat(bodies(rig.drain("q"))).containsExactly("a");

        rig.freeBytes = Long.MAX_VALUE;
        rig.pass(1000);
        assertThat(rig.vhost.alarm()).isNull();
    }

    @Test
    void withoutADiskFullMemoryRaisesTheAlarmUntilAPurge() {
        try (Rig inMemory = new Rig(null, heapBytes())) {
            inMemory.declare("q");
            inMemory.publish(
                    Stream.generate(() -> inMemory.persistent("q", KILOBYTE)).limit(4000));
            assertThat(inMemory.vhost.alarm()).isEqualTo(Alarm.MEMORY);

            inMemory.ask(new Request.PurgeQueue("q"));
            assertThat(inMemory.vhost.alarm()).isNull();
        }
    }
}
