package io.quayside.interop.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import io.quayside.core.disk.Directories;
import io.quayside.examples.Endpoints;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.RabbitComparisonCase;
import io.quayside.interop.fixtures.StopUnderFlood;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SqsException;

/** The server as a process. */
class ServerProcessTest {
    @TempDir
    Path data;

    private static String failure(ProcessBuilder command) throws Exception {
        Process process = command.redirectError(ProcessBuilder.Redirect.PIPE).start();
        try {
            return new String(process.getErrorStream().readAllBytes(), UTF_8) + "exit " + process.waitFor();
        } finally {
            process.destroyForcibly();
        }
    }

    private static int health(Endpoints server, String password) throws Exception {
        return new ManagementApiClient(server, "guest", password)
                .call("GET", "health/checks/alarms", "")
                .statusCode();
    }

    @Test
    void sigtermTellsClientsExitsCleanlyAndKeepsMessages() throws Exception {
        Server first = QuaysideJar.start(List.of(), "--data-dir=" + data);
        Connection connection;
        try (first) {
            connection = first.endpoints().rabbit().newConnection();
            Channel channel = connection.createChannel();
            channel.queueDeclare("q", true, false, false, null);
            channel.basicPublish("", "q", MessageProperties.PERSISTENT_BASIC, new byte[] {1});
            channel.basicGet("q", false);
        }
        assertThat(first.process().exitValue()).isZero();
        await().untilAsserted(() -> assertThat(connection.getCloseReason()).hasMessageContaining("CONNECTION_FORCED"));

        try (Server second = QuaysideJar.start(List.of(), "--data-dir=" + data);
                Connection again = second.endpoints().rabbit().newConnection()) {
            assertThat(again.createChannel().basicGet("q", true).getEnvelope().isRedeliver())
                    .isTrue();
            assertThat(again.getServerProperties())
                    .extractingByKeys("product", "version")
                    .map(String::valueOf)
                    .containsExactly("RabbitMQ", "4.3.0");
            assertThat(again.getServerProperties().get("quayside_version"))
                    .asString()
                    .matches("\\d+\\.\\d+\\.\\d+.*");
        }
    }

    @Test
    void aSecondServerIsKeptOutOfTheDataDirectory() throws Exception {
        try (Server first = QuaysideJar.start(List.of(), "--data-dir=" + data)) {
            assertThat(failure(QuaysideJar.command(List.of(), "--data-dir=" + data)))
                    .isEqualToIgnoringNewLines(
                            "quayside: the data directory " + data + " is in use by another server" + "exit 1");
            assertThat(health(first.endpoints(), "guest")).isEqualTo(200);
            assertThat(health(first.endpoints(), "wrong")).isEqualTo(401);
        }
    }

    @Test
    void aPortInUseIsNamed() throws Exception {
        int taken = QuaysideJar.shared().httpPort();
        ProcessBuilder command = QuaysideJar.command(List.of(), "--in-memory", "--http-port=" + taken);

        assertThat(failure(command))
                .startsWith("quayside: cannot listen for SQS and SNS on 127.0.0.1:" + taken)
                .endsWith("exit 1");
    }

    @Test
    void anyCredentialsThePublicUrlAndTheRegionTakeEffect() throws Exception {
        try (Server server = QuaysideJar.start(
                        List.of(),
                        "--in-memory",
                        "--accept-any-credentials",
                        "--public-url=https://queues.example/sqs/",
                        "--region=eu-west-1");
                SqsClient sqs = server.endpoints()
                        .sqs()
                        .credentialsProvider(() -> AwsBasicCredentials.create("x", "y"))
                        .build()) {
            ConnectionFactory stranger = server.endpoints().rabbit();
            stranger.setUsername("stranger");
            try (Connection connection = stranger.newConnection()) {
                connection.createChannel().queueDeclare("q", true, false, false, null);
            }
            server.endpoints().jms().createContext(null, null).close();

            String url = sqs.getQueueUrl(request -> request.queueName("q")).queueUrl();
            assertThat(url).isEqualTo("https://queues.example/sqs/000000000000/q");
            assertThat(sqs.getQueueAttributes(
                                    request -> request.queueUrl(url).attributeNames(QueueAttributeName.QUEUE_ARN))
                            .attributes())
                    .containsValue("arn:aws:sqs:eu-west-1:000000000000:q");
        }
    }

    @Test
    void manyLargeMessagesAtOnceTakeTurnsInASmallHeap() throws Exception {
        ExecutorService publishers = Executors.newCachedThreadPool();
        try (Server server = QuaysideJar.start(List.of("-Xmx64m"), "--data-dir=" + data);
                Connection counting = server.endpoints().rabbit().newConnection()) {
            counting.createChannel().queueDeclare("q", true, false, false, null);
            byte[] body = new byte[3_500_000];
            Callable<Boolean> publish = () -> {
                try (Connection connection = server.endpoints().rabbit().newConnection()) {
                    Channel channel = connection.createChannel();
                    channel.confirmSelect();
                    channel.basicPublish("", "q", MessageProperties.PERSISTENT_BASIC, body);
                    return channel.waitForConfirms();
                }
            };

            for (Future<Boolean> confirmed : publishers.invokeAll(Collections.nCopies(30, publish))) {
                assertThat(confirmed.get()).isTrue();
            }
            assertThat(counting.createChannel().messageCount("q")).isEqualTo(30);
        } finally {
            publishers.shutdownNow();
        }
    }

