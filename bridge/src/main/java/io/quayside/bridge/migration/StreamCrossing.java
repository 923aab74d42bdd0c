package io.quayside.bridge.migration;

import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.pump.PumpInbox;
import io.quayside.core.api.Delivery;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.topology.StreamOffset;
import io.quayside.mapping.amqp091.ContentHeader;
import java.util.Map;
import java.util.Set;

/** The changes to a stream's message on its way to RabbitMQ and back. */
final class StreamCrossing {
    /** RabbitMQ's stream records an inlet as the exchange, so this header keeps the real one for the mirror. */
    private static final String EXCHANGE = "x-quayside-exchange";

    private StreamCrossing() {}

    static byte[] leaving(byte[] head, Delivery delivery) {
        String exchange = delivery.message().route().exchange();
        return new ContentHeader(head)
                .withHeaders(
                        exchange.isEmpty() ? Map.of() : Map.of(EXCHANGE, Value.of(exchange)), Set.of(StreamOffset.KEY));
    }

    /** @param at the message's time in RabbitMQ's stream */
    static Message arriving(Message read, long at) {
        ContentHeader properties = new ContentHeader(read.head());
        Route route = read.route();
        if (HelperNames.isInlet(route.exchange())
                && properties.headers().get(EXCHANGE) instanceof Value.Text exchange) {
            route = route.via(exchange.value());
        }
        Message plain = read.withRoute(route)
                .rewritten(
                        read.format(),
                        properties.withHeaders(Map.of(), Set.of(EXCHANGE, StreamOffset.KEY)),
                        read.body());
        return MigrationPumps.arriving(PumpInbox.remote(plain, false), at);
    }
}
