package io.quayside.interop.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import io.quayside.bench.brokers.LoopbackPorts;
import io.quayside.examples.Server;
import io.quayside.interop.fixtures.AwsClients;
import io.quayside.interop.fixtures.CliRunner;
import io.quayside.interop.fixtures.ManagementApiClient;
import io.quayside.interop.fixtures.QuaysideJar;
import io.quayside.interop.fixtures.SharedServerCase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;

class CommandLineTest extends SharedServerCase {
    private final CliRunner cli = new CliRunner(server);

    @TempDir
    Path scratch;

    private String must(String line) throws Exception {
        return cli.must(line.replace("NAME", name));
    }

    @Test
    void messagesGoThroughATopologyThatCommandsMade() throws Exception {
        must("exchanges declare NAME");
        must("queues declare NAME --arg x-max-length=9");
        must("bindings add NAME NAME --key a.#");
        assertThat(cli.run("\uFEFFoné\r\n\r\ntwo\r\n", "send a.b --lines --header n=1 --exchange " + name)
                        .output())
                .isEqualTo("Sent 2 messages\n");
        must("send NAME three");

        assertThat(must("queues --name NAME")).matches("NAME +READY .*\n" + name + " +3 .*\n");
        assertThat(must("bindings")).containsPattern(name + " +" + name + " +queue +a.#");
        assertThat(ManagementApiClient.parse(must("peek NAME --selector n=1 --json"))
                        .findValuesAsText("payload"))
                .containsExactly("oné", "two");
        must("queues pause NAME");
        assertThat(must("queues show NAME")).containsPattern("State +paused");
        assertThat(channel.basicGet(name, true)).isNull();
        must("queues resume NAME");
        assertThat(must("receive NAME --count 2")).isEqualTo("oné\ntwo\n");
        assertThat(must("purge NAME --json")).isEqualTo("{\"purged\":1}\n");
        must("bindings delete NAME NAME --key a.#");
        assertThat(cli.run("", "send a.b lost --exchange " + name).code()).isEqualTo(6);
    }

    @Test
    void deadLettersAreGroupedFoundEditedMovedAndDeleted() throws Exception {
        must("queues declare NAME-dead");
        must(
                "queues declare NAME --arg x-max-length=0 --arg x-dead-letter-exchange= --arg x-dead-letter-routing-key=NAME-dead");
        must("queues declare NAME-fixed");
        for (String body : List.of("Apple", "pear", "plum")) {
            publish("", name, headers(Map.of("tenant-id", body.length())), body);
        }
        await().untilAsserted(() ->
                assertThat(must("messages dead-letters NAME-dead")).containsPattern("maxlen +" + name + " +3 "));
        assertThat(must("queues diagnose NAME-dead")).startsWith("No consumer");
        String apple = handles("peek NAME-dead --text aPP --reason maxlen").get(0);
        List<String> others = handles("peek NAME-dead --header tenant-id=4");

        assertThat(must("messages download NAME-dead " + apple)).isEqualTo("Apple");
        must("messages resend NAME-dead " + apple + " --to NAME-fixed --header tenant-id=7 --body-file "
                + Files.writeString(scratch.resolve("body"), "Quince"));
        must("messages move NAME-dead --to NAME-fixed " + others.get(0));
        CliRunner.Result twice = cli.run("", "messages delete " + name + "-dead " + String.join(" ", others));

        assertThat(twice.output()).isEqualTo("Deleted 1 message\n");
        assertThat(twice.errors()).contains(others.get(0) + " was left, because it is no longer where it was listed");
        assertThat(channel.basicGet(name + "-fixed", true).getProps().getHeaders())
                .containsOnlyKeys("tenant-id");
        assertThat(must("receive NAME-fixed")).isEqualTo("pear\n");
        assertThat(management
                        .json("queues/%2F/" + name + "-dead")
                        .path("messages")
                        .asInt())
                .isZero();
    }

    private List<String> handles(String peek) throws Exception {
        return ManagementApiClient.parse(must(peek + " --json")).findValuesAsText("handle");
    }

    @Test
    void exitCodesTellFailuresApart() throws Exception {
        aws.send(aws.createQueue(name), "kept");
        Map<String, Integer> codes = Map.of(
                "queues delete " + name + " --if-empty",
                1,
                "queues --colour",
                2,
                "status --url http://127.0.0.1:" + LoopbackPorts.freePorts(1)[0],
                3,
                "status --password wrong",
                4,
                "peek absent-" + name,
                5);

        for (Map.Entry<String, Integer> each : codes.entrySet()) {
            CliRunner.Result result = cli.run("", each.getKey());
            assertThat(result.code()).as(result.errors()).isEqualTo(each.getValue());
            assertThat(result.errors()).startsWith("quayside: ").doesNotContain("Exception");
        }
    }

