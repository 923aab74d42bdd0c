package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.DelayHeader;
import io.quayside.core.message.HeaderReader;
import io.quayside.core.message.Message;
import io.quayside.core.message.Route;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Resource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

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

    List<Queue> queuesFrom(String exchange, Message message) {
        List<Queue> queues = new ArrayList<>();
        List<Resource> matched = pass(exchange, message, queues);
        if (matched.size() == 1 && matched.get(0).isQueue()) {
            // The common case needs no record of where the message has been.
            return List.of(queue(matched.get(0)));
        }
        Set<Resource> seen = new HashSet<>(Set.of(Resource.exchange(exchange)));
        for (Deque<Resource> ahead = new ArrayDeque<>(matched); !ahead.isEmpty(); ) {
            Resource next = ahead.remove();
            if (!seen.add(next)) {
                continue;
            }
            if (next.isQueue()) {
                queues.add(queue(next));
            } else {
                ahead.addAll(pass(next.name(), message, queues));
            }
        }
        return queues;
    }

    long delayMillis(Message message) {
        return message.delayServed() ? 0 : DelayHeader.millis(headers.headers(message));
    }

    /**
     * Where one exchange sends the message. If it holds it back instead, its waiting room is added to {@code queues}.
     */
    private List<Resource> pass(String name, Message message, List<Queue> queues) {
        Queue room = names.waitingRoom(name);
        if (room != null && delayMillis(message) > 0) {
            queues.add(room);
            return List.of();
        }
        Exchange exchange = names.exchange(name);
        return exchange == null ? List.of() : exchange.route(message);
    }

    private Queue queue(Resource bound) {
        return requireNonNull(names.queue(bound.name()));
    }
}
