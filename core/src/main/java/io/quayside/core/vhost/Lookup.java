package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.routing.Exchange;

/** Finds what a request names, or refuses it in RabbitMQ's words, which clients match on. */
record Lookup(String vhost, VhostState state, Lines lines) {
    Exchange exchange(String name) {
        refuseDefaultExchange(name);
        Exchange exchange = state.exchange(name);
        if (exchange == null) {
            throw new Refusal(Reason.NOT_FOUND, "no " + describe("exchange", name));
        }
        return exchange;
    }

    void refuseDefaultExchange(String name) {
        if (name.isEmpty()) {
            throw new Refusal(Reason.FORBIDDEN, "operation not permitted on the default exchange");
        }
    }

    /** The queue, if it exists and {@code asker} may use it. */
    Queue queue(String name, Holder asker) {
        Queue queue = state.queue(name);
        if (queue == null) {
            throw noQueue(name);
        }
        if (queue.definition().exclusive() && lines.of(queue).owner != asker.mailbox) {
            throw locked(name);
        }
        return queue;
    }

    Refusal noQueue(String name) {
        return new Refusal(Reason.NOT_FOUND, "no " + describe("queue", name));
    }

    Refusal locked(String queue) {
        return new Refusal(Reason.LOCKED, "cannot obtain exclusive access to locked " + describe("queue", queue));
    }

    String describe(String kind, String name) {
        return kind + " '" + name + "' in vhost '" + vhost + "'";
    }
}
