package io.quayside.interop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.MixedLoad;
import io.quayside.interop.fixtures.TestCluster;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("heavy")
@Tag("slow")
class ClusterMembersTest {
    /** Enough for a checkpoint, and so a snapshot, in messages of many entries each. */
    private static final int MESSAGES = 14;

    private static final int MESSAGE_BYTES = 5 << 20;

    @Test
    void everyNodeIsRestartedOrReplacedUnderLoadAndNothingIsLost() throws Exception {
        try (TestCluster cluster = new TestCluster("a", "b", "c")) {
            cluster.start();
            TestCluster.Node a = cluster.node("a");
            TestCluster.Node b = cluster.node("b");
            TestCluster.Node d = cluster.add("d");
            CliRunner cli = new CliRunner(b.endpoints);
            fillBacklog(b);

            try (MixedLoad load = new MixedLoad(Stream.of(b, a, cluster.node("c"), d)
                    .map(node -> node.endpoints)
                    .toList())) {
                d.start();
                cli.must("cluster add d " + d.address());
                cli.must("cluster transfer d");
                assertThat(cli.must("cluster status --json")).containsPattern("\"pinned\" ?: ?true");
                cli.must("cluster unpin");
                assertThat(cli.must("cluster status --json")).doesNotContainPattern("\"pinned\" ?: ?true");
                cli.must("cluster remove a");
                assertThat(d.directory().resolve("cluster/groups"))
                        .isDirectoryRecursivelyContaining("glob:**/sm/*/checkpoint");
                await().atMost(TestCluster.PATIENCE)
                        .untilAsserted(() -> assertThat(a.directory().resolve("cluster/groups"))
                                .isEmptyDirectory());
                a.stop();
                checkBacklog(d);

                for (TestCluster.Node node : cluster.others(a)) {
                    await().atMost(TestCluster.PATIENCE)
                            .until(() -> node.api
                                            .call("GET", "health/checks/node-is-quorum-critical", "")
                                            .statusCode()
                                    == 200);
                    node.stop();
                    node.start();
                    await().atMost(TestCluster.PATIENCE)
                            .until(() -> node.api.anonymous("/health/whole").statusCode() == 200);
                }
                load.awaitProgress();
                load.drain();
                assertThat(load.history.violations()).isEmpty();
            }

            assertThat(a.command().start().waitFor()).isEqualTo(1);
            assertThat(a.log()).contains("belongs to a cluster: start it with --node and --peers");
        }
    }

    private static byte[] body(int number) {
        byte[] body = new byte[MESSAGE_BYTES];
        new Random(number).nextBytes(body);
        return body;
    }

    private static void fillBacklog(TestCluster.Node node) throws Exception {
        try (Connection connection = node.endpoints.rabbit().newConnection()) {
            Channel channel = connection.createChannel();
            channel.queueDeclare("backlog", true, false, false, null);
            channel.confirmSelect();
            for (int i = 0; i < MESSAGES; i++) {
                channel.basicPublish("", "backlog", MessageProperties.PERSISTENT_BASIC, body(i));
            }
            channel.waitForConfirmsOrDie(TestCluster.PATIENCE.toMillis());
        }
    }

    private static void checkBacklog(TestCluster.Node node) throws Exception {
        try (Connection connection = node.endpoints.rabbit().newConnection()) {
            Channel channel = connection.createChannel();
            for (int i = 0; i < MESSAGES; i++) {
                assertThat(Arrays.equals(channel.basicGet("backlog", true).getBody(), body(i)))
                        .as("message %d is whole", i)
                        .isTrue();
            }
        }
    }
}
