package io.quayside.core.inspect;

import static io.quayside.core.testing.TestVhost.bodies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.quayside.core.api.BrowsePosition;
import io.quayside.core.api.HeldMessage;
import io.quayside.core.api.MessageHandle;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.RemovalOutcome;
import io.quayside.core.api.Request;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.testing.TestVhost;
import io.quayside.core.testing.VhostTest;
import io.quayside.core.topology.QueueSetting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lists messages in each state, and then deletes or moves them by their handles. Most are on disk. */
class ListedMessagesTest extends VhostTest {
    private static final int MANY = 6000;

    @Override
    protected MemoryPlan memory() {
        return TestVhost.TINY_QUEUE_STATE;
    }

    @BeforeEach
    void declare() {
        vhost.declare("q");
        vhost.declare("other");
    }

    private List<MessageHandle> ready(String queue) {
        List<MessageHandle> handles = new ArrayList<>();
        for (Request.Browsed slice = new Request.Browsed(List.of(), 0, BrowsePosition.START, false); !slice.atEnd(); ) {
            slice = vhost.ask(new Request.Browse(queue, null, slice.position(), 1000));
            slice.deliveries().forEach(delivery -> handles.add(MessageHandle.of(delivery, 0)));
        }
        return handles;
    }

    private List<HeldMessage> held(boolean leased) {
        List<HeldMessage> all = new ArrayList<>();
        for (HeldMessage.Position from = HeldMessage.Position.START; from != null; ) {
            Request.BrowsedHeld slice = vhost.ask(new Request.BrowseHeld("q", leased, null, from, 333));
            all.addAll(slice.messages());
            from = slice.next();
        }
        return all;
    }

    private static List<MessageHandle> handles(List<HeldMessage> messages) {
        return messages.stream()
                .map(held -> MessageHandle.of(held.delivery(), held.until()))
                .toList();
    }

    private static <T> List<T> everyTenth(List<T> all) {
        return IntStream.range(0, all.size() / 10)
                .mapToObj(i -> all.get(10 * i))
                .toList();
    }

    private static List<String> withoutEveryTenth(List<String> bodies) {
        return bodies.stream().filter(body -> !body.endsWith("0")).toList();
    }

    private List<RemovalOutcome> askInSlices(Request<List<RemovalOutcome>> request) {
        TestVhost.Answer<List<RemovalOutcome>> answer = vhost.connect().start(request);
        for (int i = 0; i < 1000 && !answer.hasCome(); i++) {
            vhost.pass(0);
        }
        return answer.get();
    }

    /** The body of each message is its place in the order in which they are due. */
    private void publishDelayedInRandomOrder() {
        List<String> bodies = new ArrayList<>(numbers(0, MANY));
        Collections.shuffle(bodies, new Random(1));
        TestVhost.Client client = vhost.connect();
        bodies.forEach(body -> client.tell(new Request.Publish(
                vhost.persistent("q", body), PublishOptions.DEFAULT.withDelay(1000 + Long.parseLong(body)))));
        client.disconnect();
    }

    @Test
    void delayedMessagesAreListedOnceEachByWhenTheyAreDue() throws Exception {
        publishDelayedInRandomOrder();
        vhost.restart();

        List<HeldMessage> delayed = held(false);

        assertThat(bodies(delayed.stream().map(HeldMessage::delivery).toList())).isEqualTo(numbers(0, MANY));
        assertThat(delayed.get(7).until()).isEqualTo(vhost.now + 1007);
        assertThat(held(true)).isEmpty();
        assertThat(vhost.runtime.alarm()).isNull();
    }

