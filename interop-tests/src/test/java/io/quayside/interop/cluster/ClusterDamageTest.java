package io.quayside.interop.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import io.quayside.core.disk.Directories;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an operator sees of a damaged copy. The cluster module tests each kind of damage. */
@Tag("heavy")
@Tag("slow")
class ClusterDamageTest {
    private static final String BODY = "a confirmed message";
    private static final String REMEDY = "'quayside cluster repair c --vhost /'";

    @Test
    void aNodeWithADamagedCopySaysSoForwardsItsClientsAndIsRepaired() throws Exception {
        try (TestCluster cluster = new TestCluster("a", "b", "c")) {
            cluster.start();
            TestCluster.Node a = cluster.node("a");
            TestCluster.Node c = cluster.node("c");
            try (Connection connection = a.endpoints.rabbit().newConnection()) {
                Channel channel = connection.createChannel();
                channel.queueDeclare("q", true, false, false, null);
                channel.confirmSelect();
                channel.basicPublish("", "q", MessageProperties.PERSISTENT_BASIC, BODY.getBytes(ISO_8859_1));
                channel.waitForConfirmsOrDie(TestCluster.PATIENCE.toMillis());
            }
            Path log = await().atMost(TestCluster.PATIENCE).ignoreExceptions().until(() -> logWithBody(c), any -> true);
            c.kill();
            Files.writeString(log, Files.readString(log, ISO_8859_1).replace(BODY, BODY.replace('a', 'b')), ISO_8859_1);
            c.start();

            await().atMost(TestCluster.PATIENCE).untilAsserted(() -> {
                assertThat(c.log()).contains("copy of vhost '/' on node c is out of service", REMEDY);
                assertThat(a.api.json("overview").path("damage").toString()).contains(REMEDY);
                assertThat(c.api.call("GET", "health/checks/virtual-hosts", "").body())
                        .contains(REMEDY);
            });
            assertThat(c.api.anonymous("/health/undamaged").statusCode()).isEqualTo(503);
            assertThat(a.api.anonymous("/health/undamaged").statusCode()).isEqualTo(200);
            assertThat(c.api.anonymous("/metrics").body())
                    .contains("quayside_damaged 1", "quayside_damaged_copy{node=\"c\",vhost=\"/\"} 1");
            assertThat(c.api.json("vhosts")).hasSize(1);
            try (Connection connection = c.endpoints.rabbit().newConnection()) {
                assertThat(connection.createChannel().basicGet("q", false).getBody())
                        .asString(ISO_8859_1)
                        .isEqualTo(BODY);
            }
            CliRunner cli = new CliRunner(a.endpoints);
            CliRunner.Result status = cli.run("", "cluster status");
            assertThat(status.code()).isEqualTo(1);
            assertThat(status.output()).contains("damaged", REMEDY);

            assertThat(cli.must("cluster repair c --vhost /")).contains("set-aside");

            assertThat(TestCluster.group(a, "/").path("voters")).hasSize(3);
            assertThat(c.api.anonymous("/health/undamaged").statusCode()).isEqualTo(200);
            assertThat(c.api.anonymous("/metrics").body()).doesNotContain("quayside_damaged_copy{");
        }
    }

    private static Path logWithBody(TestCluster.Node node) throws Exception {
        for (Path file : Directories.filesUnder(node.directory().resolve("cluster/groups"))) {
            if (file.getParent().endsWith("current")
                    && Files.readString(file, ISO_8859_1).contains(BODY)) {
                return file;
            }
        }
        throw new IllegalStateException("the message has not reached the log");
    }
}
