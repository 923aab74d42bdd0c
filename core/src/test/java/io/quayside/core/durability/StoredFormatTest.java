package io.quayside.core.durability;

import static io.quayside.core.testing.TestVhost.bodies;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.access.Access;
import io.quayside.core.access.Authenticator;
import io.quayside.core.access.Catalog;
import io.quayside.core.access.CatalogCodec;
import io.quayside.core.api.BranchId;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.RedeliveryBackoff;
import io.quayside.core.api.RedriveTask;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.Request;
import io.quayside.core.api.RequeueOptions;
import io.quayside.core.api.SendId;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.Encryption;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.NotificationEnvelope;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.message.Value.Width;
import io.quayside.core.selector.Selector;
import io.quayside.core.testing.Publishes;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.StreamOffset;
import io.quayside.core.topology.TopicSubscription;
import io.quayside.core.topology.Topology;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stored data opens in every later release. Each format version keeps a directory that {@link #fill} wrote in it. */
class StoredFormatTest {
    private static final Map<String, Value> EVERY_TYPE = Map.of(
            "null",
            new Value.Null(),
            "bool",
            new Value.Bool(true),
            "text",
            Value.of("é"),
            "binary",
            new Value.Binary(new byte[] {-1}),
            "int",
            new Value.Int(Width.SHORT, -5),
            "float",
            new Value.Float32(-1.5f),
            "double",
            new Value.Float64(2.5),
            "decimal",
            new Value.Decimal(new BigDecimal("1.50")),
            "time",
            new Value.Timestamp(7),
            "nested",
            new Value.Array(List.of(new Value.Table(Map.of("n", Value.of(1L))))));

    private static final ResourceMetadata PROFILE =
            new ResourceMetadata("policy", Map.of("attribute", "a"), Map.of("tag", "t"));

    @TempDir
    Path directory;

    @Test
    void whatThisReleaseWritesOpens() throws Exception {
        fill(directory);

        check(directory, 4);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4})
    void whatEachFormatVersionWroteOpens(int version) throws Exception {
        Path stored = Path.of("src/test/resources/format-" + version);
        try (Stream<Path> files = Files.walk(stored)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, directory.resolve(stored.relativize(file)));
            }
        }

        check(directory, version);
    }

    @Test
    @EnabledIfSystemProperty(named = "newFormat", matches = "\\d+", disabledReason = "it only writes a fixture")
    void write() throws Exception {
        fill(Files.createDirectory(Path.of("src/test/resources/format-" + System.getProperty("newFormat"))));
    }

    /** Writes every kind of fact, once into a checkpoint and once into the journal after it. */
    private static void fill(Path directory) throws Exception {
        try (TestVhost vhost = new TestVhost(directory, TestVhost.ROOMY)) {
            fill(vhost, "kept");
            vhost.restart();
            fill(vhost, "replayed");
        }
        AtomicFile.write(
                directory.resolve("catalog"),
                Encryption.NONE,
                CatalogCodec.write(new Encoder(), Catalog.initial()).toArray());
    }

    private static void fill(TestVhost vhost, String name) {
        vhost.fanOut(name + "-gone", name + "-gone");
        Map<String, Value> deadLettering = TestVhost.settings(QueueSetting.DEAD_LETTER_EXCHANGE, name + "-gone");
        vhost.ask(new Request.DeclareQueue(
                new QueueDefinition("retired", QueuePreset.DECLARED, true, false, true, deadLettering)));
        vhost.publish("retired", "rejected");
        TestVhost.Client leaving = vhost.connect();
        Delivery rejected = leaving.consume("retired", false, 0).deliveries.get(0);
        leaving.tell(new Request.Settle(List.of(rejected.receipt()), LeaseOutcome.REJECTED));
        leaving.disconnect();
        TestVhost.Client client = vhost.connect();
        vhost.ask(new Request.Unbind(Binding.toQueue(name + "-gone", name + "-gone", "", Map.of())));
        vhost.ask(new Request.DeleteExchange(name + "-gone", false));
        vhost.ask(new Request.DeleteQueue(name + "-gone", false, false));
        vhost.ask(new Request.DeclareQueue(QueueDefinition.durable(name, QueuePreset.MANAGED, EVERY_TYPE)));
        vhost.ask(new Request.DeclareExchange(ExchangeDefinition.durable(name, ExchangeType.TOPIC)));
        vhost.ask(new Request.Bind(Binding.toQueue(name, name, "a.*", Map.of())));
        vhost.publish(name, "purged");
        vhost.ask(new Request.PurgeQueue(name, false));
        vhost.publish(name, "deleted", "leased", "returned");
        vhost.ask(new Request.DeleteMessage(
                name, vhost.receive(name, 2, 5000).get(0).receipt()));
        client.settle(LeaseOutcome.FAILED, client.get(name));
        vhost.ask(new Request.Publish(vhost.persistent(name, "delayed"), PublishOptions.DEFAULT.withDelay(5000)));
        vhost.publish(Stream.of(deadLetter(name)));

        vhost.declareDelaying(name + "-later");
        vhost.ask(new Request.Bind(new Binding(name + "-later", Resource.exchange(name), "a.b", Map.of())));
        vhost.publish(Stream.of(vhost.delayed(new Route(name + "-later", "a.b"), "held", 5000)));
        Policy cleared = TestVhost.policy(name + "-cleared", ".*", "message-ttl", 1);
        List<Policy> policies = List.of(cleared, TestVhost.policy(name, "^" + name + "$", "max-length", 4));
        vhost.ask(new Request.ImportTopology(new Topology(
                name.equals("kept") ? "quorum" : "classic",
                null,
                policies,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                Map.of(),
                false)));
        vhost.ask(new Request.ClearPolicy(cleared.id()));
        fillForAws(vhost, name + ".fifo");
        fillForVersion4(vhost, "v4-" + name);
        fillForJms(vhost, "v4-jms-" + name);
        fillForStreams(vhost, "v4-stream-" + name);
        fillForRabbitMq43(vhost, "v4-paused-" + name);
    }

    /** A paused queue with an annotated message and a header id, behind an exchange that has seen that id too. */
    private static void fillForRabbitMq43(TestVhost vhost, String name) {
        vhost.declare(name, QueueSetting.DEDUPLICATE_BY_HEADER, true);
        vhost.ask(new Request.DeclareExchange(new ExchangeDefinition(
                name, ExchangeType.DEDUPLICATING, true, false, false, TestVhost.settings("x-cache-size", 5))));
        vhost.ask(new Request.Bind(Binding.toQueue(name, name, "", Map.of())));
        vhost.publish(Stream.of(vhost.withHeaders(new Route(name, ""), "x-deduplication-header=1", "first")));
        TestVhost.Client client = vhost.connect();
        Delivery first = client.get(name);
        client.ask(new Request.Annotate(first.receipt(), EVERY_TYPE));
        client.settle(LeaseOutcome.RETURNED, first);
        vhost.ask(new Request.PauseQueue(name, true));
    }

    private static void checkForRabbitMq43(TestVhost vhost, String name) {
        vhost.publish(Stream.of(vhost.withHeaders(Route.toQueue(name), "x-deduplication-header=1", "again")));
        assertThat(vhost.drain(name)).isEmpty();
        vhost.ask(new Request.PauseQueue(name, false));
        assertThat(vhost.drain(name))
                .extracting(delivery -> delivery.message().annotations())
                .containsExactly(EVERY_TYPE);
        vhost.publish(Stream.of(vhost.withHeaders(new Route(name, ""), "x-deduplication-header=1", "again")));
        assertThat(vhost.drain(name)).isEmpty();
    }

    private static void fillForVersion4(TestVhost vhost, String name) {
        vhost.declare(
                name, QueueSetting.DEAD_LETTER_EXCHANGE, name, QueueSetting.DEAD_LETTER_STRATEGY, "at-least-once");
        vhost.ask(numberedSend(vhost, name));
        vhost.publish(name, "waiting for a route");
        TestVhost.Client client = vhost.connect();
        client.ask(new Request.Requeue(
                client.get(name).receipt(), new RequeueOptions(false, false, 5000, Long.MAX_VALUE)));
        client.settle(LeaseOutcome.REJECTED, client.get(name));
    }

    private static void fillForStreams(TestVhost vhost, String name) {
        vhost.declareStream(name, QueueSetting.MAX_LENGTH_BYTES, 1000);
        vhost.publish(name, "trimmed".repeat(200), "plain");
        vhost.ask(new Request.Publish(
                vhost.persistent(name, "copied"),
                PublishOptions.DEFAULT.to(new PublishOptions.Target.StreamCopy(name, 7, vhost.now))));
        vhost.declare(name + "-position", QueueSetting.STREAM_SOURCE, name, QueueSetting.STREAM_OFFSET, "last");
        BranchId branch = new BranchId(2, "01", "02");
        vhost.ask(new Request.StartBranch(branch, false, 1000, new RedeliveryBackoff(0, 0, 1)));
        vhost.tell(Publishes.transactional(vhost.persistent(name, "appended late")));
        vhost.ask(new Request.EndBranch(null));
        vhost.ask(new Request.PrepareBranch(branch));
        vhost.ask(new Request.CommitBranch(branch, false));
        vhost.declare(name + "-replayed", QueueSetting.MAX_LENGTH, 1);
        vhost.ask(new Request.StartReplay(new ReplayOrder(
                Resource.queue(name),
                name + "-replayed",
                ReplayOrder.Scope.ALL,
                1,
                ReplayOrder.NO_END,
                new Selector("TRUE"),
                0,
                "note")));
    }

    private static void checkForStreams(TestVhost vhost, String name) {
        assertThat(bodies(vhost.readStream(name, StreamOptions.from(StreamOffset.FIRST))))
                .containsExactly("plain", "copied", "appended late");
        assertThat(vhost.ask(new Request.FindOffset(name, StreamOffset.NEXT))).isEqualTo(9);
        assertThat(bodies(vhost.drain(name + "-position"))).containsExactly("copied", "appended late");
        assertThat(bodies(vhost.drain(name + "-replayed"))).containsExactly("plain", "copied", "appended late");
    }

    private static Request.Publish numberedSend(TestVhost vhost, String queue) {
        SendId id = new SendId(UUID.nameUUIDFromBytes(queue.getBytes(UTF_8)), 1, 1);
        return new Request.Publish(vhost.persistent(queue, "postponed"), PublishOptions.DEFAULT.withSendId(id));
    }

    private static void checkForVersion4(TestVhost vhost, String name) {
        vhost.ask(numberedSend(vhost, name));
        assertThat(vhost.drain(name)).extracting(Delivery::failures).containsExactly(0);
        vhost.fanOut(name, name + "-dead");
        Stream.of(1000, 1, 1).forEach(vhost::pass);
        assertThat(bodies(vhost.drain(name + "-dead"))).containsExactly("waiting for a route");
    }

    /** A group that waits for its first message, and a delayed message that no-local is to leave out. */
    private static void fillForJms(TestVhost vhost, String name) {
        vhost.declare(name, QueueSetting.NO_LOCAL, name);
        vhost.declareDelaying(name);
        vhost.ask(new Request.Bind(Binding.toQueue(name, name, "", Map.of())));
        vhost.publish(Stream.of("a1", "a2").map(body -> vhost.withHeaders(Route.toQueue(name), "group=a", body)));
        TestVhost.Client client = vhost.connect();
        client.ask(new Request.SetClientId(name, true, ""));
        client.ask(new Request.Publish(vhost.withHeaders(new Route(name, ""), "x-delay=5000", "local")));
        Delivery first = consumeByGroups(client, name, false).deliveries.get(0);
        client.ask(new Request.Requeue(first.receipt(), new RequeueOptions(false, false, 60_000, Long.MAX_VALUE)));
    }

    private static void checkForJms(TestVhost vhost, List<String> topology) {
        List<TestVhost.RecordingConsumer> inboxes = topology.stream()
                .map(name -> consumeByGroups(vhost.connect(), name, true))
                .toList();
        assertThat(inboxes).allMatch(consumer -> consumer.deliveries.isEmpty());
        vhost.pass(60_000);
        inboxes.forEach(consumer -> assertThat(consumer.bodies()).containsExactly("a1", "a2"));
    }

    private static TestVhost.RecordingConsumer consumeByGroups(
            TestVhost.Client client, String queue, boolean autoSettle) {
        TestVhost.RecordingConsumer consumer = new TestVhost.RecordingConsumer();
        ConsumerOptions terms =
                new ConsumerOptions(autoSettle, false, 1, Long.MAX_VALUE, 0, QueueRules.NO_LIMIT, null, true);
        client.ask(new Request.Consume(queue, "c", terms, consumer));
        return consumer;
    }

    private static void fillForAws(TestVhost vhost, String name) {
        vhost.create(name, QueueSetting.FIFO, true, QueueSetting.MESSAGE_TTL, 60_000);
        vhost.createTopic(name);
        vhost.ask(
                new Request.UpdateMetadata(Resource.queue(name), new MetadataChange(ResourceMetadata.EMPTY, PROFILE)));
        vhost.subscribe(name, "gone", true, "", "");
        vhost.ask(new Request.Unsubscribe(new TopicSubscription(name, "gone", TestVhost.ORIGIN, true, "", false, "")));
        vhost.subscribe(name, name, false, "group", "dead");
        vhost.ask(new Request.CancelRedrive(
                name, vhost.ask(new Request.StartRedrive(name, name, 5)).id()));
        vhost.publish(Stream.of("a1", "a2", "b1").map(body -> grouped(vhost, name, body)));
        vhost.ask(attempt(name));
    }

    private static Message grouped(TestVhost vhost, String topic, String body) {
        return vhost.withHeaders(new Route(topic, ""), "group=" + body.charAt(0) + ",id=" + body, body);
    }

    private static Request.Receive attempt(String queue) {
        return new Request.Receive(queue, 1, 0, 0, 60_000, "attempt");
    }

    private static void checkForAws(TestVhost vhost, String name) {
        assertThat(vhost.runtime.queues().find(name).orElseThrow().metadata()).isEqualTo(PROFILE);
        assertThat(vhost.ask(new Request.ListRoutes(name, null, false, 10)))
                .containsExactly(new TopicSubscription(name, name, TestVhost.ORIGIN, false, "group", false, "dead"));
        assertThat(vhost.ask(new Request.ListRedrives(name)))
                .extracting(RedriveTask::status)
                .containsExactly(RedriveTask.Status.CANCELLED);
        vhost.publish(Stream.of("b1", "b2").map(body -> grouped(vhost, name, body)));
        assertThat(bodies(vhost.ask(attempt(name)).deliveries())).containsExactly("a1");
        assertThat(bodies(vhost.drain(name))).containsExactly("b1", "b2");
    }

    private static Message deadLetter(String exchange) {
        return new Message(
                        new UUID(1, 2),
                        3,
                        MessageFormat.AMQP_1_0,
                        true,
                        4,
                        60_000,
                        new Route("x", "k", List.of("cc"), List.of("bcc")),
                        List.of(),
                        Map.of(),
                        true,
                        "",
                        new NotificationEnvelope("arn", "url", "subscriber", new UUID(7, 8), 9, 10),
                        new byte[] {5},
                        "paged".getBytes(UTF_8))
                .deadLettered("before", Death.Reason.EXPIRED, 2, true, new Route(exchange, "a.b"), 6);
    }

    private static void check(Path directory, int version) throws IOException {
        Catalog catalog =
                CatalogCodec.read(new Decoder(AtomicFile.read(directory.resolve("catalog"), Encryption.NONE)));
        Authenticator authenticator = new Authenticator(catalog, false, InstantSource.system());
        assertThat(catalog.accounts()).isEqualTo(Catalog.initial().accounts());
        assertThat(authenticator
                        .logIn("guest", "guest", InetAddress.getLoopbackAddress())
                        .join()
                        .name())
                .isEqualTo("guest");
        assertThat(authenticator.principal("guest", "/").may(Access.READ, "q")).isTrue();
        try (TestVhost vhost = new TestVhost(directory, TestVhost.ROOMY)) {
            List<String> queues = List.of("kept", "replayed");
            assertThat(vhost.queues())
                    .filteredOn(name -> !name.startsWith("v4-"))
                    .containsExactly("kept", "kept.fifo", "replayed", "replayed.fifo");
            queues.forEach(name -> checkForAws(vhost, name + ".fifo"));
            for (String name : queues) {
                assertThat(vhost.status(name).definition())
                        .isEqualTo(QueueDefinition.durable(name, QueuePreset.MANAGED, EVERY_TYPE));
                List<Delivery> ready = vhost.drain(name);
                assertThat(bodies(ready)).containsExactly("returned", "paged");
                assertThat(ready).extracting(Delivery::failures).containsExactly(1, 0);
                assertThat(ready.get(1).message()).usingRecursiveComparison().isEqualTo(deadLetter(name));
                vhost.publish(Stream.of(vhost.message(new Route(name, "a.c"), "routed", true, 0, Message.NO_TTL)));
            }
            vhost.pass(5000);
            for (String name : queues) {
                assertThat(bodies(vhost.drain(name))).containsExactly("leased", "delayed", "routed", "held");
                vhost.publish(name, "1", "2", "3", "4", "5");
                assertThat(vhost.status(name).ready()).isEqualTo(4);
            }
            if (version >= 4) {
                queues.forEach(name -> checkForVersion4(vhost, "v4-" + name));
                queues.forEach(name -> checkForRabbitMq43(vhost, "v4-paused-" + name));
                queues.forEach(name -> checkForStreams(vhost, "v4-stream-" + name));
                checkForJms(vhost, List.of("v4-jms-kept", "v4-jms-replayed"));
            }
        }
    }
}