    @Test
    void aLeasedMessageNamesItsHolderAndCannotBeDeleted() {
        vhost.publish("q", "consumed", "received");
        vhost.connectAs("alice").consume("q", false, 1);
        vhost.receive("q", 1, 5000);

        List<HeldMessage> leased = held(true);

        assertThat(leased)
                .extracting(HeldMessage::hold, HeldMessage::until)
                .containsExactly(
                        tuple(HeldMessage.Hold.SESSION, 0L), tuple(HeldMessage.Hold.TIMED_LEASE, vhost.now + 5000));
        assertThat(leased.get(0).holder())
                .extracting(HeldMessage.Holder::user, HeldMessage.Holder::consumerTag)
                .containsExactly("alice", "consumer-1");
        assertThat(vhost.ask(new Request.DeleteChosen("q", handles(leased)))).containsOnly(RemovalOutcome.LEASED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void readyMessagesLeaveFromTheMiddleAndStayGone(boolean byCrash) throws Exception {
        vhost.publish("q", numbers(0, MANY).toArray(String[]::new));
        List<MessageHandle> chosen = everyTenth(ready("q"));

        assertThat(askInSlices(new Request.MoveChosen("q", chosen, "other", null)))
                .containsOnly(RemovalOutcome.DONE);
        vhost.restart(byCrash);

        assertThat(askInSlices(new Request.DeleteChosen("q", chosen))).containsOnly(RemovalOutcome.GONE);
        assertThat(bodies(vhost.drain("q"))).isEqualTo(withoutEveryTenth(numbers(0, MANY)));
        assertThat(bodies(vhost.drain("other"))).isEqualTo(everyTenth(numbers(0, MANY)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void delayedMessagesAreDeletedFromTheirPages(boolean byCrash) throws Exception {
        publishDelayedInRandomOrder();

        assertThat(askInSlices(new Request.DeleteChosen("q", everyTenth(handles(held(false))))))
                .containsOnly(RemovalOutcome.DONE);
        vhost.restart(byCrash);
        vhost.pass(1000 + MANY);

        assertThat(bodies(vhost.drain("q"))).hasSize(MANY - MANY / 10).containsAll(withoutEveryTenth(numbers(0, MANY)));
    }

    @Test
    void aMoveThatACrashInterruptsLosesAndDoublesNothing() {
        vhost.publish("q", numbers(0, 500).toArray(String[]::new));
        vhost.connect().start(new Request.MoveChosen("q", ready("q"), "other", null));
        vhost.runUntil(() -> vhost.statusNow("other").ready() > 0);

        vhost.crash();

        List<String> moved = bodies(vhost.drain("other"));
        assertThat(Stream.concat(moved.stream(), bodies(vhost.drain("q")).stream()))
                .containsExactlyElementsOf(numbers(0, 500));
    }

    @Test
    void aFifoGroupGoesOnWithoutTheMessagesThatWereDeleted() {
        vhost.declare("fifo", QueueSetting.FIFO, true);
        vhost.publish(numbers(0, MANY).stream()
                .map(body -> vhost.withHeaders(Route.toQueue("fifo"), "group=g,id=" + body, body)));

        askInSlices(new Request.DeleteChosen("fifo", everyTenth(ready("fifo"))));

        assertThat(bodies(vhost.drain("fifo"))).isEqualTo(withoutEveryTenth(numbers(0, MANY)));
    }

    @Test
    void aMessageThatCannotBeMovedStaysAndSaysWhy() {
        vhost.declare("small", QueueSetting.MAX_LENGTH, 1);
        vhost.publish("q", "a", "b");
        List<MessageHandle> both = ready("q");

        assertThat(vhost.ask(new Request.MoveChosen("q", both, "", null))).containsOnly(RemovalOutcome.NO_ORIGIN);
        assertThat(vhost.ask(new Request.MoveChosen("q", both, "small", null)))
                .containsExactly(RemovalOutcome.DONE, RemovalOutcome.DESTINATION_FULL);
        assertThat(bodies(vhost.drain("q"))).containsExactly("b");
    }

    @Test
    void aHandleDoesNotReachAnotherQueuesMessage() {
        vhost.fanOut("both", "q", "other");
        vhost.publish(Stream.of(vhost.message(new Route("both", ""), "a", true, 0, Message.NO_TTL)));

        assertThat(vhost.ask(new Request.DeleteChosen("other", ready("q")))).containsExactly(RemovalOutcome.GONE);
        assertThat(vhost.ask(new Request.ShowMessage("other", ready("q").get(0))))
                .isEmpty();
    }

    @Test
    void anEditedCopyReplacesItsOriginal() {
        vhost.publish("q", "wrong", "next");

        vhost.ask(new Request.MoveChosen("q", ready("q").subList(0, 1), "q", vhost.persistent("", "right")));
        vhost.crash();

        assertThat(bodies(vhost.drain("q"))).containsExactly("next", "right");
    }
}
