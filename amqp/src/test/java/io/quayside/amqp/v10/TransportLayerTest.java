package io.quayside.amqp.v10;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Released;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Close;
import org.apache.qpid.proton.amqp.transport.Detach;
import org.apache.qpid.proton.amqp.transport.Disposition;
import org.apache.qpid.proton.amqp.transport.End;
import org.apache.qpid.proton.amqp.transport.Flow;
import org.apache.qpid.proton.amqp.transport.FrameBody;
import org.apache.qpid.proton.amqp.transport.Role;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows, credit, fragments and frames that break the rules. Each test starts with the sender 0 on the queue "q". */
class TransportLayerTest extends RawClientCase {
    @BeforeEach
    void attachSender() throws IOException {
        client.open(open -> open.setIdleTimeOut(UnsignedInteger.valueOf(100))).begin();
        client.attach(SENDER, Role.SENDER, "q", Map.of());
        client.next(Flow.class);
    }

    private void publishAndAttach(int messages) throws IOException {
        for (int i = 0; i < messages; i++) {
            client.transfer(SENDER, TAG, client.text("m" + i));
        }
        client.attach(RECEIVER, Role.RECEIVER, "q", Map.of());
        client.next(Attach.class);
    }

    /** Returns the flow, which leaves the receiver credit but its session no window. */
    private Flow takeOneAndShutWindow() throws IOException {
        Flow narrow = client.flow(RECEIVER, 10);
        narrow.setIncomingWindow(UnsignedInteger.ONE);
        client.send(narrow);
        client.next(Transfer.class);
        return narrow;
    }

    /** The first frame that is no heartbeat, after asking for an echo. */
    private FrameBody nextAfterEcho(Flow flow) throws IOException {
        flow.setEcho(true);
        client.send(flow);
        return client.next(FrameBody.class);
    }

    @Test
    void aDeliveryWaitsForItsSessionsWindow() throws Exception {
        publishAndAttach(2);
        Flow narrow = takeOneAndShutWindow();

        assertThat(nextAfterEcho(narrow)).isInstanceOf(Flow.class);
        client.grantCredit(RECEIVER, 10);
        assertThat(client.nextMessage()).endsWith(client.text("m1"));
    }

    @Test
    void aDrainIsAnsweredAfterTheMessagesWithTheRestOfTheCreditUsedUp() throws Exception {
        publishAndAttach(2);
        Flow drain = client.flow(RECEIVER, 5);
        drain.setDrain(true);

        client.send(drain);

        assertThat(List.of(client.next(FrameBody.class), client.next(FrameBody.class)))
                .hasOnlyElementsOfType(Transfer.class);
        assertThat(client.next(Flow.class))
                .extracting(Flow::getDeliveryCount, Flow::getLinkCredit)
                .containsExactly(UnsignedInteger.valueOf(5), UnsignedInteger.ZERO);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aDrainIsAnsweredEvenIfNoCreditIsLeftToGiveUp(int credit) throws Exception {
        publishAndAttach(2);
        Flow drain = client.flow(RECEIVER, credit);
        drain.setDrain(true);

        client.send(drain);

        assertThat(client.next(Flow.class))
                .extracting(Flow::getDeliveryCount, Flow::getDrain)
                .containsExactly(UnsignedInteger.valueOf(credit), true);
    }

    @Test
    void aDeliveryThatWasNeverSentHasNotFailed() throws Exception {
        publishAndAttach(2);
        takeOneAndShutWindow();
        Detach detach = new Detach();
        detach.setHandle(UnsignedInteger.valueOf(RECEIVER));
        client.send(detach);
        client.next(Detach.class);

        publishAndAttach(0);
        client.grantCredit(RECEIVER, 2);

        assertThat(client.receive(Accepted.getInstance()).getDeliveryCount()).isOne();
        assertThat(client.receive(Accepted.getInstance()).getDeliveryCount()).isZero();
    }

    @Test
    void aDispositionMayCoverEveryIdAndWrapAround() throws Exception {
        publishAndAttach(2);
        client.grantCredit(RECEIVER, 4);
        client.nextMessage();
        client.nextMessage();
        Disposition all = new Disposition();
        all.setRole(Role.RECEIVER);
        all.setFirst(UnsignedInteger.valueOf(7));
        all.setLast(UnsignedInteger.valueOf(6));
        all.setSettled(true);
        all.setState(Released.getInstance());

        client.send(all);

        assertThat(client.nextMessage()).endsWith(client.text("m0"));
        assertThat(client.nextMessage()).endsWith(client.text("m1"));
    }

    @Test
    void aMessageInOneByteFramesArrivesAndAnAbortedOneDoesNot() throws Exception {
        Transfer aborted = client.firstFrame(SENDER, TAG);
        aborted.setMore(true);
        client.send(aborted, client.text("aborted"));
        aborted.setAborted(true);
        client.send(aborted);
        byte[] sent = client.text("whole");
        Transfer part = client.firstFrame(SENDER, TAG);
        for (int i = 0; i < sent.length; i++) {
            part.setMore(i < sent.length - 1);
            client.send(part, new byte[] {sent[i]});
        }

        assertThat(client.next(Disposition.class))
                .extracting(Disposition::getFirst, Disposition::getState)
                .containsExactly(part.getDeliveryId(), Accepted.getInstance());
        publishAndAttach(0);
        client.grantCredit(RECEIVER, 1);
        assertThat(client.nextMessage()).endsWith(sent);
    }

    @Test
    void aHandleAndItsNameMayBeUsedAgainStraightAfterTheirDetach() throws Exception {
        Detach detach = new Detach();
        detach.setHandle(UnsignedInteger.valueOf(SENDER));
        client.send(detach);

        client.attach(SENDER, Role.SENDER, "q", Map.of());

        assertThat(List.of(client.next(FrameBody.class), client.next(FrameBody.class)))
                .hasExactlyElementsOfTypes(Detach.class, Attach.class);
        assertThat(client.transfer(SENDER, TAG, client.text("a"))).isInstanceOf(Accepted.class);
    }

    @Test
    void aChannelMayBeUsedAgainStraightAfterItsEnd() throws Exception {
        client.send(new End());

        client.begin().attach(SENDER, Role.SENDER, "q", Map.of());

        assertThat(client.next(Attach.class).getTarget()).isNotNull();
    }

    @Test
    void aQuietConnectionGetsHeartbeats() throws Exception {
        assertThat(client.next(String.class)).isEqualTo("a heartbeat");
    }

    @ParameterizedTest
    @CsvSource({
        "0010000002000000, amqp:connection:framing-error, frame size 1048576 is larger",
        "0000000402000000, amqp:connection:framing-error, header is malformed",
        "0000000b02000000005314, amqp:connection:framing-error, cannot be decoded",
        "000000090200000041, amqp:not-allowed, no frame of the type Boolean",
        "0000000c0200000900531745, amqp:not-allowed, channel 9 has no session",
        "0000001002000000005316c003015209, amqp:session:unattached-handle, handle 9 has no link",
        "0000000f02000000005314c0020143, amqp:invalid-field, lacks its field delivery-id"
    })
    void aFrameThatBreaksTheRulesEndsTheConnectionWithItsCause(String frame, String condition, String cause)
            throws Exception {
        client.sendBytes(HexFormat.of().parseHex(frame));

        assertThat(client.next(Close.class).getError()).satisfies(error -> {
            assertThat(error.getCondition().toString()).isEqualTo(condition);
            assertThat(error.getDescription()).contains(cause);
        });
    }
}
