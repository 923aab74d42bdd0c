package io.quayside.core.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.MetadataChange;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.PublishOutcome;
import io.quayside.core.api.PublishResult;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.ReplayOrder;
import io.quayside.core.api.ReplayOrder.Scope;
import io.quayside.core.api.ReplayTask;
import io.quayside.core.api.ReplayTask.Status;
import io.quayside.core.api.Request;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.report.ExchangeReport;
import io.quayside.core.selector.Selector;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.ResourceMetadata;
import io.quayside.core.topology.StreamOffset;
import io.quayside.core.topology.StreamRetention;
import io.quayside.core.topology.TopicSubscription;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The topic exchange "x" has an archive. */
class ReplayTest extends StreamCase {
    private static final Resource EXCHANGE = Resource.exchange("x");

    @BeforeEach
    void declareArchive() {
        vhost.ask(new Request.SetPolicy(TestVhost.policy("archive", "^x$", StreamRetention.ARCHIVE_MAX_AGE, "1D")));
        vhost.ask(new Request.DeclareExchange(ExchangeDefinition.durable("x", ExchangeType.TOPIC)));
        vhost.declare("q");
    }

    private void send(String key, String headers, List<String> bodies) {
        vhost.publish(bodies.stream().map(body -> vhost.withHeaders(new Route("x", key), headers, body)));
    }

    private void send(String... bodies) {
        send("", "", List.of(bodies));
    }

    private ReplayTask replay(String destination, Scope scope, long since, long until, String selector, int perSecond) {
        return vhost.ask(new Request.StartReplay(new ReplayOrder(
                EXCHANGE,
                destination,
                scope,
                since,
                until,
                selector == null ? null : new Selector(selector),
                perSecond,
                "")));
    }

    private ReplayTask replayAll(String destination, int perSecond) {
        return replay(destination, Scope.ALL, 0, ReplayOrder.NO_END, null, perSecond);
    }

    private ReplayTask latest() {
        return vhost.ask(new Request.ListReplays()).get(0);
    }

    private ExchangeReport exchange() {
        return vhost.ask(new Request.ReportExchanges("x")).get(0);
    }

    private List<String> drain(String queue) {
        return TestVhost.bodies(vhost.drain(queue));
    }

    @Test
    void anArchiveTakesAnUnroutableMessageWhichStaysUnroutable() {
        PublishResult result = vhost.ask(new Request.Publish(vhost.message(new Route("x", "k"), "lost", false, 0, 5)));
        vhost.pass(HOUR);
        vhost.crash();
        replayAll("q", 0);

        assertThat(result.outcome()).isEqualTo(PublishOutcome.UNROUTABLE);
        assertThat(vhost.drain("q")).singleElement().satisfies(replayed -> {
            assertThat(replayed.message().route()).isEqualTo(new Route("x", "k"));
            assertThat(replayed.message().annotations()).containsEntry(ReplayOrder.MARK, new Value.Bool(true));
        });
    }

    @Test
    void anArchiveSharesTheStoredBodyOfAQueueAndOfASubscriber() throws Exception {
        vhost.subscribe("x", "q", false, "", "");
        long before = journalBytes();

        send("y".repeat(20_000));
        assertThat(journalBytes() - before).isLessThan(30_000);
        assertThat(vhost.drain("q").get(0).message().envelope()).isNotNull();
        vhost.restart();
        vhost.restart();

        replayAll("q", 0);
        assertThat(vhost.drain("q")).singleElement().satisfies(replayed -> {
            assertThat(replayed.message().body()).hasSize(20_000);
            assertThat(replayed.message().envelope()).isNull();
        });
    }

    @Test
    void aReplayKeepsToItsTimesAndItsSelector() {
        long began = vhost.now;
        for (int hour = 0; hour < 4; hour++) {
            send("", "region=eu", List.of("eu" + hour));
            send("", "region=us", List.of("us" + hour));
            vhost.pass(HOUR);
        }

        replay("q", Scope.ALL, began + 1, began + 2 * HOUR, "region = 'eu'", 0);

        assertThat(drain("q")).containsExactly("eu1", "eu2");
        assertThat(latest().status()).isEqualTo(Status.COMPLETED);
        assertThat(latest().progress().replayed()).isEqualTo(2);
    }

