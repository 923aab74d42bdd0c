package io.quayside.core.vhost;

import io.quayside.core.message.DelayHeader;
import io.quayside.core.message.HeaderReader;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows a message through exchanges to its queues. Each queue comes once, and a cycle is gone round once. */
record Routing(Namespace names, HeaderReader headers) {
    /** A waiting room is among them for each exchange that delays the message. None, if its exchange does not exist. */
    List<Queue> queuesFor(Message message) {
        Route route = message.route();
        if (!route.exchange().isEmpty()) {
            return queuesFrom(route.exchange(), message);
        }
        List<String> keys = route.keys();
        if (keys.size() == 1) {
            Queue queue = names.queue(route.key());
            return queue == null ? List.of() : List.of(queue);
        }
        return keys.stream()
                .distinct()
                .flatMap(key -> Stream.ofNullable(names.queue(key)))
                .toList();
    }

    List<Queue> queuesFrom(String firstExchange, Message message) {
        List<Queue> queues = new ArrayList<>();
        Set<Resource> seen = new HashSet<>();
        List<Resource> reached = new ArrayList<>();
        reached.add(Resource.exchange(firstExchange));
        for (int i = 0; i < reached.size(); i++) {
            Resource next = reached.get(i);
            if (!seen.add(next)) {
                continue;
            }
            Queue queue = next.isQueue() ? names.queue(next.name()) : waitingRoomThatTakes(message, next.name());
            if (queue != null) {
                queues.add(queue);
                continue;
            }
            Exchange exchange = names.exchange(next.name());
            if (exchange != null) {
                reached.addAll(exchange.route(message));
            }
        }
        return queues;
    }

    long delayMillis(Message message) {
        return message.delayServed() ? 0 : DelayHeader.millis(headers.headers(message));
    }

    private @Nullable Queue waitingRoomThatTakes(Message message, String exchange) {
        Queue room = names.waitingRoom(exchange);
        return room != null && delayMillis(message) > 0 ? room : null;
    }
}