    @Test
    void whenMemoryIsFullPublishersWaitAndConsumersGoOn() throws Exception {
        int total = 600;
        try (Server server = QuaysideJar.start(List.of("-Xmx64m"), "--in-memory");
                Connection publishing = server.endpoints().rabbit().newConnection();
                Connection consuming = server.endpoints().rabbit().newConnection();
                SqsClient sqs = server.endpoints().sqs().build()) {
            BlockingQueue<String> blocked = new LinkedBlockingQueue<>();
            publishing.addBlockedListener(blocked::add, () -> {});
            Channel channel = publishing.createChannel();
            channel.queueDeclare("q", true, false, false, null);
            var publisher = new FutureTask<>(() -> {
                for (int i = 0; i < total; i++) {
                    channel.basicPublish("", "q", null, new byte[200_000]);
                }
                return true;
            });
            new Thread(publisher).start();

            assertThat(RabbitComparisonCase.next(blocked)).isEqualTo("low on memory");
            assertThat(health(server.endpoints(), "guest")).isEqualTo(503);
            assertThatThrownBy(() -> sqs.sendMessage(request ->
                            request.queueUrl("http://any/000000000000/q").messageBody("a")))
                    .isInstanceOfSatisfying(
                            SqsException.class,
                            refusal -> assertThat(refusal.statusCode()).isEqualTo(503));

            CountDownLatch consumed = new CountDownLatch(total);
            consuming.createChannel().basicConsume("q", true, (tag, delivery) -> consumed.countDown(), tag -> {});
            assertThat(consumed.await(60, TimeUnit.SECONDS)).isTrue();
            assertThat(publisher.get()).isTrue();
        }
    }

    @Test
    void aDamagedVhostIsOutOfServiceWhileTheOthersServeAndCheckSalvagesIt() throws Exception {
        Path data = QuaysideJar.scratchDirectory("damaged");
        Path salvaged = data.resolveSibling(data.getFileName() + "-salvaged");
        Server first = QuaysideJar.start(List.of(), "--data-dir=" + data);
        CliRunner cli = new CliRunner(first.endpoints());
        try (AwsClients aws = new AwsClients(first.endpoints(), "guest")) {
            String url = aws.createQueue("q");
            Stream.of("first", "second", "third").forEach(body -> aws.send(url, body));
        } finally {
            first.kill();
        }
        for (Path file : Directories.filesUnder(data.resolve("vhosts"))) {
            Files.writeString(file, Files.readString(file, ISO_8859_1).replace("second", "SECOND"), ISO_8859_1);
        }

        try (Server damaged = QuaysideJar.start(List.of(), "--data-dir=" + data);
                AwsClients aws = new AwsClients(damaged.endpoints(), "guest")) {
            ManagementApiClient api = new ManagementApiClient(damaged.endpoints(), "guest", "guest");
            api.load(
                    "{'vhosts': [{'name': 'other'}], 'queues': [{'vhost': 'other', 'name': 'q'}, {'vhost': '/', 'name': 'r'}]}");
            assertThat(api.json("queues").findValuesAsText("vhost")).containsExactly("other");
            assertThat(api.json("vhosts").findValuesAsText("name")).containsExactlyInAnyOrder("/", "other");
            assertThat(api.anonymous("/health/ready").statusCode()).isEqualTo(200);
            assertThat(api.anonymous("/health/undamaged").statusCode()).isEqualTo(503);
            assertThat(api.anonymous("/metrics").body()).contains("quayside_damaged 1");
            assertThat(api.call("GET", "health/checks/virtual-hosts", "").body())
                    .contains("is damaged at offset", "quayside check");
            assertThat(new CliRunner(damaged.endpoints()).run("", "status").errors())
                    .contains("is damaged at offset", "quayside check");
            assertThatThrownBy(() -> damaged.endpoints().rabbit().newConnection())
                    .rootCause()
                    .hasMessageContaining("vhost '/' is out of service");
            assertThatThrownBy(() -> aws.createQueue("q")).hasMessageContaining("vhost '/' is out of service");
        }
        CliRunner.Result checked = cli.run("", "check " + data + " --salvage " + salvaged);

        assertThat(checked.code()).isEqualTo(1);
        assertThat(checked.output()).contains("is damaged from offset", "vhost '/': message 2 of queue 'q' is lost");
        try (Server second = QuaysideJar.start(List.of(), "--data-dir=" + salvaged);
                AwsClients aws = new AwsClients(second.endpoints(), "guest")) {
            assertThat(aws.bodies("q")).containsExactly("first", "third");
        }
    }

    @Test
    void aCleanStopRecordsAcknowledgementsThatWaitBehindAFlood() throws Exception {
        String directory = "--data-dir=" + QuaysideJar.scratchDirectory("flood");
        try (Server server = QuaysideJar.start(List.of("-Xmx128m"), directory)) {
            StopUnderFlood.run(server.endpoints().rabbit(), "work", server::close);
            assertThat(server.process().exitValue()).isZero();
        }

        try (Server server = QuaysideJar.start(List.of(), directory);
                Connection connection = server.endpoints().rabbit().newConnection()) {
            assertThat(connection.createChannel().messageCount("work")).isZero();
        }
    }
}
