package io.quayside.core.session;

import io.quayside.core.api.Refusal;
import io.quayside.core.api.Refusal.Reason;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.state.DamagedQueues;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import org.jspecify.annotations.Nullable;

/** Finds the queue or exchange that a request names, or refuses in RabbitMQ's words, which clients match on. */
public record ResourceLookup(String vhost, TopologyState topology, ConsumerRegistry registry, PeerLink peerLink) {
    public static final String POSITION_HINT = "Read it through a queue whose argument x-stream-source names it";

    public Exchange exchange(String name) {
        refuseDefaultExchange(name);
        Exchange exchange = topology.exchange(name);
        if (exchange == null) {
            throw missing(Resource.exchange(name));
        }
        return exchange;
    }

    public void refuseDefaultExchange(String name) {
        if (name.isEmpty()) {
            throw new Refusal(Reason.FORBIDDEN, "operation not permitted on the default exchange");
        }
    }

    /** Refuses if the queue does not exist, or is exclusive to another connection. */
    public Queue queue(String name, SessionState session) {
        Queue queue = topology.queue(name);
        if (queue == null) {
            throw peerLink.isOnPeerOnly(name) ? locked(name) : missing(Resource.queue(name));
        }
        if (queue.definition().exclusive() && registry.of(queue).owner != session.connection) {
            throw locked(name);
        }
        return queue;
    }

    /** Like {@link #queue}, and also refuses a damaged queue. */
    public Queue readableQueue(String name, SessionState session) {
        Queue queue = queue(name, session);
        if (queue.isDamaged()) {
            throw DamagedQueues.refusal(vhost, queue);
        }
        return queue;
    }

    /** Like {@link #readableQueue}, and refuses any queue but a stream. */
    public Queue stream(String name, SessionState session) {
        Queue queue = readableQueue(name, session);
        if (!queue.isStream()) {
            throw new Refusal(Reason.INVALID, describe(queue) + " is not a stream");
        }
        return queue;
    }

    /** @param operation would take messages out of the queue */
    public Queue refuseStream(Queue queue, String operation) {
        if (queue.isStream()) {
            throw new Refusal(
                    Reason.UNSUPPORTED,
                    operation + " not supported by stream " + describe(queue) + ". " + POSITION_HINT);
        }
        return queue;
    }

    /** Moving a position empties its queue, which would lose any message that its stream does not have. */
    public void refuseIfPosition(@Nullable Queue destination) {
        if (destination != null && destination.rules().readsStream()) {
            throw new Refusal(
                    Reason.CONFLICT,
                    describe(destination) + " reads the stream '"
                            + destination.definition().text(QueueSetting.STREAM_SOURCE)
                            + "', and takes no other messages. Send them to the stream");
        }
    }

    /** Like {@link #queue}, but any connection that knows the name of a direct reply queue may use that queue. */
    public Queue queueOrReplies(String name, SessionState session) {
        Queue queue = topology.queue(name);
        return queue != null && queue.definition().isDirectReplyQueue() ? queue : queue(name, session);
    }

    public Refusal missing(Resource resource) {
        return new Refusal(Reason.NOT_FOUND, "no " + describe(resource));
    }

    public Refusal locked(String queue) {
        return new Refusal(
                Reason.LOCKED,
                "cannot obtain exclusive access to locked " + describe(Resource.queue(queue))
                        + ". It could be originally declared on another connection or the exclusive property value does not match that of the original declaration.");
    }

    public String describe(Resource resource) {
        return resource.describeIn(vhost);
    }

    public String describe(Queue queue) {
        return describe(queue.definition().resource());
    }

    /** Whether the resource exists here, or is a queue that exists on the peer alone. */
    public boolean existsAnywhere(Resource resource) {
        return topology.has(resource) || (resource.isQueue() && peerLink.isOnPeerOnly(resource.name()));
    }
}
