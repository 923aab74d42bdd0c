package io.quayside.core.inspect;

import static java.util.Objects.requireNonNull;

import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Request;
import io.quayside.core.api.ResourceDirectory;
import io.quayside.core.dispatch.TrafficMonitor;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.ChannelMode;
import io.quayside.core.report.ConnectionReport;
import io.quayside.core.report.DepthRates;
import io.quayside.core.report.EventCounter;
import io.quayside.core.report.ExchangeReport;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.ProtocolReport;
import io.quayside.core.report.VhostEvent;
import io.quayside.core.report.VhostEventCounter;
import io.quayside.core.report.VhostReport;
import io.quayside.core.routing.Exchange;
import io.quayside.core.selector.Selector;
import io.quayside.core.session.ConnectionState;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.PreparedBranch;
import io.quayside.core.state.PreparedBranches;
import io.quayside.core.state.TopologyState;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.Topology;
import io.quayside.core.txn.TransactionManager;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the vhost, its exchanges and its connections. */
public record VhostReporter(
        String vhost,
        TopologyState topology,
        TrafficMonitor monitor,
        Collection<ConnectionState> clients,
        TransactionManager transactions,
        PreparedBranches branches,
        VhostEventCounter events,
        DepthRates.Sampler depth,
        Timers timers) {
    private static final ExchangeDefinition DEFAULT_EXCHANGE = ExchangeDefinition.durable("", ExchangeType.DIRECT);

    public VhostReport summary() {
        List<Queue> queues = topology.listedQueues();
        List<SessionState> sessions = clientConnections()
                .flatMap(connection -> connection.sessions.values().stream())
                .toList();
        List<PreparedBranch> inDoubt = branches.inDoubt();
        long ready = queues.stream()
                .mapToLong(queue -> queue.readyCount() + topology.lagOf(queue))
                .sum();
        long leased = queues.stream().mapToLong(Queue::leasedCount).sum();
        return new VhostReport(
                vhost,
                topology.label(),
                topology.defaultQueueType(),
                monitor.firehose.isOn,
                queues.size(),
                topology.exchanges().size() + 1,
                (int) sessions.stream().filter(session -> session.mode != null).count(),
                ready,
                leased,
                queues.stream()
                        .mapToLong(queue -> queue.count(Entry.State.DELAYED))
                        .sum(),
                depth.read(ready, leased, timers.now()),
                inDoubt.size(),
                inDoubt.stream()
                        .mapToLong(branch -> branch.declaration().preparedAt())
                        .min()
                        .orElse(0),
                protocols(),
                events.read(timers.now()),
                topology.streams().reportArchives());
    }

    private Map<Protocol, ProtocolReport> protocols() {
        Map<Protocol, List<ConnectionState>> byProtocol =
                clientConnections().collect(Collectors.groupingBy(ConnectionState::protocol));
        return Stream.concat(byProtocol.keySet().stream(), monitor.protocols().stream())
                .distinct()
                .collect(Collectors.toMap(
                        protocol -> protocol,
                        protocol -> report(protocol, byProtocol.getOrDefault(protocol, List.of()))));
    }

    private ProtocolReport report(Protocol protocol, List<ConnectionState> connections) {
        List<SessionState> sessions = connections.stream()
                .flatMap(connection -> connection.sessions.values().stream())
                .toList();
        return new ProtocolReport(
                connections.size(),
                (int) sessions.stream().filter(session -> session.hasPublished).count(),
                sessions.stream()
                        .mapToInt(session -> session.pushConsumers.size())
                        .sum(),
                monitor.countsOf(protocol),
                monitor.sizesOf(protocol));
    }

    /** @param only an exchange's name, or null for all exchanges */
    public List<ExchangeReport> exchanges(@Nullable String only) {
        Stream<ExchangeReport> named = (only == null
                        ? topology.exchanges().stream()
                        : Stream.ofNullable(topology.exchange(only)))
                .map(exchange -> report(exchange.definition(), exchange.alternate(), exchange.counter()));
        return only == null || only.isEmpty()
                ? Stream.concat(Stream.of(report(DEFAULT_EXCHANGE, null, monitor.defaultExchangeCounter)), named)
                        .toList()
                : named.toList();
    }

    private ExchangeReport report(ExchangeDefinition exchange, @Nullable String alternate, EventCounter counter) {
        List<Policy> policies =
                exchange.name().isEmpty() ? List.of() : topology.policies().applying(policy -> policy.covers(exchange));
        Queue archive = topology.streams().archive(exchange.name());
        return new ExchangeReport(
                vhost,
                exchange,
                policies,
                alternate,
                counter.read(timers.now()),
                counter.recentProducers(timers.now()),
                archive == null ? null : archive.log().report(),
                Optional.ofNullable(topology.exchange(exchange.name()))
                        .map(Exchange::archiveRetention)
                        .isPresent());
    }

    public void describeChannel(SessionState session, ChannelMode mode) {
        if (session.mode == null) {
            events.count(VhostEvent.CHANNEL_OPENED);
        }
        session.setChannelMode(mode);
    }

    public Optional<String> aliasOf(String queue) {
        ResourceDirectory<QueueDefinition> queues = topology.directories().queues;
        return queues.findByOwnName(queue).map(entry -> queues.displayName(entry.name()));
    }

    public List<ConnectionReport> connections() {
        return clientConnections().map(this::report).toList();
    }

    /** Returns the number of connections closed. */
    public int closeConnections(Request.CloseConnections request) {
        List<ConnectionState> leaving = clientConnections()
                .filter(connection -> request.byUser()
                        ? connection.principal.user().equals(request.name())
                        : requireNonNull(connection.info).name().equals(request.name()))
                .toList();
        leaving.forEach(connection -> connection.client.stop(request.reason()));
        return leaving.size();
    }

    private Stream<ConnectionState> clientConnections() {
        return clients.stream().filter(connection -> connection.info != null);
    }

    private ConnectionReport report(ConnectionState connection) {
        List<ConnectionReport.Channel> channels = new ArrayList<>();
        List<ConnectionReport.Consumer> consumers = new ArrayList<>();
        for (SessionState session : connection.sessions.values()) {
            if (session.mode != null) {
                channels.add(new ConnectionReport.Channel(
                        session.mode,
                        session.sharedPrefetch,
                        session.pushConsumers.size(),
                        session.leases.size(),
                        transactions.stagedCount(session),
                        session.mode.confirms() ? session.replies.waitingReplies() : 0,
                        requireNonNull(session.counter).read(timers.now())));
            }
            session.pushConsumers.values().forEach(consumer -> consumers.add(report(consumer)));
        }
        return new ConnectionReport(
                vhost,
                connection.principal.user(),
                requireNonNull(connection.info),
                connection.clientId(),
                connection.sessions.values().stream().anyMatch(session -> session.hasPublished),
                channels,
                consumers);
    }

    private static ConnectionReport.Consumer report(PushConsumer consumer) {
        ConsumerOptions terms = consumer.options;
        Queue queue = consumer.queue;
        Selector selector =
                terms.selector() != null ? terms.selector() : queue.rules().selector();
        return new ConnectionReport.Consumer(
                queue.name(),
                consumer.tag,
                consumer.session.channelNumber(),
                !terms.autoSettle(),
                consumer.exclusive,
                QueueReporter.isActive(consumer),
                queue.rules().singleActiveConsumer(),
                terms.prefetch(),
                terms.priority(),
                selector == null ? "" : selector.text(),
                consumer.timeoutMillis(),
                consumer.leases);
    }

    /** @param everything includes the queues and bindings that belong to one connection */
    public Topology topology(boolean everything) {
        Predicate<Resource> shown = resource -> everything
                || (resource.isQueue() ? topology.sharedQueue(resource.name()) != null : !resource.isServerNamed());
        List<Exchange> exchanges = List.copyOf(topology.exchanges());
        return new Topology(
                topology.defaultQueueType(),
                topology.label(),
                List.copyOf(topology.policies().all()),
                exchanges.stream()
                        .map(Exchange::definition)
                        .filter(exchange -> !exchange.resource().isReserved())
                        .toList(),
                topology.listedQueues().stream()
                        .map(Queue::definition)
                        .filter(queue -> shown.test(queue.resource()))
                        .toList(),
                exchanges.stream()
                        .flatMap(exchange -> exchange.bindings().stream())
                        .filter(binding -> shown.test(binding.source()) && shown.test(binding.destination()))
                        .toList(),
                exchanges.stream()
                        .flatMap(exchange -> exchange.subscriptions().all().stream())
                        .toList(),
                topology.directories().allMetadata(),
                false);
    }
}
