package io.quayside.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.quayside.bridge.amqp10.Amqp10Subscription;
import io.quayside.bridge.local.LocalQueues;
import io.quayside.bridge.rabbit.RabbitConnector;
import io.quayside.bridge.spec.BridgeEnd;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.Broker;
import io.quayside.core.access.Catalog;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.api.Vhost;
import io.quayside.core.message.Value;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.QueueSetting;
import io.quayside.core.topology.Resource;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The queue that a bridge consumes from. If the source is an exchange, this is a durable buffer queue that the bridge
 * owns.
 */
record SourceQueue(Broker broker, BridgeSpec.Id id, BridgeEnd end) {
    /** A buffer queue's name includes the vhost, since bridges of the same name in two vhosts may share a source. */
    String name() {
        if (end.isQueue()) {
            return end instanceof BridgeEnd.Amqp10 amqp10
                    ? amqp10.address()
                    : node().resource().name();
        }
        return "quayside.bridge." + id.name()
                + (id.vhost().equals(Catalog.DEFAULT_VHOST)
                        ? ""
                        : "." + UUID.nameUUIDFromBytes(id.vhost().getBytes(UTF_8)));
    }

    /** Called before the bridge is stored, so that the bridge misses nothing that is published afterwards. */
    void bindIfLocal() throws IOException {
        if (end instanceof BridgeEnd.Local local) {
            Vhost vhost = broker.requireVhost(local.vhost());
            if (!end.isQueue()) {
                vhost.administer(new Request.InspectExchange(node().resource().name()));
                LocalQueues.declareBuffer(vhost, name());
            } else if (LocalQueues.report(vhost, name())
                    .filter(queue -> queue.definition().isStream())
                    .isPresent()) {
                throw new Refusal(
                        Refusal.Reason.INVALID,
                        "'" + name()
                                + "' is a stream, in which a bridge would lose its place. Read it through a queue with the argument "
                                + QueueSetting.STREAM_SOURCE.key() + "=" + name());
            } else if (node().declares()) {
                vhost.administer(new Request.EnsureExists(Resource.queue(name())));
            }
            LocalQueues.bind(vhost, bindings());
        }
    }

    /** The exact number of messages, if the queue is on this broker. */
    OptionalLong backlog() {
        return localVhost().map(vhost -> LocalQueues.backlog(vhost, name())).orElse(OptionalLong.empty());
    }

    /**
     * Removes the queue or bindings that the bridge's new source does not need, after the new source has been bound.
     */
    void releaseUnneededBy(@Nullable SourceQueue next) throws IOException {
        if (end instanceof BridgeEnd.Amqp10 amqp10) {
            if (!(next != null
                    && next.end instanceof BridgeEnd.Amqp10 later
                    && next.subscriptionTo(later).isSameAs(subscriptionTo(amqp10)))) {
                remove(false);
            }
        } else if (next != null && !next.end.isQueue() && next.server().equals(server())) {
            List<Binding> outdated = bindings().stream()
                    .filter(binding -> !next.bindings().contains(binding))
                    .toList();
            if (!outdated.isEmpty() && next.end instanceof BridgeEnd.Rabbit rabbit) {
                for (Binding binding : next.bindings()) {
                    onRabbit(rabbit, channel -> channel.queueBind(name(), binding.exchange(), binding.key()));
                }
            }
            unbind(outdated);
        } else {
            remove(false);
        }
    }

    /**
     * Deletes the buffer queue. Refuses while the queue holds messages, since their producers were told that they are
     * safe.
     *
     * @param force whether to unbind the queue first, so that a queue that must be left behind stops growing
     */
    void remove(boolean force) throws IOException {
        if (force) {
            unbind(bindings());
        }
        if (!end.isQueue() && end instanceof BridgeEnd.Rabbit rabbit) {
            onRabbit(rabbit, channel -> channel.queueDelete(name(), false, true));
        } else if (!end.isQueue() && end instanceof BridgeEnd.Amqp10 topic) {
            subscriptionTo(topic).removeIfEmpty(id.name());
        } else if (!end.isQueue() && localVhost().isPresent()) {
            localVhost().get().administer(new Request.DeleteQueue(name(), false, true));
        }
    }

    private void unbind(List<Binding> bindings) throws IOException {
        for (Binding binding : bindings) {
            if (end instanceof BridgeEnd.Rabbit rabbit) {
                onRabbit(rabbit, channel -> channel.queueUnbind(name(), binding.exchange(), binding.key()));
            } else if (localVhost().isPresent()) {
                localVhost().get().administer(new Request.Unbind(binding));
            }
        }
    }

    /** A durable subscription is a topic's buffer queue. */
    Amqp10Subscription subscriptionTo(BridgeEnd.Amqp10 source) {
        return new Amqp10Subscription(source, name());
    }

    List<Binding> bindings() {
        if (end.isQueue() || end instanceof BridgeEnd.Amqp10) {
            return List.of();
        }
        String exchange = node().resource().name();
        return node().keys().isEmpty()
                ? List.of(Binding.toQueue(exchange, name(), "#", Map.of(Binding.TAKES_ALL, new Value.Bool(true))))
                : node().keys().stream()
                        .map(key -> Binding.toQueue(exchange, name(), key, Map.of()))
                        .toList();
    }

    private BridgeEnd.QueueOrExchange node() {
        return end instanceof BridgeEnd.Local local ? local.node() : ((BridgeEnd.Rabbit) end).node();
    }

    private String server() {
        return end instanceof BridgeEnd.Local local
                ? local.vhost()
                : end instanceof BridgeEnd.Rabbit rabbit ? rabbit.server().toString() : "";
    }

    private Optional<Vhost> localVhost() {
        return end instanceof BridgeEnd.Local local ? broker.findVhost(local.vhost()) : Optional.empty();
    }

    private interface Change {
        void on(Channel channel) throws IOException;
    }

    private void onRabbit(BridgeEnd.Rabbit rabbit, Change change) throws IOException {
        Connection connection = new RabbitConnector(rabbit.server(), id.name(), broker.maxBodyBytes()).connect();
        try {
            change.on(connection.createChannel());
        } catch (IOException e) {
            if (!RabbitConnector.isMissing(e)) {
                throw new IOException(RabbitConnector.describe(e));
            }
        } finally {
            RabbitConnector.close(connection);
        }
    }
}
