package io.quayside.core.consume;

import static io.quayside.core.testing.TestVhost.bodies;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.Request;
import io.quayside.core.api.RequeueOptions;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.selector.Selector;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.TestVhost.Client;
import io.quayside.core.testing.TestVhost.RecordingConsumer;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Selectors, JMS groups, handbacks and browsers, with caches so small that most of a queue is on disk. */
class FilteringConsumerTest extends VhostTest {
    private static final int DEPTH = 6000;

    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_CACHES;
    }

    private Message message(String headers, Object body) {
        return vhost.withHeaders(Route.toQueue("q"), headers, body.toString());
    }

    private void publish(String headers, String... bodies) {
        vhost.publish(Stream.of(bodies).map(body -> message(headers, body)));
    }

    private static RecordingConsumer consume(Client client, String selector, int prefetch) {
        RecordingConsumer consumer = new RecordingConsumer();
        ConsumerOptions terms = new ConsumerOptions(
                false,
                false,
                prefetch,
                Long.MAX_VALUE,
                0,
                QueueRules.NO_LIMIT,
                selector == null ? null : new Selector(selector),
                true);
        client.ask(new Request.Consume("q", "tag", terms, consumer));
        return consumer;
    }

    private static Delivery last(RecordingConsumer consumer) {
        return consumer.deliveries.get(consumer.deliveries.size() - 1);
    }

    private static void giveBack(Client client, Delivery delivery, RequeueOptions how) {
        client.ask(new Request.Requeue(delivery.receipt(), how));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeepQueueIsSearchedOnceHoweverManyConsumersComeAndGo(boolean fifo) {
        vhost.declare("q", QueueSetting.FIFO, fifo);
        vhost.publish(IntStream.range(0, DEPTH).mapToObj(n -> message("k=other,group=" + n, n)));
        Client client = vhost.connect();
        RecordingConsumer consumer = consume(client, "k = 'mine'", 0);

        for (String body : numbers(0, 20)) {
            publish("k=mine,group=last", body);
            assertThat(consumer.bodies()).endsWith(body);
            client.settle(LeaseOutcome.ACCEPTED, last(consumer));
            client.disconnect();
            client = vhost.connect();
            consumer = consume(client, "k = 'mine'", 0);
        }

        assertThat(vhost.headers.selections).isBetween(DEPTH, DEPTH + 40);
        assertThat(bodies(vhost.drain("q"))).isEqualTo(numbers(0, DEPTH));
    }

    @Test
    void whatIsTakenFromTheMiddleStaysGoneAfterACrash() {
        vhost.declare("q");
        vhost.publish(IntStream.range(0, DEPTH).mapToObj(n -> message("k=" + n % 3, n)));
        Client client = vhost.connect();
        client.settle(
                LeaseOutcome.ACCEPTED, consume(client, "k = '1'", 0).deliveries.toArray(Delivery[]::new));

        vhost.crash();

        assertThat(bodies(vhost.drain("q")))
                .isEqualTo(IntStream.range(0, DEPTH)
                        .filter(n -> n % 3 != 1)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    void aMessageThatComesBackOrFallsDueBehindTheCursorIsSeen() {
        vhost.declare("q");
        vhost.ask(new Request.Publish(message("k=mine", "delayed"), PublishOptions.DEFAULT.withDelay(1000)));
        publish("k=mine", "held");
        publish("k=other", "passed");
        Client other = vhost.connect();
        Delivery held = other.get("q");
        RecordingConsumer consumer = consume(vhost.connect(), "k = 'mine'", 0);
        other.settle(LeaseOutcome.ACCEPTED, other.get("q"));

        other.settle(LeaseOutcome.RELEASED, held);
        vhost.pass(1000);

        assertThat(consumer.bodies()).containsExactly("held", "delayed");
    }

    @Test
    void aDrainIsAnsweredOnlyAfterTheWholeQueueHasBeenSearched() {
        vhost.declare("q");
        vhost.publish(IntStream.range(0, DEPTH).mapToObj(n -> message("k=" + n, n)));
        Client client = vhost.connect();
        RecordingConsumer consumer = new RecordingConsumer();
        client.ask(new Request.Consume(
                "q",
                "tag",
                new ConsumerOptions(false, false, 0, 0, 0, QueueRules.NO_LIMIT, new Selector("k = '5999'"), true),
                consumer));

        client.ask(new Request.SetCredit("tag", 10, true));

        assertThat(consumer.bodies()).containsExactly("5999");
    }

    @Test
    void inAFifoQueueNoSelectorOvertakesTheHeadOfAGroup() {
        vhost.declare("q", QueueSetting.FIFO, true);
        publish("group=a,k=other", "a1");
        publish("group=a,k=mine", "a2");
        publish("group=b,k=mine", "b1");
        RecordingConsumer consumer = consume(vhost.connect(), "k = 'mine'", 0);
        assertThat(consumer.bodies()).containsExactly("b1");

        Client other = vhost.connect();
        other.settle(LeaseOutcome.ACCEPTED, other.get("q"));

        assertThat(consumer.bodies()).containsExactly("b1", "a2");
    }

    @Test
    void aJmsGroupStaysWithItsConsumerAndMovesOnlyWhenThatHasLetGo() {
        vhost.declare("q");
        Client first = vhost.connect();
        RecordingConsumer one = consume(first, null, 1);
        publish("group=a", "a1", "a2");
        RecordingConsumer two = consume(vhost.connect(), null, 0);
        publish("group=b", "b1");
        publish("", "plain");
        first.ask(new Request.CancelConsumer("tag"));
        assertThat(one.bodies()).containsExactly("a1");
        assertThat(two.bodies()).containsExactly("b1", "plain");

        first.disconnect();

        assertThat(two.bodies()).containsExactly("b1", "plain", "a1", "a2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aJmsGroupWaitsBehindItsDelayedMessageEvenIfItsConsumerLeaves(boolean failed) {
        vhost.declare("q");
        publish("group=a", "a1", "a2");
        publish("group=b", "b1");
        Client leaving = vhost.connect();
        RecordingConsumer first = consume(leaving, null, 1);
        giveBack(leaving, last(first), new RequeueOptions(failed, false, 5000, QueueRules.NO_LIMIT));
        assertThat(first.bodies()).containsExactly("a1", "b1");
        leaving.disconnect();

        RecordingConsumer second = consume(vhost.connect(), null, 10);
        assertThat(second.bodies()).containsExactly("b1");
        vhost.pass(5000);

        assertThat(second.bodies()).containsExactly("b1", "a1", "a2");
    }

    @Test
    void aJmsGroupWaitsBehindItsDelayedMessageForASingleActiveConsumerToo() {
        vhost.declare("q", QueueSetting.SINGLE_ACTIVE_CONSUMER, true);
        publish("group=a", "a1", "a2");
        publish("group=b", "b1");
        Client client = vhost.connect();
        RecordingConsumer consumer = consume(client, null, 1);

        giveBack(client, last(consumer), new RequeueOptions(true, false, 5000, QueueRules.NO_LIMIT));
        assertThat(consumer.bodies()).containsExactly("a1", "b1");
        client.disconnect();
        RecordingConsumer next = consume(vhost.connect(), null, 10);
        vhost.pass(5000);

        assertThat(next.bodies()).containsExactly("b1", "a1", "a2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDelayWithoutAFailureOutlastsARestartAndCountsNothing(boolean byCrash) throws Exception {
        vhost.declare("q", QueueSetting.DELIVERY_LIMIT, 0);
        vhost.publish("q", "a");
        Client client = vhost.connect();
        long twoDays = Duration.ofDays(2).toMillis();
        giveBack(client, client.get("q"), new RequeueOptions(false, false, twoDays, QueueRules.NO_LIMIT));

        vhost.restart(byCrash);
        vhost.pass(twoDays - 1);
        assertThat(vhost.status("q").delayed()).isOne();
        vhost.pass(1);

        assertThat(vhost.drain("q"))
                .extracting(Delivery::failures, Delivery::isRedelivered)
                .containsExactly(tuple(0, true));
    }

    @Test
    void groupsThatComeFreeSendNobodyBackToTheFront() {
        vhost.declare("q");
        vhost.publish(IntStream.range(0, DEPTH).mapToObj(n -> message("k=other", n)));
        Client staying = vhost.connect();
        RecordingConsumer consumer = new RecordingConsumer();
        staying.ask(new Request.Consume(
                "q",
                "tag",
                new ConsumerOptions(true, false, 0, 0, 0, QueueRules.NO_LIMIT, new Selector("k = 'mine'"), true),
                consumer));

        for (int n = 0; n < 10; n++) {
            Client brief = vhost.connect();
            consume(brief, "k = 'mine'", 1);
            publish("k=mine,group=" + n, "a", "b");
            staying.ask(new Request.SetCredit("tag", 2 * n + 2, false));
            brief.disconnect();
        }

        assertThat(consumer.bodies()).hasSize(20).startsWith("a", "b");
        assertThat(vhost.headers.selections).isLessThan(DEPTH + 200);
    }

    @Test
    void aDeclinedMessageGoesToOthersAtOnceWhateverItsGroup() {
        vhost.declare("q");
        publish("group=g", "declined", "next");
        Client client = vhost.connect();
        RecordingConsumer consumer = consume(client, null, 1);

        giveBack(client, last(consumer), new RequeueOptions(false, true, 0, QueueRules.NO_LIMIT));

        assertThat(consumer.bodies()).containsExactly("declined", "next");
        assertThat(consume(vhost.connect(), null, 0).bodies()).containsExactly("declined");
    }

    @Test
    void aDelayAfterAFailureOutlastsTheConsumerAndACrash() {
        vhost.declare("q");
        publish("", "poison", "next");
        Client client = vhost.connect();
        RecordingConsumer consumer = consume(client, null, 1);
        giveBack(client, last(consumer), new RequeueOptions(true, false, 5000, 1));
        client.settle(LeaseOutcome.ACCEPTED, last(consumer));

        vhost.crash();
        vhost.pass(4999);
        assertThat(vhost.status("q").ready()).isZero();
        vhost.pass(1);

        assertThat(vhost.drain("q")).extracting(Delivery::failures).containsExactly(1);
    }

    @ParameterizedTest
    @CsvSource({"-1, 2", "0, 1", "3, 4"})
    void aConsumersLimitOnDeliveriesHoldsOnlyWhereTheQueueHasNone(int deliveryLimit, int deliveries) {
        vhost.fanOut("dead", "letters");
        vhost.declare("q", QueueSetting.DEAD_LETTER_EXCHANGE, "dead", QueueSetting.DELIVERY_LIMIT, deliveryLimit);
        publish("", "poison");
        Client client = vhost.connect();
        RecordingConsumer consumer = consume(client, null, 0);

        for (int i = 0; i < 5; i++) {
            giveBack(client, last(consumer), new RequeueOptions(true, false, 10, 2));
            vhost.pass(10);
        }

        assertThat(consumer.deliveries).hasSize(deliveries);
        assertThat(bodies(vhost.drain("letters"))).containsExactly("poison");
    }

    @Test
    void aBrowserSeesWhatIsReadyInOrderAndChangesNothing() {
        vhost.declare("q", QueueSetting.MAX_PRIORITY, 1);
        vhost.publish(IntStream.range(0, DEPTH).mapToObj(n -> message("", n)));
        Client client = vhost.connect();
        client.get("q");
        client.settle(LeaseOutcome.RELEASED, client.get("q"));
        vhost.publish(Stream.of(vhost.message(Route.toQueue("q"), "urgent", true, 1, Message.NO_TTL)));

        List<Delivery> shown = new ArrayList<>();
        for (Request.Browsed slice = new Request.Browsed(List.of(), 0, BrowsePosition.START, false); !slice.atEnd(); ) {
            slice = vhost.ask(new Request.Browse("q", null, slice.position(), 700));
            shown.addAll(slice.deliveries());
        }

        assertThat(bodies(shown)).hasSize(DEPTH).startsWith("urgent", "1", "2").isEqualTo(bodies(vhost.drain("q")));
    }

    /** Consumers with and without selectors come, go, fail and settle. In the end each message was taken once, in its group's order. */
    @ParameterizedTest
    @CsvSource({"1,false", "2,false", "3,false", "4,true", "5,true", "6,true"})
    void randomWorkStrandsNothingAndKeepsEachGroupInOrder(long seed, boolean fifo) {
        SplittableRandom random = new SplittableRandom(seed);
        vhost.declare("q", QueueSetting.FIFO, fifo);
        List<String> selectors = Arrays.asList("k = '0'", "k = '1'", "k = '1'", "k <> '0'", "k = '2'");
        Client[] peers = new Client[selectors.size()];
        RecordingConsumer[] inboxes = new RecordingConsumer[selectors.size()];
        Map<Integer, Integer> lastOfGroup = new HashMap<>();
        List<Integer> done = new ArrayList<>();
        int sent = 0;
        for (int step = 0; step < 600 || done.size() < sent; step++) {
            assertThat(step).as("steps, with %d of %d done", done.size(), sent).isLessThan(20_000);
            int who = random.nextInt(peers.length);
            if (step < 600 && random.nextInt(20) == 0) {
                int from = sent;
                sent += random.nextInt(200);
                vhost.publish(IntStream.range(from, sent)
                        .mapToObj(n -> message("k=" + (fifo ? n / 40 : n % 21) % 3 + ",group=" + n % 21, n)));
            } else if (peers[who] == null) {
                peers[who] = vhost.connect();
                inboxes[who] = consume(peers[who], selectors.get(who), 1 + random.nextInt(30));
            } else if (step < 600 && random.nextInt(5) == 0) {
                peers[who].disconnect();
                peers[who] = null;
            } else {
                List<Delivery> held = List.copyOf(inboxes[who].deliveries);
                inboxes[who].deliveries.clear();
                for (String body : bodies(held)) {
                    int n = Integer.parseInt(body);
                    assertThat(requireNonNullElse(lastOfGroup.put(n % 21, n), n % 21 - 21))
                            .isEqualTo(n - 21);
                    done.add(n);
                }
                peers[who].settle(LeaseOutcome.ACCEPTED, held.toArray(Delivery[]::new));
            }
        }
        assertThat(done).doesNotHaveDuplicates().hasSizeGreaterThan(1000);
        assertThat(vhost.status("q").ready()).isZero();
    }
}
