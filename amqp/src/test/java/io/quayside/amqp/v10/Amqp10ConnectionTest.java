package io.quayside.amqp.v10;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.access.TenantLimit;
import io.quayside.core.access.TenantLimits;
import io.quayside.testsupport.RawAmqp;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.Modified;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Released;
import org.apache.qpid.proton.amqp.security.SaslCode;
import org.apache.qpid.proton.amqp.transport.Attach;
import org.apache.qpid.proton.amqp.transport.Close;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.Detach;
import org.apache.qpid.proton.amqp.transport.Flow;
import org.apache.qpid.proton.amqp.transport.Open;
import org.apache.qpid.proton.amqp.transport.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Amqp10ConnectionTest extends RawClientCase {

    private void attachSender(Map<Symbol, Object> properties) throws IOException {
        client.open("host").begin().attach(SENDER, Role.SENDER, "q", properties);
        client.next(Flow.class);
    }

    private void attachReceiver() throws IOException {
        client.attach(RECEIVER, Role.RECEIVER, "q", Map.of());
        client.next(Attach.class);
        client.grantCredit(RECEIVER, 10);
    }

    private Object acceptNextBody() throws IOException {
        return ((AmqpValue) client.receive(Accepted.getInstance()).getBody()).getValue();
    }

    private static String conditionOf(DeliveryState rejected) {
        return ((Rejected) rejected).getError().getCondition().toString();
    }

    @Test
    void aWrongPasswordFailsSasl() throws Exception {
        assertThat(client.logIn("wrong")).isEqualTo(SaslCode.AUTH);
    }

    @Test
    void aMissingVhostIsRefusedByAnOpenThatAnnouncesTheClose() throws Exception {
        client.open("vhost:absent");

        assertThat(client.next(Open.class).getProperties().get(Symbol.valueOf("amqp:connection-establishment-failed")))
                .isEqualTo(true);
        assertThat(client.next(Close.class).getError().getCondition().toString())
                .isEqualTo("amqp:not-found");
    }

    @ParameterizedTest
    @CsvSource({
        "/queues/absent, amqp:not-found",
        "/exchanges/absent/key, amqp:not-found",
        "/topics/t, amqp:invalid-field"
    })
    void aLinkToABadAddressIsAttachedWithoutATargetAndThenDetached(String address, String condition) throws Exception {
        client.open("host").begin().attach(SENDER, Role.SENDER, address, Map.of());

        assertThat(client.next(Attach.class).getTarget()).isNull();
        assertThat(client.next(Detach.class).getError().getCondition().toString())
                .isEqualTo(condition);
    }

    @Test
    void aMessageThatCannotBeDecodedIsRejectedAndItsLinkGoesOn() throws Exception {
        attachSender(Map.of());

        assertThat(conditionOf(client.transfer(SENDER, TAG, "junk".getBytes(UTF_8))))
                .isEqualTo("amqp:decode-error");
        assertThat(client.transfer(SENDER, TAG, client.text("sound"))).isInstanceOf(Accepted.class);

        attachReceiver();
        assertThat(acceptNextBody()).isEqualTo("sound");
    }

    @Test
    void onlyAFailedDeliveryRaisesTheDeliveryCount() throws Exception {
        attachSender(Map.of());
        client.transfer(SENDER, TAG, client.text("a"));
        attachReceiver();
        Modified failed = new Modified();
        failed.setDeliveryFailed(true);

        assertThat(client.receive(Released.getInstance()).getDeliveryCount()).isZero();
        assertThat(client.receive(failed).getDeliveryCount()).isZero();
        assertThat(client.receive(Accepted.getInstance()).getDeliveryCount()).isOne();
    }

    @Test
    void aNumberedMessageThatIsSentAgainIsAcceptedAndStoredOnce() throws Exception {
        attachSender(Map.of(Symbol.valueOf("quayside:producer"), "secret"));

        for (long sequence : List.of(1L, 1L, 2L)) {
            assertThat(client.transfer(SENDER, RawAmqp.encode(sequence, 1L), client.text("m" + sequence)))
                    .isInstanceOf(Accepted.class);
        }

        attachReceiver();
        assertThat(List.of(acceptNextBody(), acceptNextBody())).containsExactly("m1", "m2");
    }

    @Test
    void aNumberingProducersMessageWithAnOrdinaryTagIsRejected() throws Exception {
        attachSender(Map.of(Symbol.valueOf("quayside:producer"), "secret"));

        assertThat(conditionOf(client.transfer(SENDER, TAG, client.text("a")))).isEqualTo("amqp:invalid-field");
    }

    @Test
    void aRateLimitNarrowsASendersCreditAndLeavesTheConnectionsReceiverAlone() throws Exception {
        server.broker()
                .change(catalog -> catalog.withLimits(
                        List.of(TenantLimits.Setting.of(TenantLimit.USER_PUBLISH_RATE, "guest", 1))));
        client.open("host").begin().attach(SENDER, Role.SENDER, "q", Map.of());
        assertThat(client.next(Flow.class).getLinkCredit().intValue()).isOne();
        assertThat(server.broker().tenants().tryPublish("guest", 1000)).isEmpty();

        assertThat(client.transfer(SENDER, TAG, client.text("within its credit")))
                .isInstanceOf(Accepted.class);

        attachReceiver();
        assertThat(acceptNextBody()).isEqualTo("within its credit");
    }
}
