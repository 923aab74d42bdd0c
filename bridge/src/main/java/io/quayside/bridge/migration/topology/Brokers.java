package io.quayside.bridge.migration.topology;

import static java.util.Objects.requireNonNull;

import io.quayside.bridge.migration.remote.BindingKey;
import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.migration.remote.Inventory;
import io.quayside.bridge.migration.remote.RabbitApi;
import io.quayside.bridge.migration.remote.RabbitQueue;
import io.quayside.bridge.migration.remote.RabbitRefusalException;
import io.quayside.bridge.migration.remote.RabbitVhost;
import io.quayside.bridge.rabbit.ChangingQueues;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.LocalVhost;
import io.quayside.core.api.Refusal;
import io.quayside.core.routing.snapshot.RoutingSnapshot;
import io.quayside.core.topology.Binding;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.mapping.MessageMapper;
import io.quayside.mapping.json.JsonFields;
import io.quayside.mapping.json.PolicyJson;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Both brokers of a migration: what each has, and the means to change it. Used only by the follower's thread. */
final class Brokers {
    final BridgeSpec.Phase phase;
    final String parkingQueue;
    final BlockingSession session;
    final RabbitVhost rabbit;
    final RabbitApi api;
    final Agreement agreement;
    final UnfollowedItems unfollowed;
    private final LocalVhost vhost;
    private final ChangingQueues drained;
    private final MigrationContext migration;

    LocalTopology here;
    Inventory there;
    private boolean tapHasBacklog;

    Brokers(
            MigrationContext migration,
            RabbitVhost rabbit,
            LocalVhost vhost,
            BlockingSession session,
            Agreement agreement)
            throws IOException {
        this.phase = migration.phase();
        this.parkingQueue = migration.parkingQueue();
        this.migration = migration;
        this.rabbit = rabbit;
        this.api = migration.api();
        this.drained = migration.drained();
        this.vhost = vhost;
        this.session = session;
        this.agreement = agreement;
        this.unfollowed = new UnfollowedItems(migration.broker().clock());
        this.here = LocalTopology.read(vhost, session);
        this.there = Inventory.empty();
    }

    void beginPass() throws IOException {
        unfollowed.beginPass();
        RabbitQueue tap = there.queues().get(HelperNames.TAP);
        try {
            tapHasBacklog = tap != null && rabbit.count(tap).ready() > 0;
        } catch (RabbitRefusalException unavailable) {
            tapHasBacklog = true;
        }
    }

    /** Whether messages for this binding may still be in the tap, from before RabbitMQ had the binding itself. */
    boolean waitsInTap(Binding binding) {
        return tapHasBacklog
                && agreement.get(BindingKey.of(binding)) == null
                && there.bindings()
                        .containsKey(BindingKey.of(Binding.toQueue(
                                binding.exchange(), HelperNames.TAP, binding.key(), binding.arguments())));
    }

    void refreshHere() throws IOException {
        if (vhost.topologyVersion() != here.version()) {
            here = LocalTopology.read(vhost, session);
        }
    }

    /** Whether each broker has the resource, such that the two can act as one. */
    boolean isPaired(Resource resource) {
        if (!here.has(resource) || !there.has(resource)) {
            return false;
        } else if (!resource.isQueue()) {
            return true;
        }
        RabbitQueue half = queueThere(resource.name());
        return half.isShareable()
                && (half.isProxy()
                        || half.isStream() == queueHere(resource.name()).isStream())
                && queueHere(resource.name()).exclusive() == half.isProxyOfExclusive();
    }

    /** Gives an outbox to the streams that both brokers have, and to no others. */
    void adjustOutboxes() throws IOException {
        for (QueueDefinition queue : here.queues().values()) {
            if (queue.isStream()) {
                StreamMirror mirror = StreamMirror.of(migration, queue.name(), session);
                if (isPaired(queue.resource()) && queueThere(queue.name()).isStream()) {
                    mirror.openOutbox();
                } else {
                    mirror.release(false);
                }
            }
        }
    }

    /** The queue must exist. */
    QueueDefinition queueHere(String name) {
        return requireNonNull(here.queues().get(name));
    }

    /** The queue must exist. */
    RabbitQueue queueThere(String name) {
        return requireNonNull(there.queues().get(name));
    }

    /** The queue's counts on RabbitMQ, without the migration's consumer of proxies. */
    RabbitVhost.LiveCounts countOthers(RabbitQueue queue) throws IOException {
        RabbitVhost.LiveCounts counts = rabbit.count(queue);
        return new RabbitVhost.LiveCounts(
                counts.ready(), Math.max(0, counts.consumers() - drained.ownConsumers(queue.name())));
    }

    /** False if a broker loses the resource when it restarts, or deletes it by itself. One broker must have it. */
    boolean isLasting(Resource resource) {
        if (resource.isQueue()) {
            return Stream.concat(
                            Stream.ofNullable(here.queues().get(resource.name())),
                            Stream.ofNullable(there.queues().get(resource.name()))
                                    .map(RabbitQueue::definition))
                    .allMatch(queue -> queue.survivesRestart() && !queue.autoDelete());
        }
        return Stream.of(here.exchanges(), there.exchanges())
                .flatMap(side -> Stream.ofNullable(side.get(resource.name())))
                .allMatch(exchange -> exchange.durable() && !exchange.autoDelete());
    }

    void declareThere(QueueDefinition queue) throws IOException {
        rabbit.declare(queue);
        there.queues()
                .put(
                        HelperNames.nameOnQuayside(queue.name()),
                        new RabbitQueue(queue, queue.isStream(), Optional.empty()));
    }

    /** May leave a drained queue for the next pass. */
    void deleteThere(Resource resource) throws IOException {
        Resource named = there.nameThere(resource);
        if (!named.isQueue() || drained.withdraw(named.name())) {
            rabbit.delete(named);
            there.remove(resource);
        }
    }

    /** Returns false if RabbitMQ no longer has one of the ends, which its next inventory will show. */
    boolean bindThere(Binding binding) throws IOException {
        boolean isBound = rabbit.bind(binding, there.nameThere(binding.destination()));
        if (isBound) {
            there.bindings().put(BindingKey.of(binding), binding);
        }
        return isBound;
    }

    void unbindThere(BindingKey binding) throws IOException {
        api.unbind(binding, there.nameThere(binding.destination()));
        there.bindings().remove(binding);
    }

    /** The policies on RabbitMQ that Quayside can read. */
    Map<Policy.Id, Policy> policiesThere() {
        Map<Policy.Id, Policy> policies = new HashMap<>();
        there.policies().forEach((id, json) -> {
            try {
                policies.put(id, PolicyJson.read(id, JsonFields.of(json)));
            } catch (Refusal unreadable) {
                unfollowed.add(id, unreadable.text());
            }
        });
        return policies;
    }

    RoutingSnapshot routingThere(Collection<Binding> bindings) {
        return new RoutingSnapshot(
                there.exchanges().values(), bindings, policiesThere().values(), MessageMapper.READER);
    }
}
