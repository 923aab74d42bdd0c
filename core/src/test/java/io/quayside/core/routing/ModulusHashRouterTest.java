package io.quayside.core.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageFormat;
import io.quayside.core.message.Route;
import io.quayside.core.testing.PlainHeaders;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Resource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ModulusHashRouterTest {
    private static Exchange bound(String... queues) {
        Exchange exchange =
                new Exchange(ExchangeDefinition.durable("x", ExchangeType.MODULUS_HASH), new PlainHeaders());
        IntStream.range(0, queues.length)
                .forEach(i -> exchange.bind(Binding.toQueue("x", queues[i], "key" + i, Map.of())));
        return exchange;
    }

    private static List<String> queuesOfKeys(Exchange exchange, int keys) {
        return IntStream.range(0, keys)
                .mapToObj(key -> Message.arriving(
                        0,
                        MessageFormat.AMQP_0_9_1,
                        false,
                        0,
                        Message.NO_TTL,
                        new Route("x", "order-" + key),
                        new byte[0],
                        new byte[0]))
                .flatMap(message -> exchange.route(message).stream())
                .map(Resource::name)
                .toList();
    }

    @Test
    void eachBindingGetsAnEqualShareOfTheKeys() {
        List<String> queues = queuesOfKeys(bound("a", "b", "b", "c"), 4000);

        assertThat(queues).hasSize(4000);
        assertThat(Collections.frequency(queues, "a")).isBetween(900, 1100);
        assertThat(Collections.frequency(queues, "b")).isBetween(1850, 2150);
    }

    @Test
    void onlyTheSetOfBindingsDecidesWhereAKeyGoes() {
        Exchange changed = bound("c", "gone", "b", "a");
        changed.unbind(Binding.toQueue("x", "gone", "key1", Map.of()));

        assertThat(queuesOfKeys(changed, 100)).isEqualTo(queuesOfKeys(bound("a", "b", "c"), 100));
        assertThat(queuesOfKeys(bound(), 100)).isEmpty();
    }
}
