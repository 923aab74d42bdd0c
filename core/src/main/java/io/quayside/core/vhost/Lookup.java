package io.quayside.core.vhost;

import io.quayside.core.queue.Queue;
import io.quayside.core.request.Refusal;
import io.quayside.core.request.Refusal.Reason;
import io.quayside.core.routing.Exchange;
import io.quayside.core.topology.Resource;

/** Finds what a request names, or refuses it in RabbitMQ's words, which clients match on. */
record Lookup(String vhost, Namespace names, Lines lines) {
    Exchange exchange(String name) {
        refuseDefaultExchange(name);
        Exchange exchange = names.exchange(name);
        if (exchange == null) {
            throw missing(Resource.exchange(name));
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
        Queue queue = names.queue(name);
        if (queue == null) {
            throw missing(Resource.queue(name));
        }
        if (queue.definition().exclusive() && lines.of(queue).owner != asker.mailbox) {
            throw locked(name);
        }
        return queue;
    }

    /** The same, for a request that reads its messages. */
    Queue readableQueue(String name, Holder asker) {
        Queue queue = queue(name, asker);
        if (queue.isDamaged()) {
            throw DamagedQueues.refusal(vhost, queue);
        }
        return queue;
    }

    /** The same, but whoever knows the name of a queue for direct replies may look at it and send to it. */
    Queue queueOrReplies(String name, Holder asker) {
        Queue queue = names.queue(name);
        return queue != null && queue.definition().takesReplies() ? queue : queue(name, asker);
    }

    Refusal missing(Resource resource) {
        return new Refusal(Reason.NOT_FOUND, "no " + describe(resource));
    }

    Refusal locked(String queue) {
        return new Refusal(
                Reason.LOCKED,
                "cannot obtain exclusive access to locked " + describe(Resource.queue(queue))
                        + ". It could be originally declared on another connection or the exclusive property value does not match that of the original declaration.");
    }

    String describe(Resource resource) {
        return resource.describeIn(vhost);
    }

    String describe(Queue queue) {
        return describe(queue.definition().resource());
    }
}