    @Test
    void aBoundQueueGetsOnlyWhatItsBindingsMatchAndAnotherQueueGetsAll() {
        send("order.paid", "", List.of("paid"));
        send("user.new", "", List.of("user"));
        vhost.declare("unbound");
        vhost.ask(new Request.Bind(Binding.toQueue("x", "q", "order.#", Map.of())));

        assertThat(replay("q", Scope.ROUTED, 0, ReplayOrder.NO_END, null, 0)
                        .order()
                        .scope())
                .isEqualTo(Scope.ROUTED);
        assertThat(replay("unbound", Scope.ROUTED, 0, ReplayOrder.NO_END, null, 0)
                        .order()
                        .scope())
                .isEqualTo(Scope.ALL);

        assertThat(drain("q")).containsExactly("paid");
        assertThat(drain("unbound")).containsExactly("paid", "user");
        assertThat(exchange().archive().messages()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplayKeepsItsRateAndGoesOnAfterARestartWithNothingRepeated(boolean byCrash) throws Exception {
        send("", "", numbers(0, 1000));
        replayAll("q", 100);
        send("after the start");

        for (int tenth = 0; tenth < 50; tenth++) {
            vhost.pass(100);
        }
        assertThat(vhost.status("q").ready()).isBetween(500L, 520L);
        vhost.restart(byCrash);
        for (int tenth = 0; tenth < 60; tenth++) {
            vhost.pass(100);
        }

        assertThat(drain("q")).isEqualTo(numbers(0, 1000));
    }

    @Test
    void aReplayWaitsForRoomAndEndsWhenItIsCancelledOrItsQueueIsDeleted() {
        send("", "", numbers(0, 20));
        vhost.declare("small", QueueSetting.MAX_LENGTH, 5);
        UUID id = replayAll("small", 0).id();
        assertThat(vhost.connect().get("small").message().body())
                .asString(UTF_8)
                .isEqualTo("0");
        assertThat(latest().progress().replayed()).isEqualTo(5);

        assertThat(vhost.ask(new Request.CancelReplay(id))).isPresent();
        assertThat(drain("small")).isEqualTo(numbers(1, 5));

        replayAll("small", 0);
        vhost.ask(new Request.DeleteQueue("small", false, false));
        assertThat(latest().status()).isEqualTo(Status.NO_DESTINATION);
    }

    @Test
    void aSubscriptionsReplayKeepsTheOrderOfNewMessagesAndThenGoesLive() {
        send("", "", numbers(0, 10));
        vhost.subscribe("x", "q", false, "", "");
        replay("q", Scope.SUBSCRIPTION, 0, ReplayOrder.NO_END, null, 10);
        send("10");
        for (int tenth = 0; tenth < 12; tenth++) {
            vhost.pass(100);
        }
        send("11");

        List<Delivery> all = vhost.drain("q");
        assertThat(TestVhost.bodies(all)).isEqualTo(numbers(0, 12));
        assertThat(all).allMatch(each -> each.message().envelope() != null);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCancelledReplayStillBringsItsSubscriptionTheMessagesThatCameMeanwhile(boolean crashes) {
        send("", "", numbers(0, 10));
        vhost.subscribe("x", "q", true, "", "");
        replay("q", Scope.SUBSCRIPTION, 0, ReplayOrder.NO_END, null, 1);
        send("withheld");
        ReplayTask replacement = replay("q", Scope.SUBSCRIPTION, 0, ReplayOrder.NO_END, null, 1);

        vhost.ask(new Request.CancelReplay(replacement.id()));
        assertThat(drain("q")).containsOnly("0");
        if (crashes) {
            vhost.crash();
        }
        vhost.pass(1000);
        vhost.pass(1000);
        send("live");

        assertThat(drain("q")).endsWith("withheld", "live").doesNotContain("1");
        assertThat(latest().isRunning()).isFalse();
    }

    @Test
    void aSubscriptionsReplayPassesAMessageThatItsQueueCouldNeverHold() {
        vhost.declare("small", QueueSetting.MAX_LENGTH_BYTES, 100);
        send("old", "y".repeat(200));
        vhost.subscribe("x", "small", true, "", "");
        replay("small", Scope.SUBSCRIPTION, 0, ReplayOrder.NO_END, null, 1);
        send("withheld");
        vhost.pass(1000);
        vhost.pass(1000);

        assertThat(drain("small")).containsExactly("old", "withheld");
    }

    @Test
    void aSubscriptionGetsADelayedMessageThatWasSentDuringItsReplay() {
        send("", "", numbers(0, 3));
        vhost.subscribe("x", "q", false, "", "");
        replay("q", Scope.SUBSCRIPTION, 0, ReplayOrder.NO_END, null, 1);
        vhost.ask(new Request.Publish(
                vhost.withHeaders(new Route("x", ""), "", "late"), PublishOptions.DEFAULT.withDelay(HOUR)));
        for (int second = 0; second < 5; second++) {
            vhost.pass(1000);
        }
        send("3");
        vhost.pass(HOUR);
        vhost.pass(1000);

        assertThat(drain("q")).containsExactly("0", "1", "2", "3", "late");
        assertThat(latest().status()).isEqualTo(Status.COMPLETED);
    }

    @Test
    void aSubscriptionsReplayRunsUntilAnEndThatIsStillToCome() {
        send("old");
        vhost.subscribe("x", "q", true, "", "");
        replay("q", Scope.SUBSCRIPTION, 0, vhost.now + HOUR, null, 0);
        vhost.pass(5000);
        send("in time");
        vhost.pass(HOUR);
        send("too late");
        vhost.pass(1000);

        assertThat(drain("q")).containsExactly("old", "in time");
        assertThat(latest().status()).isEqualTo(Status.COMPLETED);
    }

    @Test
    void aSubscriptionsReplayWithAnEndPausesItUntilTheNextReplay() throws Exception {
        send("old");
        vhost.subscribe("x", "q", true, "", "");
        long end = vhost.now;
        replay("q", Scope.SUBSCRIPTION, 0, end, null, 0);
        vhost.pass(1000);
        vhost.restart();
        send("while paused");
        assertThat(vhost.ask(new Request.ExplainRoute(vhost.withHeaders(new Route("x", ""), "", ""))))
                .singleElement()
                .satisfies(step -> assertThat(step.why()).contains("paused"));
        assertThat(drain("q")).containsExactly("old");

        replay("q", Scope.SUBSCRIPTION, end + 1, ReplayOrder.NO_END, null, 0);
        send("live");

        assertThat(drain("q")).containsExactly("while paused", "live");
    }

    @Test
    void aPauseEndsWithTheArchiveAndDoesNotReturnWithTheNextOne() {
        vhost.subscribe("x", "q", true, "", "");
        replay("q", Scope.SUBSCRIPTION, 0, vhost.now, null, 0);
        vhost.ask(new Request.ClearPolicy(new Policy.Id(Policy.Kind.USER, "archive")));
        assertThat(exchange().archive()).isNull();
        vhost.ask(new Request.SetPolicy(TestVhost.policy("archive", "^x$", StreamRetention.ARCHIVE_MAX_AGE, "1D")));

        send("live");

        assertThat(drain("q")).containsExactly("live");
    }

    @Test
    void anEndpointsReplayWaitsForItsConfirmationEvenAcrossARestart() throws Exception {
        send("old");
        TopicSubscription pending =
                TopicSubscription.pending("x", new TopicSubscription.Origin("", "", ""), "http://127.0.0.1/hook");
        vhost.ask(new Request.SubscribeAndReplay(new Request.Subscribe(null, pending), 0, ReplayOrder.NO_END, ""));
        vhost.restart();
        vhost.pass(5000);
        assertThat(drain(pending.queue())).isEmpty();

        vhost.ask(new Request.Subscribe(pending, pending.confirmed()));
        send("new");
        vhost.pass(1000);

        assertThat(drain(pending.queue())).containsExactly("old", "new");
    }

    @Test
    void anArchiveThatLosesItsPolicyKeepsItsMessagesUntilTheyAreTooOld() throws Exception {
        send("kept");
        vhost.ask(new Request.ClearPolicy(new Policy.Id(Policy.Kind.USER, "archive")));
        send("not archived");
        vhost.restart();
        assertThat(exchange().isArchiving()).isFalse();
        replayAll("q", 0);
        assertThat(drain("q")).containsExactly("kept");

        vhost.pass(24 * HOUR);

        assertThat(exchange().archive()).isNull();
        assertRefused(Refusal.Reason.INVALID, "has no archive", () -> replayAll("q", 0));
    }

    @Test
    void anAttributeGivesAnArchiveWhichEndsWithTheAttribute() {
        ResourceMetadata archived = ResourceMetadata.EMPTY.withAttribute(StreamRetention.ARCHIVE_MAX_AGE, "30D");
        vhost.ask(new Request.CreateTopic("t", new MetadataChange(ResourceMetadata.EMPTY, archived)));
        vhost.publish(Stream.of(vhost.withHeaders(new Route("t", ""), "", "a")));
        assertThat(vhost.ask(new Request.ReportExchanges("t")).get(0).archive().messages())
                .isEqualTo(1);

        vhost.ask(new Request.UpdateMetadata(
                Resource.exchange("t"), new MetadataChange(archived, ResourceMetadata.EMPTY)));

        assertThat(vhost.ask(new Request.ReportExchanges("t")).get(0).archive()).isNull();
    }

    @Test
    void aPolicyForAnArchiveDisplacesNoPolicyOfAQueue() {
        vhost.declare("x");
        vhost.ask(new Request.SetPolicy(TestVhost.policy("limits", "^x$", "max-length", 5)));

        assertThat(vhost.ask(new Request.ReportQueues("x", false))
                        .get(0)
                        .rules()
                        .maxLength())
                .isEqualTo(5);
    }

    @Test
    void deletingAnExchangeDeletesItsArchive() {
        send("gone");
        vhost.ask(new Request.DeleteExchange("x", false));
        vhost.ask(new Request.DeclareExchange(ExchangeDefinition.durable("x", ExchangeType.TOPIC)));

        assertThat(exchange().archive().messages()).isZero();
    }

    @Test
    void aStreamIsReplayedToo() {
        publish("s", 0, 3);

        vhost.ask(new Request.StartReplay(
                new ReplayOrder(Resource.queue("s"), "s", Scope.ROUTED, 0, ReplayOrder.NO_END, null, 0, "")));

        assertThat(read("s", StreamOffset.FIRST)).containsExactly("0", "1", "2", "0", "1", "2");
    }
}
