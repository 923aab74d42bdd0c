package io.quayside.core.consume;

import static io.quayside.core.testing.TestVhost.bodies;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.LeaseOutcome;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.QueueStatus;
import io.quayside.core.api.Request;
import io.quayside.core.api.RequeueOptions;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.selector.Selector;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.QueueRules;
import io.quayside.core.topology.QueueSetting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Far more delayed, leased and returned messages than may be objects. As objects, 3,000 would raise the alarm. */
class HeldPagesTest extends VhostTest {
    private static final int MANY = 10_000;

    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_QUEUE_STATE;
    }

    private void publishDelayed(List<Message> messages, List<Integer> delays) {
        TestVhost.Client client = vhost.connect();
        for (int i = 0; i < messages.size(); i++) {
            client.tell(new Request.Publish(messages.get(i), PublishOptions.DEFAULT.withDelay(delays.get(i))));
        }
        client.disconnect();
    }

    private List<Message> numbered() {
        return numbers(0, MANY).stream()
                .map(body -> vhost.persistent("q", body))
                .toList();
    }

    private List<Delivery> receiveAll(long leaseMillis) {
        List<Delivery> all = new ArrayList<>();
        for (List<Delivery> some = vhost.receive("q", 100, leaseMillis);
                !some.isEmpty();
                some = vhost.receive("q", 100, leaseMillis)) {
            all.addAll(some);
        }
        return all;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void mixedDelaysEachEndOnTimeThroughRestartsWithNoAlarm(boolean byCrash) throws Exception {
        vhost.declare("q");
        List<Integer> delays = new Random(1).ints(MANY, 1, 1000).boxed().toList();
        publishDelayed(numbered(), delays);

        for (int time = 100; time <= 1000; time += 100) {
            assertThat(vhost.runtime.alarm()).isNull();
            vhost.pass(100);
            vhost.restart(byCrash);
            vhost.run();
            int now = time;
            long due = delays.stream().filter(delay -> delay <= now).count();
            assertThat(vhost.status("q"))
                    .extracting(QueueStatus::ready, QueueStatus::delayed)
                    .containsExactly(due, (int) (MANY - due));
        }

        assertThat(vhost.runtime.alarm()).isNull();
        assertThat(bodies(vhost.drain("q"))).isEqualTo(numbers(0, MANY));
    }

    @Test
    void equalDelaysThatAllEndAtOnceReachAWaitingConsumerInOrder() {
        vhost.declare("q");
        publishDelayed(numbered(), Collections.nCopies(MANY, 1000));
        TestVhost.RecordingConsumer consumer = vhost.connect().consume("q", true, 0);

        vhost.pass(1000);

        assertThat(consumer.bodies()).isEqualTo(numbers(0, MANY));
    }

    @Test
    void theReadsForMixedDelaysThatAreAllOverdueGrowAboutAsTheMessagesDo() {
        int few = readsToEndMixedDelays("few", MANY / 4);
        int many = readsToEndMixedDelays("many", MANY);

        assertThat(many).isLessThan(5 * few);
    }

    private int readsToEndMixedDelays(String queue, int count) {
        vhost.declare(queue);
        publishDelayed(
                numbers(0, count).stream()
                        .map(body -> vhost.persistent(queue, body))
                        .toList(),
                new Random(3).ints(count, 1, 1_000_000).boxed().toList());
        vhost.run();
        int before = vhost.diskReads;

        vhost.pass(1_000_000);

        assertThat(vhost.status(queue).ready()).isEqualTo(count);
        assertThat(vhost.runtime.alarm()).isNull();
        return vhost.diskReads - before;
    }

    @Test
    void aPurgeTakesOverdueMessagesThatWaitForAPageAndLaterDelaysStillEnd() {
        vhost.declare("q");
        publishDelayed(numbered(), Collections.nCopies(MANY, 1000));
        publishDelayed(List.of(vhost.persistent("q", "overdue")), List.of(1001));
        vhost.readsStalled = true;
        vhost.pass(1001);

        vhost.ask(new Request.PurgeQueue("q", true));
        publishDelayed(List.of(vhost.persistent("q", "later")), List.of(10));
        vhost.pass(10);

        assertThat(bodies(vhost.drain("q"))).containsExactly("later");
    }

    @Test
    void whatAnExchangeHeldWhileTheServerWasDownLeavesByWhenItWasDue() {
        vhost.declareDelaying("later");
        vhost.declare("q");
        vhost.ask(new Request.Bind(Binding.toQueue("later", "q", "", Map.of())));
        List<String> delays = new ArrayList<>(numbers(1, 200));
        Collections.shuffle(delays, new Random(2));
        vhost.publish(
                delays.stream().map(delay -> vhost.delayed(new Route("later", ""), delay, Long.parseLong(delay))));

        vhost.now += 1000;
        vhost.crash();
        vhost.run();

        assertThat(bodies(vhost.drain("q"))).isEqualTo(numbers(1, 200));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void receiptsWorkInAnyOrderAndTheRestComeBackInTheirPlaces(boolean byCrash) throws Exception {
        vhost.declare("q");
        vhost.publish(numbered().stream());
        List<Delivery> leased = receiveAll(60_000);
        assertThat(leased).hasSize(MANY);
        assertThat(vhost.runtime.alarm()).isNull();
        vhost.restart(byCrash);

        List<Delivery> deleted = new ArrayList<>(
                IntStream.range(0, MANY / 10).mapToObj(i -> leased.get(10 * i)).toList());
        Collections.shuffle(deleted, new Random(3));
        TestVhost.Client client = vhost.connect();
        deleted.forEach(each -> client.tell(new Request.DeleteMessage("q", each.receipt())));
        deleted.forEach(each -> client.tell(new Request.DeleteMessage("q", each.receipt())));
        client.ask(new Request.ChangeLease("q", leased.get(5001).receipt(), 120_000, TestVhost.MAX_LEASE_MILLIS));
        vhost.restart(byCrash);
        assertThat(vhost.status("q").leased()).isEqualTo(MANY - deleted.size());
        vhost.pass(60_000);

        assertThat(vhost.runtime.alarm()).isNull();
        List<Delivery> again = vhost.drain("q");
        assertThat(bodies(again))
                .isEqualTo(numbers(0, MANY).stream()
                        .filter(body -> !body.endsWith("0") && !body.equals("5001"))
                        .toList());
        assertThat(again).allMatch(each -> each.failures() == 1 && each.isRedelivered() && each.firstLeasedAt() != 0);
    }

    @Test
    void aPurgeSparesLeasesOnDiskAndTakesDelayedMessagesThere() {
        vhost.declare("q");
        vhost.publish(numbered().stream());
        receiveAll(60_000);
        publishDelayed(numbered(), Collections.nCopies(MANY, 1000));

        assertThat(vhost.ask(new Request.PurgeQueue("q", false))).isEqualTo(MANY);
        vhost.crash();
        assertThat(vhost.status("q"))
                .extracting(QueueStatus::leased, QueueStatus::delayed)
                .containsExactly(MANY, 0);

        vhost.ask(new Request.PurgeQueue("q", true));
        vhost.crash();
        vhost.pass(60_000);
        assertThat(vhost.drain("q")).isEmpty();
    }

    @Test
    void returnedMessagesOnDiskAreBrowsedSelectedPeekedAtAndExpired() {
        vhost.declare("q", QueueSetting.MESSAGE_TTL, 10_000);
        List<Message> messages = IntStream.range(0, MANY)
                .mapToObj(i -> vhost.withHeaders(Route.toQueue("q"), "last=" + i % 10, Integer.toString(i)))
                .toList();
        publishDelayed(messages, new Random(4).ints(MANY, 1, 1000).boxed().toList());
        assertThat(vhost.ask(new Request.Peek("q", messages.get(7777).uuid()))).isPresent();
        vhost.pass(1000);

        List<Delivery> shown = new ArrayList<>();
        for (Request.Browsed slice = new Request.Browsed(List.of(), 0, BrowsePosition.START, false); !slice.atEnd(); ) {
            slice = vhost.ask(new Request.Browse("q", null, slice.position(), 700));
            shown.addAll(slice.deliveries());
        }
        TestVhost.RecordingConsumer sevens = new TestVhost.RecordingConsumer();
        Selector selector = new Selector("last = '7'");
        vhost.ask(new Request.Consume(
                "q",
                "c",
                new ConsumerOptions(true, false, 0, Long.MAX_VALUE, 0, QueueRules.NO_LIMIT, selector, false),
                sevens));
        vhost.pass(11_000);

        assertThat(bodies(shown)).isEqualTo(numbers(0, MANY));
        assertThat(sevens.bodies())
                .containsExactlyInAnyOrderElementsOf(numbers(0, MANY).stream()
                        .filter(body -> body.endsWith("7"))
                        .toList());
        assertThat(vhost.status("q").ready()).isZero();
    }

    /** The model is when each message that has not been deleted can next be received. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void randomWorkAgreesWithAModel(int seed) throws Exception {
        Random random = new Random(seed);
        boolean hasGroups = seed % 2 == 0;
        vhost.create("q");
        Map<Integer, Long> visibleAt = new TreeMap<>();
        List<Delivery> receipts = new ArrayList<>();
        int published = 0;
        for (int step = 0; step < 150; step++) {
            int dice = random.nextInt(100);
            if (dice < 25) {
                TestVhost.Client client = vhost.connect();
                for (int left = random.nextInt(500); left > 0; left--, published++) {
                    int delay = random.nextInt(3) == 0 ? 0 : random.nextInt(5000);
                    String headers = hasGroups && random.nextBoolean() ? "group=" + random.nextInt(5) : "";
                    client.tell(new Request.Publish(
                            vhost.withHeaders(Route.toQueue("q"), headers, Integer.toString(published)),
                            PublishOptions.DEFAULT.withDelay(delay)));
                    visibleAt.put(published, vhost.now + delay);
                }
                client.disconnect();
            } else if (dice < 55) {
                List<Integer> ready = ready(visibleAt);
                int lease = 1 + random.nextInt(5000);
                List<Delivery> got = vhost.receive("q", 1 + random.nextInt(400), lease);
                List<Integer> numbers = got.stream().map(HeldPagesTest::number).toList();
                assertThat(numbers.isEmpty()).isEqualTo(ready.isEmpty());
                assertThat(
                                hasGroups
                                        ? ready.containsAll(numbers)
                                        : ready.subList(0, got.size()).equals(numbers))
                        .isTrue();
                numbers.forEach(number -> visibleAt.put(number, vhost.now + lease));
                receipts.removeIf(old -> numbers.contains(number(old)));
                receipts.addAll(got);
            } else if (dice < 70) {
                Collections.shuffle(receipts, random);
                for (Delivery done : receipts.subList(0, Math.min(receipts.size(), random.nextInt(60)))) {
                    vhost.ask(new Request.DeleteMessage("q", done.receipt()));
                    visibleAt.remove(number(done));
                }
            } else if (dice < 92) {
                vhost.pass(random.nextInt(1500));
            } else {
                vhost.restart(dice < 97);
                vhost.run();
            }
            QueueStatus status = vhost.status("q");
            assertThat(status.ready())
                    .as("ready at step %d", step)
                    .isEqualTo(ready(visibleAt).size());
            assertThat(status.ready() + status.leased() + status.delayed()).isEqualTo(visibleAt.size());
        }
        vhost.pass(5000);

        assertThat(vhost.drain("q").stream().map(HeldPagesTest::number).sorted(Comparator.naturalOrder()))
                .containsExactlyElementsOf(visibleAt.keySet());
    }

    private List<Integer> ready(Map<Integer, Long> visibleAt) {
        return visibleAt.keySet().stream()
                .filter(number -> visibleAt.get(number) <= vhost.now)
                .toList();
    }

    private static int number(Delivery delivery) {
        return Integer.parseInt(new String(delivery.message().body(), UTF_8));
    }

    @Test
    void aSelectorReadsAnEarlierReadyPageBeforeManyReturnedOnes() throws Exception {
        vhost.declare("q");
        vhost.publish(numbers(0, 10).stream().map(body -> vhost.withHeaders(Route.toQueue("q"), "k=yes", body)));
        publishDelayed(
                numbers(0, 2000).stream()
                        .map(body -> vhost.withHeaders(Route.toQueue("q"), "k=no", body))
                        .toList(),
                new Random(1).ints(2000, 1, 1000).boxed().toList());
        vhost.pass(1000);
        vhost.restart();

        TestVhost.RecordingConsumer consumer = new TestVhost.RecordingConsumer();
        ConsumerOptions terms = new ConsumerOptions(
                true, false, 0, Long.MAX_VALUE, 0, QueueRules.NO_LIMIT, new Selector("k = 'yes'"), false);
        vhost.connect().start(new Request.Consume("q", "c", terms, consumer));
        AtomicInteger turns = new AtomicInteger();
        vhost.runUntil(() -> consumer.deliveries.size() == 10 || turns.incrementAndGet() > 1000);

        assertThat(consumer.bodies()).isEqualTo(numbers(0, 10));
    }

    /** Each is in the group of its number's remainder. */
    private void publishInGroups(int from, int to, int groups) {
        vhost.publish(IntStream.range(from, to)
                .mapToObj(i -> vhost.withHeaders(Route.toQueue("q"), "group=" + i % groups, Integer.toString(i))));
    }

    private static void assertEachGroupIsInOrder(List<Delivery> deliveries, int count, int groups) {
        Comparator<Integer> byGroup = Comparator.comparing(number -> number % groups);
        assertThat(deliveries.stream()
                        .map(HeldPagesTest::number)
                        .sorted(byGroup)
                        .toList())
                .isEqualTo(IntStream.range(0, count).boxed().sorted(byGroup).toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, MANY})
    void aFifoQueueDelaysWithNoAlarmHoweverManyGroupsItHas(int groups) throws Exception {
        vhost.create("q", QueueSetting.FIFO, true, QueueSetting.DELAY, 1000);
        publishInGroups(0, MANY, groups);
        assertThat(vhost.runtime.alarm()).isNull();
        vhost.restart(groups == 1);
        assertThat(vhost.status("q").delayed()).isEqualTo(MANY);
        assertThat(vhost.receive("q", 10, 1000)).isEmpty();

        vhost.pass(1000);

        assertThat(vhost.status("q").ready()).isEqualTo(MANY);
        assertEachGroupIsInOrder(vhost.drain("q"), MANY, groups);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4000})
    void afterAFifoQueuesDelayIsCutOnlyGroupsWithNothingDelayedGoAhead(int groups) throws Exception {
        vhost.create("q", QueueSetting.FIFO, true, QueueSetting.DELAY, 1000);
        publishInGroups(0, 4000, groups);
        vhost.configure("q", QueueSetting.DELAY, 0);
        vhost.restart();
        vhost.publish(Stream.of(vhost.withHeaders(Route.toQueue("q"), "group=other", "first")));
        assertThat(bodies(vhost.drain("q"))).containsExactly("first");

        publishInGroups(4000, 8000, groups);
        vhost.publish(Stream.of(vhost.withHeaders(Route.toQueue("q"), "group=other", "second")));
        assertThat(bodies(vhost.drain("q"))).containsExactly("second");
        assertThat(vhost.runtime.alarm()).isNull();

        vhost.pass(1000);
        assertEachGroupIsInOrder(vhost.drain("q"), 8000, groups);
    }

    @Test
    void moreFifoGroupsThanMayWaitForATurnComeBackFromDisk() {
        int groups = 22_000;
        vhost.create("q", QueueSetting.FIFO, true, QueueSetting.DELAY, 1000);
        publishInGroups(0, groups, groups);
        vhost.configure("q", QueueSetting.DELAY, 0);
        publishInGroups(groups, groups + 10, groups);

        vhost.pass(1000);

        assertEachGroupIsInOrder(vhost.drain("q"), groups + 10, groups);
    }

    @Test
    void fifoGroupsOfUnequalSizeComeBackFromDiskWithAboutOneReadForEachPage() {
        vhost.create("q", QueueSetting.FIFO, true, QueueSetting.DELAY, 1000);
        Random random = new Random(5);
        vhost.publish(numbers(0, 5000).stream()
                .map(body -> vhost.withHeaders(
                        Route.toQueue("q"), "group=" + random.nextInt(1 + random.nextInt(50)), body)));
        vhost.configure("q", QueueSetting.DELAY, 0);
        vhost.publish("q", "ahead of the delayed ones");
        vhost.pass(1000);

        TestVhost.RecordingConsumer consumer = new TestVhost.RecordingConsumer();
        vhost.connect().start(new Request.Consume("q", "c", ConsumerOptions.plain(true, 0), consumer));
        AtomicInteger turns = new AtomicInteger();
        vhost.runUntil(() -> turns.incrementAndGet() > 100_000 || consumer.deliveries.size() == 5001);

        // There are some 560 pages. Each takes a turn to read, and another for its bodies.
        assertThat(turns.get()).isLessThan(2000);
    }

    @Test
    void whenThereAreTooManyFifoGroupsToIndexLaterMessagesWaitForTheEarlierDelays() {
        int groups = 22_000;
        vhost.create("q", QueueSetting.FIFO, true, QueueSetting.DELAY, 1000);
        publishInGroups(0, 100, groups);
        vhost.pass(500);
        publishInGroups(100, groups, groups);
        vhost.configure("q", QueueSetting.DELAY, 0);
        vhost.publish(Stream.of(vhost.withHeaders(Route.toQueue("q"), "group=other", "last")));
        assertThat(vhost.receive("q", 10, 1000)).isEmpty();

        vhost.pass(500);
        assertThat(bodies(vhost.drain("q"))).isEqualTo(numbers(0, 100));

        vhost.pass(500);
        assertThat(bodies(vhost.drain("q"))).hasSize(groups - 100 + 1).contains("last");
    }

    @Test
    void fifoLeasesOnDiskHoldUpTheirGroupsAndAnAttemptFindsThem() throws Exception {
        int groups = 4000;
        vhost.create("q", QueueSetting.FIFO, true);
        publishInGroups(0, groups, groups);
        Request.Receive attempt = new Request.Receive("q", 10, Integer.MAX_VALUE, 0, 90_000, "attempt");
        List<Delivery> first = vhost.ask(attempt).deliveries();
        List<Delivery> rest = receiveAll(60_000);
        assertThat(first.size() + rest.size()).isEqualTo(groups);
        publishInGroups(groups, 2 * groups, groups);
        assertThat(vhost.receive("q", 10, 1000)).isEmpty();
        assertThat(vhost.runtime.alarm()).isNull();
        vhost.restart();

        assertThat(bodies(vhost.ask(attempt).deliveries())).isEqualTo(bodies(first));
        vhost.ask(new Request.DeleteMessage("q", rest.get(2000).receipt()));
        assertThat(vhost.drain("q")).map(HeldPagesTest::number).containsExactly(number(rest.get(2000)) + groups);
    }

    @Test
    void fifoLeasesThatEndTogetherBecomeDeadLettersInTheirGroupsOrder() {
        int groups = 200;
        vhost.fanOut("dead", "letters");
        vhost.declare(
                "q",
                QueueSetting.FIFO,
                true,
                QueueSetting.DEAD_LETTER_EXCHANGE,
                "dead",
                QueueSetting.DELIVERY_LIMIT,
                0);
        // A few at a time, so that their bodies are in memory and one receive takes whole groups.
        List<Delivery> leased = new ArrayList<>();
        for (int from = 0; from < 5 * groups; from += 50) {
            vhost.publish(IntStream.range(from, from + 50)
                    .mapToObj(i -> vhost.withHeaders(Route.toQueue("q"), "group=" + i / 5, Integer.toString(i))));
            leased.addAll(vhost.receive("q", 50, 1000));
        }
        assertThat(leased).hasSize(5 * groups);
        // Each of these reads the page with a group's last lease, and leaves the pages beside it on disk.
        for (int i = 504; i < 700; i += 25) {
            vhost.ask(new Request.ChangeLease("q", leased.get(i).receipt(), 1000, TestVhost.MAX_LEASE_MILLIS));
        }

        vhost.pass(1000);

        assertThat(bodies(vhost.drain("letters")).stream()
                        .sorted(Comparator.comparing(body -> Integer.parseInt(body) / 5)))
                .isEqualTo(numbers(0, 5 * groups));
    }

    /** Consumes the first message of group g, and gives it back for five seconds. */
    private TestVhost.RecordingConsumer holdGroupBack(TestVhost.Client client) {
        vhost.declare("q");
        vhost.publish(Stream.of("1", "2").map(body -> vhost.withHeaders(Route.toQueue("q"), "group=g", body)));
        TestVhost.RecordingConsumer consumer = consumeByGroups(client);
        giveBackLast(client, consumer, 5000);
        return consumer;
    }

    private static TestVhost.RecordingConsumer consumeByGroups(TestVhost.Client client) {
        TestVhost.RecordingConsumer consumer = new TestVhost.RecordingConsumer();
        ConsumerOptions terms =
                new ConsumerOptions(false, false, 1, Long.MAX_VALUE, 0, QueueRules.NO_LIMIT, null, true);
        client.ask(new Request.Consume("q", "c", terms, consumer));
        return consumer;
    }

    private static void giveBackLast(TestVhost.Client client, TestVhost.RecordingConsumer consumer, long delayMillis) {
        Delivery last = consumer.deliveries.get(consumer.deliveries.size() - 1);
        client.ask(
                new Request.Requeue(last.receipt(), new RequeueOptions(true, false, delayMillis, QueueRules.NO_LIMIT)));
    }

    @Test
    void aGroupWaitsForItsDelayedMessageWhileOthersArePagedOut() {
        TestVhost.Client client = vhost.connect();
        TestVhost.RecordingConsumer consumer = holdGroupBack(client);
        for (String body : numbers(100, 800)) {
            vhost.publish("q", body);
            giveBackLast(client, consumer, 4000);
        }
        int before = consumer.deliveries.size();

        vhost.pass(5000);
        for (int i = before; i < consumer.deliveries.size(); i++) {
            client.settle(LeaseOutcome.ACCEPTED, consumer.deliveries.get(i));
        }

        assertThat(consumer.bodies()).filteredOn(body -> body.length() == 1).containsExactly("1", "1", "2");
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void aGroupWaitsForItsDelayedMessageThroughRestarts(boolean failed, boolean byCrash) throws Exception {
        vhost.declare("q");
        vhost.publish(Stream.of("g1", "g2", "h1")
                .map(body -> vhost.withHeaders(Route.toQueue("q"), "group=" + body.charAt(0), body)));
        TestVhost.Client before = vhost.connect();
        Delivery first = consumeByGroups(before).deliveries.get(0);
        before.ask(new Request.Requeue(first.receipt(), new RequeueOptions(failed, false, 5000, QueueRules.NO_LIMIT)));
        publishDelayed(numbered().subList(0, 1000), Collections.nCopies(1000, 9000));
        vhost.restart(byCrash);
        vhost.restart();

        TestVhost.Client client = vhost.connect();
        TestVhost.RecordingConsumer consumer = consumeByGroups(client);
        client.settle(LeaseOutcome.ACCEPTED, consumer.deliveries.get(0));
        vhost.pass(4999);
        assertThat(consumer.bodies()).containsExactly("h1");

        vhost.pass(1);
        client.settle(LeaseOutcome.ACCEPTED, consumer.deliveries.get(1));
        assertThat(consumer.bodies()).containsExactly("h1", "g1", "g2");
    }

    @Test
    void aGroupDoesNotWaitForAMessageThatWasPurged() {
        TestVhost.RecordingConsumer consumer = holdGroupBack(vhost.connect());
        vhost.ask(new Request.PurgeQueue("q", true));

        vhost.publish(Stream.of(vhost.withHeaders(Route.toQueue("q"), "group=g", "3")));

        assertThat(consumer.bodies()).containsExactly("1", "3");
    }
}
