package io.quayside.interop.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.TestCluster;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@Tag("heavy")
class ManyVhostsTest {
    private static final int VHOSTS = 40;
    private static final byte[] MEBIBYTE = new byte[1 << 20];

    private static String definitions(int vhosts) {
        return "{'vhosts':[" + each(vhosts, "{'name':'v%d'}") + "],'permissions':["
                + each(vhosts, "{'user':'guest','vhost':'v%d','configure':'.*','write':'.*','read':'.*'}") + "]}";
    }

    private static String each(int vhosts, String format) {
        return IntStream.range(0, vhosts).mapToObj(format::formatted).collect(Collectors.joining(","));
    }

    private static Connection connect(Endpoints endpoints, int vhost) throws Exception {
        ConnectionFactory factory = endpoints.rabbit();
        factory.setVirtualHost("v" + vhost);
        return factory.newConnection();
    }

    private static void publish(Endpoints endpoints, int vhost, int mebibytes) throws Exception {
        try (Connection connection = connect(endpoints, vhost)) {
            Channel channel = connection.createChannel();
            channel.queueDeclare("q", true, false, false, null);
            channel.confirmSelect();
            for (int i = 0; i < mebibytes; i++) {
                channel.basicPublish("", "q", MessageProperties.PERSISTENT_BASIC, MEBIBYTE);
                channel.waitForConfirmsOrDie(30_000);
            }
        }
    }

    private static long stored(Endpoints endpoints, int vhost) throws Exception {
        try (Connection connection = connect(endpoints, vhost)) {
            return connection.createChannel().messageCount("q");
        }
    }

    private static List<String> vhostThreads(Process process) throws Exception {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        List<String> threads = new ProcessBuilder(jcmd, Long.toString(process.pid()), "Thread.print")
                .start()
                .inputReader()
                .lines()
                .toList();
        assertThat(threads).anyMatch(line -> line.startsWith("\"Reference Handler\""));
        return threads.stream()
                .filter(line -> line.startsWith("\"writer-") || line.startsWith("\"journal-"))
                .toList();
    }

    private static void assertRefused(ManagementApiClient api, int vhosts, String holder) throws Exception {
        HttpResponse<String> answer = api.call("POST", "definitions", definitions(vhosts));
        assertThat(answer.statusCode()).isEqualTo(400);
        assertThat(answer.body()).containsPattern("vhost 'v\\d+' cannot be made: " + holder + " would hold");
        assertThat(api.json("vhosts")).hasSize(VHOSTS + 1);
    }

    @Test
    void idleVhostsOfAServerHaveNoThreadsAndTooManyAreRefused(@TempDir Path data) throws Exception {
        Server server = QuaysideJar.start(List.of("-Xmx128m"), "--data-dir=" + data);
        try {
            ManagementApiClient api = new ManagementApiClient(server.endpoints(), "guest", "guest");
            api.must("POST", "definitions", definitions(VHOSTS));
            publish(server.endpoints(), 0, 1);

            await().atMost(TestCluster.PATIENCE)
                    .untilAsserted(
                            () -> assertThat(vhostThreads(server.process())).isEmpty());

            publish(server.endpoints(), 0, 1);
            assertThat(stored(server.endpoints(), 0)).isEqualTo(2);
            assertRefused(api, 600, "this server");
        } finally {
            server.kill();
        }
    }

    /** Together the vhosts carry more than the heap. */
    @Test
    void aClusterHoldsManyUsedVhostsAndServesThemAfterAllNodesAreKilled() throws Exception {
        try (TestCluster cluster = new TestCluster("a", "b", "c")) {
            cluster.start();
            TestCluster.Node node = cluster.node("a");
            node.api.must("POST", "definitions", definitions(VHOSTS));
            cluster.awaitSettled();
            for (int vhost = 0; vhost < VHOSTS; vhost++) {
                publish(cluster.leaderOf("v" + vhost).endpoints, vhost, 8);
            }

            cluster.nodes().forEach(TestCluster.Node::kill);
            cluster.start();

            for (int vhost = 0; vhost < VHOSTS; vhost++) {
                assertThat(stored(node.endpoints, vhost)).isEqualTo(8);
            }
            assertRefused(node.api, 300, "node a");
            await().atMost(TestCluster.PATIENCE)
                    .untilAsserted(
                            () -> assertThat(vhostThreads(node.process())).isEmpty());
        }
    }
}