    @Test
    void aBodyCannotDriveTheTerminalUnlessItIsAskedForRaw() throws Exception {
        channel.queueDeclare(name, true, false, false, null);
        String body = "a\033[2J" + (char) 0x9B + "\rb";
        for (int i = 0; i < 3; i++) {
            publish("", name, headers(Map.of()), body);
        }

        assertThat(must("peek NAME") + must("receive NAME") + must("receive NAME --json"))
                .doesNotContainPattern("[\\p{Cc}&&[^\n]]");
        assertThat(must("receive NAME --raw")).isEqualTo(body);
    }

    @Test
    void aMessageThatCannotBeWrittenIsNotDeleted() throws Exception {
        aws.send(aws.createQueue(name), "x".repeat(500_000));
        Process receive = cli.command("receive", name).start();
        receive.getInputStream().close();

        assertThat(receive.waitFor()).isOne();
        assertThat(management.json("queues/%2F/" + name).path("messages").asInt())
                .isOne();
    }

    @Test
    void aUserGetsPermissionsAndAKey() throws Exception {
        assertThat(cli.run("secret\n", "users add " + name + " --tags management")
                        .code())
                .isZero();
        must("users permit NAME --configure ^NAME");
        var key = ManagementApiClient.parse(must("keys create NAME --json"));

        assertThat(must("users")).containsPattern(name + " +management +/");
        assertThat(must("status --url http://NAME:secret@127.0.0.1:" + server.adminPort()))
                .contains("SQS/SNS");
        try (var theirs = server.sqs()
                .credentialsProvider(() -> AwsBasicCredentials.create(
                        key.path("id").asText(), key.path("secret").asText()))
                .build()) {
            theirs.createQueue(request -> request.queueName(name));
            must("keys delete " + key.path("id").asText());
            assertThatThrownBy(theirs::listQueues).hasMessageContaining("403");
        }
    }

    @Test
    void aRoleIsSetListedAndDeleted() throws Exception {
        assertThat(must("roles set NAME --as guest --trust-user guest"))
                .contains("AWS_ROLE_ARN=arn:aws:iam::000000000000:role/" + name);
        assertThat(must("roles")).containsPattern("role/" + name + " +guest +guest");
        must("roles delete NAME");
        assertThat(management.call("GET", "roles/" + name, "").statusCode()).isEqualTo(404);
    }

    @Test
    void aPolicyTravelsInDefinitions() throws Exception {
        must("vhosts add NAME --account-id 012345678901");
        assertThat(management.json("vhosts/" + name).path("aws_account").asText())
                .isEqualTo("012345678901");
        must("policies set p ^q max-length=5 overflow=reject-publish --vhost NAME");
        must("definitions export " + scratch.resolve("file") + " --vhost NAME");
        must("policies delete p --vhost NAME");
        must("definitions import " + scratch.resolve("file") + " --vhost NAME");

        assertThat(must("policies --vhost NAME")).contains("max-length=5, overflow=reject-publish");
        must("vhosts delete NAME");
    }

