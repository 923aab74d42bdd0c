package io.quayside.interop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.SmallDisk;
import io.quayside.interop.fixtures.TestCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three nodes, of which one has a small disk. */
@Tag("slow")
@Tag("heavy")
class ClusterDiskTest {
    /** A node that catches up holds each message twice, in its log and its journal, and must not run short again. */
    private static final int DISK_MEBIBYTES = 600;

    private static final byte[] MEBIBYTE = new byte[1 << 20];

    private TestCluster cluster;
    private TestCluster.Node healthy;
    private TestCluster.Node sick;
    private SmallDisk disk;

    @BeforeEach
    void start() throws Exception {
        cluster = new TestCluster("a", "b", "c");
        healthy = cluster.node("a");
        sick = cluster.node("c");
        disk = new SmallDisk(Files.createDirectories(sick.directory()), DISK_MEBIBYTES);
        sick.launcher = disk::inside;
        cluster.start();
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
        if (disk != null) {
            disk.close();
        }
    }

    private static void soon(ThrowingRunnable assertion) {
        await().atMost(TestCluster.PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    private void lead(TestCluster.Node node) throws Exception {
        healthy.api.must("PUT", "cluster/leaders/%2F", "{'node':'" + node.name + "'}");
        soon(() -> assertThat(cluster.leaderOf("/")).isSameAs(node));
    }

    private void publish(int mebibytes) throws Exception {
        try (Connection connection = healthy.endpoints.rabbit().newConnection()) {
            Channel channel = connection.createChannel();
            channel.queueDeclare("q", true, false, false, null);
            channel.confirmSelect();
            for (int i = 0; i < mebibytes; i++) {
                channel.basicPublish("", "q", MessageProperties.PERSISTENT_BASIC, MEBIBYTE);
                channel.waitForConfirmsOrDie(30_000);
            }
        }
    }

    private void assertStored(int messages) {
        soon(() -> {
            try (Connection connection = healthy.endpoints.rabbit().newConnection()) {
                assertThat(connection.createChannel().messageCount("q")).isEqualTo(messages);
            }
        });
    }

    private static int alarmCheck(TestCluster.Node node) throws Exception {
        return node.api.call("GET", "health/checks/local-alarms", "").statusCode();
    }

    /** Leaves about 150 MiB, counting the node's reserve. */
    private void makeShort() throws IOException {
        try (OutputStream out = Files.newOutputStream(disk.file("filler"))) {
            for (int i = 0; i < DISK_MEBIBYTES - 150; i++) {
                out.write(MEBIBYTE);
            }
        }
        soon(() -> assertThat(alarmCheck(sick)).isEqualTo(503));
    }

    @Test
    void aNodeThatIsShortOfSpaceHandsOverAndIsSparedUntilItIsNeeded() throws Exception {
        lead(sick);
        publish(1);

        makeShort();
        soon(() -> assertThat(cluster.leaderOf("/")).isNotSameAs(sick));
        lead(healthy);
        publish(100);

        assertThat(alarmCheck(healthy)).isEqualTo(200);
        assertThat(sick.log()).contains("This node is short of disk space").doesNotContain("The disk is full");
        assertThat(sick.api.anonymous("/health/whole").statusCode()).isEqualTo(503);

        disk.free();
        cluster.awaitSettled();
        lead(sick);
        assertStored(101);
    }

    @Test
    void withoutAMajorityThatHasRoomPublishersWaitAndConsumersAreServed() throws Exception {
        lead(healthy);
        makeShort();
        publish(3);

        cluster.node("b").kill();

        soon(() -> assertThat(alarmCheck(healthy)).isEqualTo(503));
        soon(() -> {
            try (Connection connection = healthy.endpoints.rabbit().newConnection()) {
                Channel channel = connection.createChannel();
                assertThat(channel.messageCount("q")).isEqualTo(3);
                assertThat(channel.basicGet("q", false).getBody()).isEqualTo(MEBIBYTE);
            }
        });

        disk.free();
        soon(() -> assertThat(alarmCheck(healthy)).isEqualTo(200));
        publish(1);
        assertStored(4);
    }

    @Test
    void aNodeWhoseDiskFillsUnderItsWritesStaysUpAndCatchesUp() throws Exception {
        lead(healthy);
        publish(3);
        // The quorum now needs this node, so it is sent entries whether it has room or not.
        cluster.node("b").kill();
        Connection connection = healthy.endpoints.rabbit().newConnection();
        try {
            Channel channel = connection.createChannel();
            soon(() -> {
                disk.fill();
                assertThat(Files.size(disk.file("reserve"))).isZero();
            });
            soon(() -> {
                disk.fill();
                if (channel.isOpen()) {
                    // Topology is stored in spite of an alarm.
                    for (int i = 0; i < 20; i++) {
                        channel.exchangeDeclareNoWait(
                                QuaysideJar.uniqueName(),
                                "fanout",
                                true,
                                false,
                                false,
                                Map.of("padding", "x".repeat(30_000)));
                    }
                }
                assertThat(sick.log()).contains("this node holds vhost '/' again only when space is freed");
            });
        } finally {
            connection.abort(1000);
        }

        disk.free();

        assertStored(3);
        assertThat(sick.isRunning()).isTrue();
        publish(1);
        assertStored(4);
    }
}
