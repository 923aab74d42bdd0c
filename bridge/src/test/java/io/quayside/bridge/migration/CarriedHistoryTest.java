package io.quayside.bridge.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.pump.PumpInbox;
import io.quayside.core.api.Delivery;
import io.quayside.core.message.Death;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.topology.AliasRules;
import io.quayside.core.topology.Policies;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.QueueRules;
import io.quayside.mapping.amqp091.BasicPropertiesTable;
import io.quayside.mapping.amqp091.ContentHeader;
import io.quayside.mapping.content.DeathHeaders;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class CarriedHistoryTest {
    private static final long NOW = 1_700_000_000_000L;

    private static Message fromRabbit(String exchange, Map<String, Value> headers) {
        return BasicPropertiesTable.head(Map.of("headers", new Value.Table(headers)))
                .message(NOW, new Route(exchange, "jobs"), new byte[0]);
    }

    private static Death death(String queue, Death.Reason reason, long count, long at, boolean isFirst) {
        return new Death(queue, reason, count, at, at, Route.toQueue(queue), Message.NO_TTL, isFirst, 0, false);
    }

    private static Delivery delivery(Message message, boolean redelivered, long expiresAt) {
        Delivery plain = PumpInbox.remote(message, redelivered);
        return new Delivery(plain.receipt(), message, plain.history(), 0, 0, 0, expiresAt, "");
    }

    @Test
    void theHeadersOfDeathsBecomeTheHistory() {
        List<Death> deaths = List.of(
                death("wait", Death.Reason.EXPIRED, 2, NOW, true), death("jobs", Death.Reason.REJECTED, 3, NOW, false));

        Message message = CarriedHistory.fromRabbit(fromRabbit("", DeathHeaders.of(deaths)));

        assertThat(message.deaths()).isEqualTo(deaths);
        assertThat(new ContentHeader(message.head()).headers()).isEmpty();
    }

    @Test
    void aHeaderThatIsNoHistoryStaysAHeader() {
        for (Value odd :
                List.of(Value.of("text"), new Value.Array(List.of(new Value.Table(Map.of("count", Value.of(1))))))) {
            Message message = fromRabbit("", Map.of("x-death", odd));

            assertThat(CarriedHistory.fromRabbit(message)).isSameAs(message);
        }
    }

    @Test
    void countsThatRabbitMqHasStartedAgainAreAddedToTheEarlierOnesOnce() {
        List<Death> earlier = List.of(death("jobs", Death.Reason.REJECTED, 3, NOW, true));
        Message leaving = fromRabbit("", DeathHeaders.of(earlier)).withDeaths(earlier);
        Map<String, Value> sent = new ContentHeader(
                        CarriedHistory.toRabbit(leaving.head(), delivery(leaving, false, Long.MAX_VALUE), true, NOW))
                .headers();
        assertThat(CarriedHistory.fromRabbit(fromRabbit("", sent)).deaths()).isEqualTo(earlier);

        sent.putAll(DeathHeaders.of(List.of(
                death("wait", Death.Reason.EXPIRED, 1, NOW + 2000, false),
                death("jobs", Death.Reason.REJECTED, 2, NOW + 1000, true))));

        assertThat(CarriedHistory.fromRabbit(fromRabbit("", sent)).deaths())
                .extracting(death -> death.queue() + " " + death.count() + " " + death.isFirst())
                .containsExactly("wait 1 false", "jobs 5 true");
    }

    @Test
    void aMessageLeavesWithWhatIsLeftOfItsLife() {
        Message message = fromRabbit("", Map.of());

        byte[] head = CarriedHistory.toRabbit(message.head(), delivery(message, false, NOW + 1234), false, NOW);

        assertThat(new ContentHeader(head)
                        .message(NOW, message.route(), new byte[0])
                        .ttlMillis())
                .isEqualTo(1234);
        assertThat(CarriedHistory.toRabbit(message.head(), delivery(message, false, Long.MAX_VALUE), false, NOW))
                .isEqualTo(message.head());
    }

    @Test
    void aDeliveryCountThatAnApplicationMayHaveCopiedIsIgnored() {
        Map<String, Value> headers = Map.of("x-delivery-count", Value.of(4L));

        assertThat(CarriedHistory.failures(delivery(fromRabbit("", headers), true, 0)))
                .isEqualTo(4);
        assertThat(CarriedHistory.failures(delivery(fromRabbit(HelperNames.inletOf("jobs"), headers), false, 0)))
                .isEqualTo(4);
        assertThat(CarriedHistory.failures(delivery(fromRabbit("", headers), false, 0)))
                .isZero();
    }

    @Test
    void onlyAFirstDeathShowsHowLongAMessageHasWaited() {
        Policies none = new Policies(AliasRules.NONE);
        Function<String, Optional<QueueRules>> rules = queue -> Optional.of(none.rulesFor(QueueDefinition.durable(
                queue,
                QueuePreset.DECLARED,
                Map.of("x-message-ttl", Value.of(3_600_000), "x-dead-letter-exchange", Value.of("retry")))));
        BiFunction<String, Integer, Long> ttlAfter = (exchange, count) -> CarriedHistory.aged(
                        fromRabbit(exchange, Map.of())
                                .withDeaths(List.of(death("jobs", Death.Reason.REJECTED, count, NOW - 601_000, true))),
                        "wait",
                        rules,
                        NOW)
                .ttlMillis();

        assertThat(ttlAfter.apply("retry", 1)).isEqualTo(3_000_000);
        assertThat(ttlAfter.apply("retry", 2)).isEqualTo(Message.NO_TTL);
        assertThat(ttlAfter.apply("republished", 1)).isEqualTo(Message.NO_TTL);
    }
}