    @Test
    void deadLettersGoBack() throws Exception {
        channel.queueDeclare(name + "-dead", true, false, false, null);
        channel.queueDeclare(
                name,
                true,
                false,
                false,
                Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", name + "-dead"));
        publish("", name, headers(Map.of()), "again");
        channel.basicReject(channel.basicGet(name, false).getEnvelope().getDeliveryTag(), false);
        await().until(() -> channel.messageCount(name + "-dead") == 1);

        assertThat(must("redrive NAME-dead")).isEqualTo("Moved 1 message\n");
        assertThat(aws.bodies(aws.urlOf(name))).containsExactly("again");
    }

    @Test
    void aTraceShowsWhatPassesAndCleansUp() throws Exception {
        String url = aws.createQueue(name);
        aws.send(url, "seen");
        Process trace = cli.command("trace", "deliver." + name, "--count", "1").start();
        assertThat(trace.errorReader(UTF_8).readLine()).startsWith("Tracing");
        aws.receive(url, 0);

        assertThat(trace.inputReader(UTF_8).readLine()).contains("deliver  from " + name, "guest over SQS/SNS", "seen");
        assertThat(trace.waitFor()).isZero();
        assertThat(management.json("vhosts/%2F").path("tracing").asBoolean()).isFalse();
        assertThat(management.json("queues?name=quayside.trace")).isEmpty();
    }

    @Test
    void aTraceSaysWhenItHasDroppedCopies() throws Exception {
        management.must("PUT", "vhosts/" + name, "");
        management.must("PUT", "policies/" + name + "/small", "{'pattern': '', 'definition': {'max-length-bytes': 5}}");
        Process trace = cli.command("trace", "--vhost", name, "--count", "1").start();
        assertThat(trace.errorReader(UTF_8).readLine()).startsWith("Tracing");
        ConnectionFactory factory = server.rabbit();
        factory.setVirtualHost(name);
        try (Connection connection = factory.newConnection()) {
            // The trace may take one copy before the limit drops it, so two that are too long arrive together.
            Channel publisher = connection.createChannel();
            publisher.txSelect();
            for (String body : List.of("too long to be kept", "also too long", "kept")) {
                publisher.basicPublish("amq.direct", "", null, body.getBytes(UTF_8));
            }
            publisher.txCommit();
        }

        assertThat(trace.errorReader(UTF_8).readLine()).matches(".*Copies dropped so far: [12]");
        assertThat(trace.waitFor()).isZero();
        management.must("DELETE", "vhosts/" + name, "");
    }

    @Test
    void everyHelpNamesItsOptionsPlainly() throws Exception {
        for (String command : List.of("--help", "serve --help", "bridges set -h", "migrate --help")) {
            assertThat(new CliRunner(server).must(command)).contains("--help").doesNotContain("${");
        }
    }

    @Test
    void theShellCompletesCommands() throws Exception {
        Files.writeString(scratch.resolve("completion"), must("completion"));
        Process bash = new ProcessBuilder(
                        "bash",
                        "-c",
                        "source completion; COMP_WORDS=(quayside redr); COMP_CWORD=1; COMP_LINE='quayside redr'; _complete_quayside; echo ${COMPREPLY[@]}")
                .directory(scratch.toFile())
                .start();

        assertThat(bash.inputReader(UTF_8).readLine()).isEqualTo("redrive");
    }

    @Test
    void aBackupUnderLoadHasAllThatWasConfirmedAndNoHalfFanOut() throws Exception {
        Path copy = scratch.resolve("copy");
        AtomicInteger confirmed = new AtomicInteger();
        AtomicBoolean copied = new AtomicBoolean();
        int before;
        try (Server own = QuaysideJar.start(List.of(), "--data-dir=" + scratch.resolve("data"));
                var connection = own.endpoints().rabbit().newConnection()) {
            var publishing = connection.createChannel();
            publishing.confirmSelect();
            for (String queue : List.of("a", "b")) {
                publishing.queueDeclare(queue, true, false, false, null);
                publishing.queueBind(queue, "amq.fanout", "");
            }
            var load = new FutureTask<>(() -> {
                while (!copied.get()) {
                    publishing.basicPublish(
                            "amq.fanout",
                            "",
                            MessageProperties.PERSISTENT_BASIC,
                            ("" + confirmed.get()).getBytes(UTF_8));
                    publishing.waitForConfirmsOrDie();
                    confirmed.incrementAndGet();
                }
                return true;
            });
            new Thread(load).start();
            await().until(() -> confirmed.get() > 100);
            before = confirmed.get();
            new CliRunner(own.endpoints()).must("backup " + copy);
            copied.set(true);
            load.get();
            assertThat(new CliRunner(own.endpoints()).run("", "backup " + copy).errors())
                    .contains("not an empty directory");
            assertThat(new CliRunner(own.endpoints()).must("check " + copy)).contains("No damage");
        }

        try (Server restored = QuaysideJar.start(List.of(), "--data-dir=" + copy)) {
            List<String> bodies = new CliRunner(restored.endpoints())
                    .must("receive a --all")
                    .lines()
                    .toList();
            assertThat(bodies)
                    .hasSizeGreaterThanOrEqualTo(before)
                    .isEqualTo(IntStream.range(0, bodies.size())
                            .mapToObj(Integer::toString)
                            .toList());
            assertThat(new ManagementApiClient(restored.endpoints(), "guest", "guest")
                            .json("queues/%2F/b")
                            .path("messages")
                            .asInt())
                    .isEqualTo(bodies.size());
        }
    }

    @Test
    void theTarballRunsAwayFromTheCheckout() throws Exception {
        assertThat(new ProcessBuilder("tar", "xzf", System.getProperty("quayside.tarball"), "--strip-components=1")
                        .directory(scratch.toFile())
                        .start()
                        .waitFor())
                .isZero();
        Path link = Files.createSymbolicLink(scratch.resolve("link"), scratch.resolve("bin/quayside"));
        ProcessBuilder serve = new ProcessBuilder(
                        link.toString(),
                        "serve",
                        "--config=etc/quayside.yaml",
                        "--data-dir=data",
                        "--amqp-port=0",
                        "--http-port=0",
                        "--admin-port=0")
                .directory(scratch.toFile());
        serve.environment().put("JAVA_HOME", System.getProperty("java.home"));
        // A place where no class-data archive can go, so that nothing is left running or in the user's home.
        serve.environment().put("XDG_CACHE_HOME", scratch.resolve("LICENSE").toString());

        try (Server unpacked = Server.start(serve);
                AwsClients client = new AwsClients(unpacked.endpoints(), "guest");
                var connection = unpacked.endpoints().rabbit().newConnection()) {
            String url = client.createQueue("q");
            connection.createChannel().basicPublish("", "q", null, "hello".getBytes(UTF_8));
            assertThat(client.receive(url, 20).get(0).body()).isEqualTo("hello");
        }
    }
}
