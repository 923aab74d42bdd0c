package io.quayside.core.publish;

import static io.quayside.core.testing.TestVhost.bodies;
import static io.quayside.core.topology.QueueSetting.DEAD_LETTER_EXCHANGE;
import static io.quayside.core.topology.QueueSetting.DEAD_LETTER_ROUTING_KEY;
import static io.quayside.core.topology.QueueSetting.DEDUPLICATE_BY_HEADER;
import static io.quayside.core.topology.QueueSetting.DELAY;
import static io.quayside.core.topology.QueueSetting.DELAYED_RETRY_MIN;
import static io.quayside.core.topology.QueueSetting.DELAYED_RETRY_TYPE;
import static io.quayside.core.topology.QueueSetting.MAX_PRIORITY;
import static io.quayside.core.topology.QueueSetting.MESSAGE_TTL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.api.BranchId;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.RedeliveryBackoff;
import io.quayside.core.api.Request;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Resource;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderDeduplicationTest extends VhostTest {
    /** Enough for the ids, and the pages of their messages, to leave memory. */
    private static final int MANY = 6000;

    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_QUEUE_STATE;
    }

    private Message message(Route route, String id) {
        return vhost.withHeaders(route, "x-deduplication-header=" + id, id);
    }

    private PublishOutcome send(String id) {
        return vhost.ask(new Request.Publish(message(Route.toQueue("q"), id))).outcome();
    }

    private void publishTo(String exchange, String... ids) {
        vhost.publish(Stream.of(ids).map(id -> message(new Route(exchange, ""), id)));
    }

    private static String[] ids(int count) {
        return IntStream.range(0, count).mapToObj(i -> "m" + i).toArray(String[]::new);
    }

    private void declareExchange(Object... arguments) {
        vhost.ask(new Request.DeclareExchange(new ExchangeDefinition(
                "x", ExchangeType.DEDUPLICATING, true, false, false, TestVhost.settings(arguments))));
        vhost.declare("q");
        vhost.ask(new Request.Bind(Binding.toQueue("x", "q", "", Map.of())));
    }

    @Test
    void aQueueRefusesAnIdWhileItsMessageIsReadyOrLeasedHoweverLongThatIs() {
        vhost.declare("q", DEDUPLICATE_BY_HEADER, true);
        assertThat(send("a")).isEqualTo(PublishOutcome.ACCEPTED);
        vhost.publish("q", "no id", "no id");
        vhost.pass(Duration.ofDays(30).toMillis());
        assertThat(send("a")).isEqualTo(PublishOutcome.DUPLICATE);

        TestVhost.Client client = vhost.connect();
        Delivery leased = client.get("q");
        assertThat(send("a")).isEqualTo(PublishOutcome.DUPLICATE);
        client.settle(LeaseOutcome.ACCEPTED, leased);

        assertThat(send("a")).isEqualTo(PublishOutcome.ACCEPTED);
        assertThat(bodies(vhost.drain("q"))).containsExactly("no id", "no id", "a");
    }

    @Test
    void anIdEndsWhenItsMessageExpiresOrIsPurged() {
        vhost.declare("q", DEDUPLICATE_BY_HEADER, true, MESSAGE_TTL, 100);
        send("a");
        vhost.pass(101);
        assertThat(send("a")).isEqualTo(PublishOutcome.ACCEPTED);

        vhost.ask(new Request.PurgeQueue("q", false));

        assertThat(send("a")).isEqualTo(PublishOutcome.ACCEPTED);
    }

    @Test
    void aPolicyTurnsItOnAndOtherQueuesStillGetTheDuplicate() {
        vhost.fanOut("x", "q", "other");
        vhost.ask(new Request.SetPolicy(TestVhost.policy("p", "^q$", "x-message-deduplication", true)));

        publishTo("x", "a", "a");

        assertThat(bodies(vhost.drain("q"))).containsExactly("a");
        assertThat(bodies(vhost.drain("other"))).containsExactly("a", "a");
    }

    @Test
    void aTransactionCommitsOneOfItsTwoCopies() {
        vhost.declare("q", DEDUPLICATE_BY_HEADER, true);
        TestVhost.Client client = vhost.connect();

        Stream.of("a", "a", "b")
                .forEach(id -> client.tell(new Request.Publish(
                        message(Route.toQueue("q"), id), PublishOptions.DEFAULT.in(PublishOptions.Transaction.JOIN))));
        client.ask(new Request.Commit(List.of()));

        assertThat(bodies(vhost.drain("q"))).containsExactly("a", "b");
    }

    @Test
    void aDeadLetterIsNeverADuplicate() {
        vhost.declare("q", DEDUPLICATE_BY_HEADER, true);
        vhost.declare("wait", MESSAGE_TTL, 10, DEAD_LETTER_EXCHANGE, "", DEAD_LETTER_ROUTING_KEY, "q");
        send("a");
        vhost.publish(Stream.of(message(Route.toQueue("wait"), "a")));

        vhost.pass(11);

        assertThat(bodies(vhost.drain("q"))).containsExactly("a", "a");
    }

    @Test
    void theIdOfATransientMessageEndsWithItAtARestart() throws Exception {
        vhost.declare("q", DEDUPLICATE_BY_HEADER, true);
        vhost.publish(Stream.of(Message.arriving(
                vhost.now,
                MessageFormat.AMQP_0_9_1,
                false,
                0,
                Message.NO_TTL,
                Route.toQueue("q"),
                "x-deduplication-header=a".getBytes(UTF_8),
                new byte[0])));

        vhost.crash();
        send("b");

        assertThat(send("a")).isEqualTo(PublishOutcome.ACCEPTED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void idsOnDiskCountExactlyWhileTheirMessagesAreInTheirQueues(boolean byCrash) throws Exception {
        vhost.ask(new Request.SetPolicy(TestVhost.policy("p", ".", "x-message-deduplication", true)));
        vhost.fanOut("x", "q", "second", "third");
        publishTo("x", ids(MANY));
        vhost.receive("q", 10, 1000).forEach(each -> vhost.ask(new Request.DeleteMessage("q", each.receipt())));
        vhost.restart(byCrash);
        vhost.pass(60_000);

        publishTo("x", "m0", "m9", "m10", "m3000", "m5999");

        assertThat(vhost.runtime.alarm()).isNull();
        assertThat(vhost.status("second").ready()).isEqualTo(MANY);
        assertThat(bodies(vhost.drain("q"))).hasSize(MANY - 10 + 2).endsWith("m5999", "m0", "m9");
    }

    @Test
    void theIdsOfDelayedMessagesOnDiskCount() {
        vhost.declare("q", DEDUPLICATE_BY_HEADER, true, DELAY, 60_000);
        vhost.publish(Stream.of(ids(MANY)).map(id -> message(Route.toQueue("q"), id)));

        assertThat(Stream.of("m0", "m3000", "m5999").map(this::send)).containsOnly(PublishOutcome.DUPLICATE);
    }

    @Test
    void idsGiveTheirMemoryBackOnceTheirMessagesHaveLeft() {
        MemoryTree tree = new MemoryTree(memory());
        try (TestVhost measured = new TestVhost(directory.resolve("measured"), tree)) {
            measured.declare("q", DEDUPLICATE_BY_HEADER, true);
            long before = tree.usedBytes(Budget.QUEUE_STATE);
            measured.publish(Stream.of(ids(MANY)).map(id -> message(Route.toQueue("q"), id)));
            assertThat(tree.usedBytes(Budget.QUEUE_STATE)).isGreaterThan(before);

            measured.drain("q");
            measured.pass(11_000);

            assertThat(tree.usedBytes(Budget.QUEUE_STATE)).isEqualTo(before);
        }
    }

    @Test
    void anExchangeRemembersAnIdForItsTimeToLiveOrTheMessages() {
        declareExchange("x-cache-size", 10, "x-cache-ttl", "1000");
        publishTo("x", "a");
        vhost.publish(
                Stream.of(vhost.withHeaders(new Route("x", ""), "x-deduplication-header=b,x-cache-ttl=5000", "b")));
        assertThat(bodies(vhost.drain("q"))).containsExactly("a", "b");

        vhost.pass(999);
        assertThat(vhost.ask(new Request.Publish(message(new Route("x", ""), "a")))
                        .outcome())
                .isEqualTo(PublishOutcome.ACCEPTED);
        assertThat(vhost.drain("q")).isEmpty();
        vhost.pass(1);
        publishTo("x", "a", "b");

        assertThat(bodies(vhost.drain("q"))).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anExchangeRemembersItsLatestIdsUpToItsSize(boolean byCrash) throws Exception {
        declareExchange("x-cache-size", MANY - 100);
        publishTo("x", ids(MANY));
        vhost.drain("q");
        vhost.restart(byCrash);

        publishTo("x", "m100", "m5999", "m99");

        assertThat(bodies(vhost.drain("q"))).containsExactly("m99");
    }

    @Test
    void anExchangeBehindAnotherDropsOnlyWhatPassesThroughIt() {
        declareExchange("x-cache-size", 10);
        vhost.fanOut("front", "other");
        vhost.ask(new Request.Bind(new Binding("front", Resource.exchange("x"), "", Map.of())));

        publishTo("front", "a", "a");

        assertThat(bodies(vhost.drain("q"))).containsExactly("a");
        assertThat(bodies(vhost.drain("other"))).containsExactly("a", "a");
    }

    @Test
    void anExchangeLetsThroughTheRetryOfAMessageThatAFullQueueRefused() {
        declareExchange("x-cache-size", 10);
        vhost.ask(new Request.SetPolicy(TestVhost.policy("p", "q", "max-length", 1, "overflow", "reject-publish")));
        publishTo("x", "a", "refused");
        vhost.drain("q");

        publishTo("x", "refused");

        assertThat(bodies(vhost.drain("q"))).containsExactly("refused");
    }

    @Test
    void anExchangeNeedsASizeAndForgetsItsIdsWhenItIsDeleted() {
        assertThatThrownBy(this::declareExchange).hasMessageContaining("x-cache-size");
        assertThatThrownBy(() -> declareExchange("x-cache-size", 1, "x-cache-ttl", 0))
                .hasMessageContaining("x-cache-ttl");
        declareExchange("x-cache-size", 10);
        publishTo("x", "a");

        vhost.ask(new Request.DeleteExchange("x", false));
        declareExchange("x-cache-size", 10);
        publishTo("x", "a");

        assertThat(bodies(vhost.drain("q"))).containsExactly("a", "a");
    }

    @Test
    void aQueueRefusesExactlyTheIdsThatItHoldsThroughRandomWorkAndCrashes() throws Exception {
        Random random = new Random(1);
        vhost.declare(
                "q", DEDUPLICATE_BY_HEADER, true, MAX_PRIORITY, 3, DELAYED_RETRY_TYPE, "all", DELAYED_RETRY_MIN, 5000);
        Set<String> held = new HashSet<>();

        for (int round = 0; round < 25; round++) {
            TestVhost.Client client = vhost.connect();
            List<String> sent =
                    random.ints(500, 0, MANY).mapToObj(id -> "m" + id).toList();
            List<TestVhost.Answer<PublishResult>> answers = sent.stream()
                    .map(id -> Message.arriving(
                            vhost.now,
                            MessageFormat.AMQP_0_9_1,
                            true,
                            random.nextInt(4),
                            Message.NO_TTL,
                            Route.toQueue("q"),
                            ("x-deduplication-header=" + id).getBytes(UTF_8),
                            id.getBytes(UTF_8)))
                    .map(message -> client.start(new Request.Publish(message)))
                    .toList();
            vhost.run();
            for (int i = 0; i < sent.size(); i++) {
                assertThat(answers.get(i).get().outcome())
                        .as(sent.get(i))
                        .isEqualTo(held.add(sent.get(i)) ? PublishOutcome.ACCEPTED : PublishOutcome.DUPLICATE);
            }

            for (Delivery delivery : vhost.receive("q", random.nextInt(1, 400), 1000)) {
                if (random.nextBoolean()) {
                    client.start(new Request.DeleteMessage("q", delivery.receipt()));
                    held.remove(bodies(List.of(delivery)).get(0));
                }
            }
            client.ask(new Request.Barrier());
            vhost.pass(random.nextInt(3000));
            if (random.nextInt(5) == 0) {
                vhost.restart(random.nextBoolean());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "one phase", "two phases"})
    void aTransactionMaySendAgainTheMessageThatItRemoves(String kind) {
        vhost.declare("q", DEDUPLICATE_BY_HEADER, true);
        send("a");
        TestVhost.Client client = vhost.connect();
        BranchId branch = new BranchId(1, "01", "");
        if (!kind.equals("local")) {
            client.ask(new Request.StartBranch(branch, false, 60_000, new RedeliveryBackoff(0, 0, 10)));
        }
        Delivery original = client.get("q");
        client.tell(new Request.Publish(
                message(Route.toQueue("q"), "a"), PublishOptions.DEFAULT.in(PublishOptions.Transaction.JOIN)));

        if (kind.equals("local")) {
            client.ask(new Request.Commit(
                    List.of(new Request.Settle(List.of(original.receipt()), LeaseOutcome.ACCEPTED))));
        } else {
            client.ask(new Request.EndBranch(null));
            if (kind.equals("two phases")) {
                client.ask(new Request.PrepareBranch(branch));
            }
            client.ask(new Request.CommitBranch(branch, kind.equals("one phase")));
        }

        assertThat(vhost.drain("q")).singleElement().matches(delivery -> !delivery.isRedelivered());
    }

    @Test
    void anExchangeWhoseIdsHadAllExpiredKeepsLaterOnesThroughACrash() {
        declareExchange("x-cache-size", 2, "x-cache-ttl", 1000);
        publishTo("x", "a", "b", "c", "d");
        vhost.pass(11_000);
        publishTo("x", "later");
        vhost.drain("q");

        vhost.crash();
        publishTo("x", "later");

        assertThat(bodies(vhost.drain("q"))).isEmpty();
    }
}
