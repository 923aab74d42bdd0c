package io.quayside.interop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.gateway.Quayside;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.JmsProvider;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.MigrationRuns;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.StopUnderFlood;
import io.quayside.interop.fixtures.TestCluster;
import io.quayside.interop.fixtures.TokenConnection;
import io.quayside.jms.QuaysideConnectionFactory;
import io.quayside.testsupport.NumberedSends;
import io.quayside.testsupport.Relay;
import io.quayside.testsupport.TestIssuer;
import jakarta.jms.JMSContext;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** One cluster of three, which began as a server on its own. Each test leaves it whole. */
@Tag("heavy")
@Tag("slow")
class ClusterTest {
    private static final List<String> VHOSTS = List.of("/", "east", "west");

    private static TestCluster cluster;

    @AutoClose
    private static TestIssuer issuer;

    private final String name = QuaysideJar.uniqueName();

    @BeforeAll
    static void growFromOneServer() throws Exception {
        cluster = new TestCluster("a", "b", "c");
        issuer = new TestIssuer();
        cluster.nodes()
                .forEach(node -> node.environment.putAll(
                        Map.of("QUAYSIDE_OAUTH_ISSUER", issuer.url(), "QUAYSIDE_OAUTH_AUDIENCE", TestIssuer.AUDIENCE)));
        Server alone = Server.start(cluster.node("b").command());
        ManagementApiClient api = cluster.node("b").api;
        api.must("PUT", "vhosts/east", "");
        api.must("PUT", "vhosts/west", "");
        api.must("PUT", "users/earlier", "{'password':'secret','tags':'management'}");
        try (Connection connection = connect(cluster.node("b"), "east")) {
            publish(connection, "earlier", "from before the cluster");
        }
        alone.kill();
        cluster.start();
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @AfterEach
    void makeWhole() throws Exception {
        cluster.mend();
        for (TestCluster.Node node : cluster.nodes()) {
            if (!node.isRunning()) {
                node.start();
            }
        }
    }

    private static Connection connect(TestCluster.Node node, String vhost) throws Exception {
        ConnectionFactory factory = node.endpoints.rabbit();
        factory.setVirtualHost(vhost);
        return factory.newConnection();
    }

    private static void publish(Connection connection, String queue, String body) throws Exception {
        Channel channel = connection.createChannel();
        channel.queueDeclare(queue, true, false, false, null);
        channel.confirmSelect();
        channel.basicPublish("", queue, MessageProperties.PERSISTENT_TEXT_PLAIN, body.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(30_000);
    }

    /** The lead may be on its way home. */
    private static void soon(ThrowingRunnable assertion) {
        await().atMost(TestCluster.PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    private static List<String> peek(TestCluster.Node node, String vhost, String queue) throws Exception {
        return ManagementApiClient.parse(node.api.must(
                        "POST",
                        "queues/" + URLEncoder.encode(vhost, UTF_8) + "/" + queue + "/get",
                        "{'count':100,'ackmode':'ack_requeue_true','encoding':'auto'}"))
                .findValuesAsText("payload");
    }

    /** A second Quayside stands in for AWS. */
    @Test
    void oneNodeRunsAMigrationsStepForATokensUserAndAnotherShowsAndStopsIt() throws Exception {
        try (Quayside source =
                        Quayside.builder().inMemory().accountId("123456789012").start();
                AwsClients aws =
                        new AwsClients(new Endpoints(0, source.httpUrl().getPort(), 0), "guest")) {
            String url = aws.createQueue("orders", "VisibilityTimeout", "600");
            aws.send(url, "held");
            Message held = aws.receive(url, 0).get(0);
            aws.send(url, "moved");
            String settings =
                    "{'from': 'aws:us-east-1', 'aws-endpoint': '%s', 'aws-access-key': 'guest', 'aws-secret-key': 'guest', 'vhost': '%s'}"
                            .formatted(source.httpUrl(), name);
            MigrationRuns onA = new MigrationRuns(
                    new ManagementApiClient(cluster.node("a").endpoints, "", issuer.token("ann", "tag:administrator")),
                    settings);
            MigrationRuns onB = new MigrationRuns(cluster.node("b").api, settings);

            JsonNode started = onB.awaitEnd(onA.begin("start"));
            assertThat(started.path("user").asText()).isEqualTo("ann");
            assertThat(started.at("/report/copied").asText())
                    .as(started.toString())
                    .startsWith("1 queue");

            // Finish cannot end while a message is in flight.
            String waiting = onA.begin("finish");
            assertThat(onB.api().call("POST", "migration/plan", settings).statusCode())
                    .isEqualTo(409);
            onB.api().must("DELETE", waiting, "");
            assertThat(onB.awaitEnd(waiting).path("state").asText()).isEqualTo("stopped");

            aws.delete(url, held);
            assertThat(onA.report("finish").findValuesAsText("on_quayside")).containsExactly("1");
            assertThat(onB.api().json("bridges/" + name)).isEmpty();
        } finally {
            cluster.node("b").api.call("DELETE", "vhosts/" + name, "");
        }
    }

    @Test
    void aUsersConnectionsCountOnceEachOverAllNodes() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node first = cluster.leaderOf("/");
        first.api.load("""
                {'users': [{'name': '$N', 'password': 'guest', 'limits': {'max-connections': 2}}],
                 'permissions': [{'user': '$N', 'vhost': 'east', 'configure': '', 'write': '', 'read': ''},
                                 {'user': '$N', 'vhost': 'west', 'configure': '', 'write': '', 'read': ''}]}""".replace("$N", name));
        ConnectionFactory factory = first.endpoints.rabbit();
        factory.setUsername(name);
        factory.setVirtualHost("east");

        try (Connection one = factory.newConnection();
                Connection two = factory.newConnection()) {
            factory.setVirtualHost("west");
            soon(() -> assertThatThrownBy(() -> factory.newConnection().close())
                    .rootCause()
                    .hasMessageContainingAll("reply-code=530", "(user limit max-connections)"));
            assertThat(first.api.json("limits?name=" + name).at("/0/used").asInt())
                    .isEqualTo(2);
            assertThat(List.of(one, two)).allMatch(Connection::isOpen);
        }

        soon(() -> factory.newConnection().close());
    }

    @Test
    void theFirstMembersDataIsOnEveryNodeAndLeadersSpread() throws Exception {
        cluster.awaitSettled();

        assertThat(VHOSTS.stream().map(cluster::leaderOf)).doesNotHaveDuplicates();
        for (TestCluster.Node node : cluster.nodes()) {
            assertThat(peek(node, "east", "earlier")).containsExactly("from before the cluster");
            assertThat(new ManagementApiClient(node.endpoints, "earlier", "secret")
                            .json("whoami")
                            .path("clustered")
                            .asBoolean())
                    .isTrue();
            assertThat(node.api.json("queues/east/earlier").path("node").asText())
                    .isEqualTo("quayside@" + cluster.leaderOf("east"));
        }
        assertThat(new CliRunner(cluster.node("a").endpoints).must("cluster status"))
                .containsPattern("east +ok +[abc] +a, b, c");
    }

    @Test
    void everyProtocolOfEveryNodeReachesOneQueue() throws Exception {
        cluster.awaitSettled();
        for (TestCluster.Node node : cluster.nodes()) {
            try (Connection connection = connect(node, "/");
                    AwsClients aws = new AwsClients(node.endpoints, "guest");
                    JMSContext jms = node.endpoints.jms().createContext()) {
                publish(connection, name, "0-9-1");
                aws.send(aws.urlOf(name), "sqs");
                jms.createProducer().send(jms.createQueue(name), "jms");

                assertThat(aws.urlOf(name)).startsWith(aws.endpoint.toString());
                assertThat(connection.createChannel().basicGet(name, true).getBody())
                        .asString(UTF_8)
                        .isEqualTo("0-9-1");
                Message second = aws.sqs
                        .receiveMessage(request -> request.queueUrl(name))
                        .messages()
                        .get(0);
                aws.delete(name, second);
                assertThat(second.body()).isEqualTo("sqs");
                assertThat(jms.createConsumer(jms.createQueue(name)).receiveBody(String.class, 30_000))
                        .isEqualTo("jms");
            }
        }
    }

    @Test
    void theLeaderJudgesAForwardedClientByItsOwnAddress() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node follower = cluster.others(cluster.leaderOf("/")).get(0);
        ConnectionFactory factory = follower.endpoints.rabbit();
        // The nodes reach each other from 127.0.0.1.
        factory.setSocketConfigurator(socket -> socket.bind(new InetSocketAddress("127.0.0.2", 0)));
        try (Connection connection = factory.newConnection(name)) {
            JsonNode seen = follower.api
                    .json("connections")
                    .valueStream()
                    .filter(each -> each.path("user_provided_name").asText().equals(connection.getClientProvidedName()))
                    .findFirst()
                    .orElseThrow();

            assertThat(seen.path("peer_host").asText()).isEqualTo("127.0.0.2");
            assertThat(seen.path("port").asInt()).isEqualTo(follower.endpoints.amqpPort());
            assertThat(seen.path("ssl").asBoolean()).isFalse();
        }
    }

    @Test
    void anyNodeServesAQueuesHistoryAndItsMessagesByHandle() throws Exception {
        String queue = "queues/east/" + name;
        soon(() -> {
            try (Connection connection = connect(cluster.node("a"), "east")) {
                publish(connection, name, "m");
            }
        });
        TestCluster.Node follower = cluster.others(cluster.leaderOf("east")).get(0);

        soon(() -> assertThat(follower.api
                        .json(queue + "?lengths_age=60&lengths_incr=1")
                        .at("/messages_details/samples/0/sample")
                        .asInt())
                .isPositive());
        soon(() -> assertThat(follower.api.json(queue + "/diagnosis").findValuesAsText("cause"))
                .containsExactly("no_consumer"));
        soon(() -> {
            for (String handle : follower.api.json(queue + "/messages?text=m").findValuesAsText("handle")) {
                follower.api.must("POST", queue + "/messages/delete", "{'handles':['" + handle + "']}");
            }
            assertThat(peek(follower, "east", name)).isEmpty();
        });
    }

    @Test
    void tokensAndRolesWorkThroughEveryNode() throws Exception {
        String reader = issuer.token("app", "tag:management", "read:%2F/" + name);
        cluster.node("a").api.must("PUT", "queues/%2F/" + name, "{'durable':true}");
        cluster.node("a")
                .api
                .must(
                        "PUT",
                        "roles/" + name,
                        "{'user':'guest','trusted_web_identities':[{'issuer':'%s','audience':'quayside','subject':'app'}]}"
                                .formatted(issuer.url()));
        Credentials given;
        try (AwsClients aws = new AwsClients(cluster.node("b").endpoints, "unused");
                StsClient sts = aws.sts()) {
            given = sts.assumeRoleWithWebIdentity(request -> request.roleArn("arn:aws:iam::000000000000:role/" + name)
                            .roleSessionName("pod")
                            .webIdentityToken(reader))
                    .credentials();
        }
        for (TestCluster.Node node : cluster.nodes()) {
            try (SqsClient sqs = node.endpoints
                            .sqs()
                            .credentialsProvider(() -> AwsSessionCredentials.create(
                                    given.accessKeyId(), given.secretAccessKey(), given.sessionToken()))
                            .build();
                    TokenConnection client = new TokenConnection(node.endpoints, issuer.token("app", "write:*/*"))) {
                sqs.sendMessage(
                        request -> request.queueUrl("/000000000000/" + name).messageBody("m"));
                assertThatThrownBy(() -> client.connection.createChannel().basicGet(name, true))
                        .hasStackTraceContaining("403");
                assertThat(client.renew(reader)).isTrue();
                assertThat(client.connection.createChannel().basicGet(name, true))
                        .isNotNull();
            }
            assertThat(node.api
                            .asBearer(reader, "DELETE", "queues/%2F/" + name + "/contents")
                            .statusCode())
                    .isEqualTo(204);
            assertThat(node.api.asBearer(reader, "DELETE", "queues/%2F/" + name).statusCode())
                    .isEqualTo(401);
        }
    }

    @Test
    void aUserAndAVhostMadeOnOneNodeHoldAtOnceOnAll() throws Exception {
        cluster.node("a")
                .api
                .load(
                        "{'vhosts':[{'name':'%s'}],'users':[{'name':'%<s','password':'p','tags':'management'}],'permissions':[{'user':'%<s','vhost':'%<s','configure':'.*','write':'.*','read':'.*'}]}"
                                .formatted(name));
        for (TestCluster.Node node : cluster.nodes()) {
            new ManagementApiClient(node.endpoints, name, "p")
                    .must("PUT", "queues/" + name + "/" + node, "{'durable':true}");
        }
        assertThat(cluster.node("b").api.json("queues/" + name).findValuesAsText("name"))
                .containsExactly("a", "b", "c");

        ConnectionFactory factory = cluster.node("b").endpoints.rabbit();
        factory.setUsername(name);
        factory.setPassword("p");
        factory.setVirtualHost(name);
        Connection connection = factory.newConnection();
        cluster.node("c").api.must("DELETE", "users/" + name, "");
        soon(() -> assertThat(connection.getCloseReason()).hasMessageContaining("is deleted"));
        cluster.node("c").api.must("DELETE", "vhosts/" + name, "");
        for (TestCluster.Node node : cluster.nodes()) {
            assertThat(new ManagementApiClient(node.endpoints, name, "p")
                            .call("GET", "whoami", "")
                            .statusCode())
                    .isEqualTo(401);
            soon(() -> assertThat(
                            node.directory().resolve("cluster/groups").toFile().list())
                    .hasSize(VHOSTS.size() + 1));
        }
    }

    @Test
    void leasesCountsWindowsAndDelaysOutliveTheLeadersDisk() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node leader = cluster.leaderOf("/");
        try (AwsClients aws = new AwsClients(cluster.others(leader).get(0).endpoints, "guest")) {
            Connection connection = connect(leader, "/");
            String url = aws.createQueue(name, "VisibilityTimeout", "600");
            String fifo = aws.createQueue(name + ".fifo", "FifoQueue", "true", "ContentBasedDeduplication", "true");
            aws.send(url, "leased");
            aws.changeVisibility(url, aws.receive(url, 0).get(0), 0);
            Message leased = aws.receive(url, 0).get(0);
            aws.sqs.sendMessage(
                    request -> request.queueUrl(url).messageBody("delayed").delaySeconds(600));
            Runnable sendOnce = () -> aws.sqs.sendMessage(
                    request -> request.queueUrl(fifo).messageBody("once").messageGroupId("g"));
            sendOnce.run();
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            channel.basicPublish("", name, null, "confirmed, though transient".getBytes(UTF_8));
            channel.waitForConfirmsOrDie(30_000);
            connection.close();

            leader.wipe();

            soon(sendOnce::run);
            assertThat(aws.bodies(fifo)).containsExactly("once");
            assertThat(aws.bodies(url)).containsExactly("confirmed, though transient");
            assertThat(aws.attributes(url)).containsEntry("ApproximateNumberOfMessagesDelayed", "1");
            aws.changeVisibility(url, leased, 0);
            assertThat(aws.receive(url, 0).get(0).attributesAsStrings()).containsEntry("ApproximateReceiveCount", "3");
        }
    }

    @Test
    void aStreamAPositionAndARunningReplayOutliveTheLeadersDisk() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node leader = cluster.leaderOf("/");
        TestCluster.Node other = cluster.others(leader).get(0);
        List<String> bodies = IntStream.range(0, 30).mapToObj(Integer::toString).toList();
        other.api.must("PUT", "queues/%2F/" + name, "{'durable': true, 'arguments': {'x-queue-type': 'stream'}}");
        other.api.must(
                "PUT",
                "queues/%2F/" + name + "-position",
                "{'durable': true, 'arguments': {'x-stream-source': '" + name + "'}}");
        other.api.must("PUT", "queues/%2F/" + name + "-again", "{'durable': true}");
        try (Connection connection = connect(other, "/")) {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            for (String body : bodies) {
                channel.basicPublish("", name, null, body.getBytes(UTF_8));
            }
            channel.waitForConfirmsOrDie(30_000);
        }
        other.api.must(
                "POST",
                "replays/%2F",
                "{'stream': '" + name + "', 'destination': '" + name + "-again', 'since': 'first', 'per_second': 20}");

        leader.wipe();

        soon(() -> assertThat(other.api.json("replays/%2F").at("/0/status").asText())
                .isEqualTo("completed"));
        for (String queue : List.of(name, name + "-position", name + "-again")) {
            soon(() -> assertThat(other.api
                            .json("queues/%2F/" + queue + "/messages?count=100")
                            .findValuesAsText("payload"))
                    .isEqualTo(bodies));
        }
    }

