package io.quayside.amqp.v10;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.api.Request;
import io.quayside.core.message.Value;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.UnknownDescribedType;
import org.apache.qpid.proton.amqp.UnsignedInteger;
import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.Modified;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Detach;
import org.apache.qpid.proton.amqp.transport.Flow;
import org.apache.qpid.proton.amqp.transport.Role;
import org.apache.qpid.proton.amqp.transport.Transfer;
import org.apache.qpid.proton.message.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkFramesTest extends RawClientCase {

    private void attachSender() throws IOException {
        client.begin().attach(SENDER, Role.SENDER, "q", Map.of());
        client.next(Flow.class);
    }

    private void attachReceiver(int handle, int credit) throws IOException {
        client.attach(handle, Role.RECEIVER, "q", attach -> attach.setName("same"));
        assertThat(client.next(Attach.class).getName()).isEqualTo("same");
        client.grantCredit(handle, credit);
    }

    @ParameterizedTest
    @ValueSource(ints = {512, 1000, 4096})
    void aMessageArrivesWholeInSmallFrames(int frameBytes) throws Exception {
        client.open(open -> open.setMaxFrameSize(UnsignedInteger.valueOf(frameBytes)));
        attachSender();
        byte[] sent =
                client.text(IntStream.range(0, 3000).mapToObj(Integer::toString).collect(Collectors.joining(" ")));
        client.transfer(SENDER, TAG, sent);

        attachReceiver(1, 1);

        assertThat(client.nextMessage()).hasSizeLessThan(sent.length + 20).endsWith(sent);
    }

    @Test
    void twoLinksOfOneNameEachGetTheirOwnMessages() throws Exception {
        client.open("host");
        attachSender();
        client.transfer(SENDER, TAG, client.text("a"));
        client.transfer(SENDER, TAG, client.text("b"));

        attachReceiver(1, 1);
        UnsignedInteger first = client.next(Transfer.class).getHandle();
        attachReceiver(2, 1);

        assertThat(client.next(Transfer.class).getHandle()).isNotEqualTo(first);
    }

    @Test
    void aFlowThatAsksForAnEchoGetsTheLinksState() throws Exception {
        client.open("host").begin();
        attachReceiver(1, 5);
        Flow stop = client.flow(1, 0);
        stop.setEcho(true);

        client.send(stop);

        assertThat(client.next(Flow.class))
                .extracting(Flow::getLinkCredit, Flow::getEcho)
                .containsExactly(UnsignedInteger.ZERO, false);
    }

    @Test
    void aStreamTakesFiltersByCodeOrWithNoDescriptorAndAnswersThatItCopies() throws Exception {
        server.broker()
                .requireVhost("/")
                .administer(new Request.DeclareQueue(QueueDefinition.durable(
                        "q", QueuePreset.DECLARED, Map.of("x-queue-type", Value.of("stream")))));
        client.open("host");
        attachSender();
        client.transfer(SENDER, TAG, client.text("old"));
        Map<Symbol, Object> filters = Map.of(
                Symbol.valueOf("rabbitmq:stream-offset-spec"),
                Symbol.valueOf("first"),
                Symbol.valueOf("mine"),
                new UnknownDescribedType(UnsignedLong.valueOf(0x120), "h.priority = 4"));

        client.attach(1, Role.RECEIVER, "q", attach -> ((Source) attach.getSource()).setFilter(filters));

        Source answered = (Source) client.next(Attach.class).getSource();
        assertThat(answered.getDistributionMode().toString()).isEqualTo("copy");
        assertThat(((Map<?, ?>) answered.getFilter()).keySet()).isEqualTo(filters.keySet());
        client.grantCredit(1, 1);
        assertThat(client.receive(Accepted.getInstance())
                        .getMessageAnnotations()
                        .getValue())
                .containsEntry(Symbol.valueOf("x-stream-offset"), 0L);
    }

    @Test
    void aSingleActiveConsumerIsToldWhenItTakesOver() throws Exception {
        server.broker()
                .requireVhost("/")
                .administer(new Request.DeclareQueue(QueueDefinition.durable(
                        "q",
                        QueuePreset.DECLARED,
                        Map.of("x-queue-type", Value.of("quorum"), "x-single-active-consumer", new Value.Bool(true)))));
        client.open("host").begin();
        Symbol active = Symbol.valueOf("rabbitmq:active");

        attachReceiver(1, 1);
        assertThat(client.next(Flow.class).getProperties().get(active)).isEqualTo(true);
        attachReceiver(2, 1);
        Flow waiting = client.next(Flow.class);
        assertThat(waiting.getProperties().get(active)).isEqualTo(false);
        Detach detach = new Detach();
        detach.setHandle(UnsignedInteger.ONE);
        client.send(detach);

        Flow promoted = client.next(Flow.class);
        assertThat(promoted.getHandle()).isEqualTo(waiting.getHandle());
        assertThat(promoted.getProperties().get(active)).isEqualTo(true);
    }

    @ParameterizedTest
    @ValueSource(strings = {"71", "72", "78"})
    void anAnnotationWithANumericKeyIsAcceptedAndDeliveredUnderASymbol(String descriptor) throws Exception {
        client.open("host");
        attachSender();
        String annotations = "0053" + descriptor + "c10602532aa10176";
        String body = HexFormat.of().formatHex(client.text("a"));
        boolean isFooter = descriptor.equals("78");

        assertThat(client.transfer(
                        SENDER, TAG, HexFormat.of().parseHex(isFooter ? body + annotations : annotations + body)))
                .isInstanceOf(Accepted.class);
        attachReceiver(1, 1);

        Message received = client.receive(Accepted.getInstance());
        assertThat(((AmqpValue) received.getBody()).getValue()).isEqualTo("a");
        if (!descriptor.equals("71")) {
            Map<?, ?> delivered = isFooter
                    ? received.getFooter().getValue()
                    : received.getMessageAnnotations().getValue();
            assertThat(delivered).isEqualTo(Map.of(Symbol.valueOf("x-opt-42"), "v"));
        }
    }

    @Test
    void aMessageThatRepeatsSuchAnnotationsIsRejected() throws Exception {
        client.open("host");
        attachSender();

        assertThat(client.transfer(SENDER, TAG, HexFormat.of().parseHex("005372c103024440".repeat(2))))
                .isInstanceOf(Rejected.class);
    }

    @Test
    void undeliverableHereWithAnnotationsKeepsTheMessageForOtherLinksUnlessTheClientIsRabbitMqs() throws Exception {
        client.open("host");
        attachSender();
        client.transfer(SENDER, TAG, client.text("a"));
        client.attach(1, Role.RECEIVER, "/queues/q", Map.of());
        client.grantCredit(1, 1);
        Modified notHere = new Modified();
        notHere.setUndeliverableHere(true);
        notHere.setMessageAnnotations(Map.of(Symbol.valueOf("x-why"), "busy"));
        client.receive(notHere);

        attachReceiver(2, 1);

        assertThat(client.receive(Accepted.getInstance())
                        .getMessageAnnotations()
                        .getValue())
                .containsEntry(Symbol.valueOf("x-why"), "busy");
    }
}
