package io.quayside.bridge.migration;

import io.quayside.bridge.local.LocalTarget;
import io.quayside.bridge.migration.remote.HelperNames;
import io.quayside.bridge.migration.remote.Inventory;
import io.quayside.bridge.migration.remote.RabbitQueue;
import io.quayside.bridge.migration.remote.RabbitVhost;
import io.quayside.bridge.migration.topology.Agreement;
import io.quayside.bridge.migration.topology.MigrationContext;
import io.quayside.bridge.pump.Pump;
import io.quayside.bridge.spec.BridgeSpec;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.report.QueueReport;
import io.quayside.core.topology.PeerQueues;
import io.quayside.core.topology.Resource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Removes what a migration has added to both brokers for its own use. The migration must not be running. */
public record MigrationCleanup(MigrationContext migration) {
    /**
     * @param force removes the helpers on Quayside even if those on RabbitMQ must stay
     * @throws IOException also if a helper on RabbitMQ still holds messages
     */
    public void run(boolean force) throws IOException {
        try (RabbitVhost rabbit = new RabbitVhost(migration.connector())) {
            removeFrom(rabbit);
        } catch (IOException e) {
            if (!force) {
                throw e;
            }
        }
        try (BlockingSession session = migration.openSession()) {
            new StreamHandover(migration).release(session);
            removeFrom(session);
        }
        Agreement.delete(migration.broker().documents(), migration.id().vhost());
    }

    private void removeFrom(RabbitVhost rabbit) throws IOException {
        Inventory inventory = migration.api().inventory();
        if (migration.phase() != BridgeSpec.Phase.ABORT) {
            new StreamHandover(migration).catchUp(inventory);
        }
        rabbit.deleteIfEmpty(HelperNames.TAP);
        for (RabbitQueue queue : inventory.queues().values()) {
            if (queue.isProxy() && isDisposable(queue, rabbit.count(queue))) {
                rabbit.delete(queue.definition().resource());
            }
        }
        for (String exchange : inventory.exchanges().keySet()) {
            if (HelperNames.isInlet(exchange)) {
                rabbit.delete(Resource.exchange(exchange));
            }
        }
    }

    /** A proxy that a client of RabbitMQ consumes from has become that client's queue. */
    private static boolean isDisposable(RabbitQueue proxy, RabbitVhost.LiveCounts counts) throws IOException {
        if (counts.consumers() == 0 && counts.ready() > 0 && !proxy.isProxyOfExclusive()) {
            throw new IOException(proxy.definition().resource() + " on RabbitMQ still holds messages for Quayside");
        }
        return counts.consumers() == 0;
    }

    private void removeFrom(BlockingSession session) throws IOException {
        while (!deleteIfEmpty(session, PeerQueues.UNROUTED)) {
            parkUnsent(session);
        }
        Stream<String> standIns = session.ask(new Request.ReportQueues(null, false)).stream()
                .map(QueueReport::name)
                .filter(HelperNames::isStandIn);
        session.askAll(Stream.concat(standIns, PeerQueues.ROUTED.stream())
                .map(queue -> new Request.DeleteQueue(queue, false, false))
                .toList());
    }

    private static boolean deleteIfEmpty(BlockingSession session, String queue) throws IOException {
        try {
            session.ask(new Request.DeleteQueue(queue, false, true));
            return true;
        } catch (Refusal notEmpty) {
            return false;
        }
    }

    /** The publisher of a message for a named queue was told that it had been routed. Other publishers were told no. */
    private void parkUnsent(BlockingSession session) throws IOException {
        List<Delivery> unsent = session.ask(new Request.Receive(PeerQueues.UNROUTED, 1000, 1 << 20, 0, 60_000, ""))
                .deliveries();
        List<Request<?>> requests = new ArrayList<>();
        for (Delivery delivery : unsent) {
            if (delivery.message().route().exchange().isEmpty()) {
                Message parked = Pump.markedAsParked(
                        delivery.message(),
                        "the migration ended before RabbitMQ took it",
                        migration.id().name());
                requests.add(new Request.EnsureExists(Resource.queue(migration.parkingQueue())));
                requests.add(LocalTarget.put(migration.parkingQueue(), parked.persistentWithoutTtl()));
            }
        }
        session.askAll(requests);
        session.askAll(unsent.stream()
                .map(delivery -> new Request.DeleteMessage(PeerQueues.UNROUTED, delivery.receipt()))
                .toList());
        if (unsent.isEmpty()) {
            // Only a prepared transaction can still hold a message here, and nothing would move that message later.
            session.ask(new Request.DeleteQueue(PeerQueues.UNROUTED, false, false));
        }
    }
}