    @Test
    void aNodeInTheMinorityConfirmsNothingAndSaysToRetry() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node leader = cluster.leaderOf("/");
        Connection connection = connect(leader, "/");
        Channel channel = connection.createChannel();
        channel.queueDeclare(name, false, false, false, null);
        channel.confirmSelect();

        cluster.isolate(leader);
        channel.basicPublish("", name, null, new byte[1]);

        assertThatThrownBy(() -> channel.waitForConfirms(30_000)).hasMessageContaining("reply-code=320");
        try (AwsClients aws = new AwsClients(leader.endpoints, "guest")) {
            List<CompletableFuture<String>> errors = Stream.<Supplier<String>>of(
                            () -> AwsClients.error(() -> aws.createQueue(name)),
                            () -> catchThrowable(() -> connect(leader, "/"))
                                    .getCause()
                                    .getMessage(),
                            () -> catchThrowable(() -> leader.endpoints
                                            .jms()
                                            .createContext()
                                            .createTemporaryQueue())
                                    .getMessage())
                    .map(client -> CompletableFuture.supplyAsync(client, task -> new Thread(task).start()))
                    .toList();
            assertThat(errors.get(0).join()).startsWith("503 ").contains("is not being served");
            assertThat(errors.get(1).join()).contains("reply-code=320", "is not being served");
            assertThat(errors.get(2).join()).contains("amqp:connection:forced", "is not being served");
        }
        assertThat(leader.api.anonymous("/health/ready").statusCode()).isEqualTo(503);
        assertThat(new CliRunner(leader.endpoints).run("", "cluster status").code())
                .isEqualTo(1);
    }

    @Test
    void anyNodeShowsTheFiguresOfTheOthers() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node leader = cluster.leaderOf("east");
        TestCluster.Node asked = cluster.others(leader).get(0);
        asked.api.must("PUT", "queues/east/" + name, "{'durable': true, 'arguments': {'x-queue-type': 'quorum'}}");
        asked.api.must("PUT", "global-parameters/" + name, "{'value': 7}");

        try (Connection connection = connect(asked, "east")) {
            publish(connection, name + "-sent", "m");
            assertThat(asked.api.json("vhosts/east/connections").findValues("recv_oct"))
                    .anyMatch(bytes -> bytes.asInt() > 0);
        }
        soon(() -> assertThat(asked.api.json("nodes").findValuesAsText("os_pid"))
                .containsExactlyInAnyOrderElementsOf(cluster.nodes().stream()
                        .map(node -> Long.toString(node.process().pid()))
                        .toList()));
        assertThat(asked.api
                        .json("nodes/quayside@" + leader.name + "/memory")
                        .at("/memory/total/rss")
                        .asLong())
                .isPositive();
        assertThat(asked.api.json("queues/east/" + name).path("members")).hasSize(3);
        assertThat(leader.api.anonymous("/metrics/per-object").body()).contains(name);
        assertThat(asked.api.anonymous("/metrics/per-object").body()).doesNotContain(name);
        soon(() -> assertThat(leader.api
                        .json("global-parameters/" + name)
                        .path("value")
                        .asInt())
                .isEqualTo(7));
    }

    @Test
    void aBridgeBetweenVhostsRunsOnOneNodeAndMovesWithItsVhost() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node runner = cluster.leaderOf("/");
        TestCluster.Node other = cluster.others(runner).get(0);
        other.api.must(
                "PUT",
                "bridges/%2F/" + name,
                "{'from':{'vhost':'east','queue':'%s','declare':true},'to':{'vhost':'west','queue':'%<s','declare':true}}"
                        .formatted(name));
        try (Connection connection = connect(other, "east")) {
            publish(connection, name, "before");
        }
        soon(() -> assertThat(peek(other, "west", name)).containsExactly("before"));
        for (TestCluster.Node node : cluster.nodes()) {
            assertThat(node.api.anonymous("/metrics").body().contains("bridge=\"" + name))
                    .isEqualTo(node == runner);
        }

        runner.kill();

        soon(() -> assertThat(other.api.json("nodes").findValuesAsText("running"))
                .containsExactlyInAnyOrder("true", "true", "false"));

        try (Connection connection = connect(other, "east")) {
            publish(connection, name, "after");
        }
        soon(() -> assertThat(peek(other, "west", name)).startsWith("before").endsWith("after"));
        assertThat(other.api.json("bridges/%2F/" + name).path("state").asText()).isEqualTo("running");
        other.api.must("DELETE", "bridges/%2F/" + name, "");
    }

    @Test
    void aBackupFromAnyNodeOpensAsAServerOnItsOwn() throws Exception {
        cluster.awaitSettled();
        Path copy = cluster.home.resolve("backup");
        new CliRunner(cluster.others(cluster.leaderOf("east")).get(0).endpoints).must("backup " + copy);

        try (Server restored = QuaysideJar.start(List.of(), "--data-dir=" + copy)) {
            assertThat(new CliRunner(restored.endpoints()).must("receive earlier --vhost east"))
                    .contains("from before the cluster");
        }
    }

    @Test
    void aNodeWithAnotherSecretLearnsNothingAndIsNotAdded() throws Exception {
        int port = LoopbackPorts.freePorts(1)[0];
        Path log = cluster.home.resolve("stranger.txt");
        ProcessBuilder command = QuaysideJar.command(
                List.of(),
                "--data-dir=" + cluster.home.resolve("stranger"),
                "--node=x",
                "--cluster-secret=not the cluster's own secret",
                "--peers=x=127.0.0.1:" + port + ",a=" + cluster.node("a").address());
        Process stranger = command.redirectError(log.toFile()).start();
        try {
            soon(() -> assertThat(log).content().contains("it has another QUAYSIDE_CLUSTER_SECRET"));
            assertThat(cluster.node("a")
                            .api
                            .call("PUT", "cluster/nodes/x", "{'address':'127.0.0.1:" + port + "'}")
                            .body())
                    .contains("another QUAYSIDE_CLUSTER_SECRET");
            assertThat(cluster.home.resolve("stranger/cluster/register")).doesNotExist();
        } finally {
            stranger.destroyForcibly().waitFor();
        }
    }

    @Test
    void aLeaderThatIsStoppedRecordsAcknowledgementsThatWaitBehindAFlood() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node leader = cluster.leaderOf("/");

        StopUnderFlood.run(leader.endpoints.rabbit(), name, leader::stop);

        soon(() -> assertThat(peek(cluster.others(leader).get(0), "/", name)).isEmpty());
    }

    @Test
    void jmsSendsThatAreRepeatedAtTheNextLeaderArriveOnce() throws Exception {
        cluster.awaitSettled();
        TestCluster.Node leader = cluster.leaderOf("/");
        TestCluster.Node other = cluster.others(leader).get(0);
        try (Relay relay = new Relay(leader.endpoints.amqpPort());
                jakarta.jms.Connection connection = new QuaysideConnectionFactory(
                                JmsProvider.url(relay.port()) + "," + Endpoints.HOST + ":" + other.endpoints.amqpPort())
                        .createConnection()) {
            Session session = connection.createSession();
            NumberedSends sends = new NumberedSends(session, session.createProducer(session.createQueue(name)));
            sends.send(1);
            sends.awaitAnswers();
            relay.muteServer();
            sends.send(50);
            soon(() -> assertThat(other.api
                            .json("queues/%2F/" + name)
                            .path("messages")
                            .asInt())
                    .isEqualTo(51));

            leader.kill();
            sends.send(10);
            sends.awaitAnswers();

            soon(() -> assertThat(peek(other, "/", name)).isEqualTo(sends.texts()));
        }
    }
}
