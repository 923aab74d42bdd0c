package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.ConnectionReport;
import io.quayside.core.report.ExchangeReport;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.Tally;
import io.quayside.core.report.VhostReport;
import io.quayside.core.request.ConsumerTerms;
import io.quayside.core.request.Request;
import io.quayside.core.routing.Exchange;
import io.quayside.core.selector.Selector;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.ExchangeType;
import io.quayside.core.topology.Policy;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.Topology;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the vhost, its exchanges and its connections. */
record Reporting(String vhost, Namespace names, Monitor monitor, Collection<Mailbox> clients, Timers timers) {
    private static final ExchangeDefinition DEFAULT_EXCHANGE = ExchangeDefinition.durable("", ExchangeType.DIRECT);

    VhostReport summary() {
        List<Queue> queues = names.listedQueues();
        Map<Protocol, Integer> connections = new EnumMap<>(Protocol.class);
        visitors().forEach(mailbox -> connections.merge(mailbox.protocol(), 1, Integer::sum));
        List<Holder> sessions = visitors()
                .flatMap(mailbox -> mailbox.sessions.values().stream())
                .toList();
        return new VhostReport(
                vhost,
                names.label(),
                names.defaultQueueType(),
                monitor.firehose.isOn,
                queues.size(),
                names.exchanges().size() + 1,
                (int) sessions.stream().filter(session -> session.mode != null).count(),
                sessions.stream()
                        .mapToInt(session -> session.subscriptions.size())
                        .sum(),
                queues.stream().mapToLong(Queue::readyCount).sum(),
                queues.stream().mapToLong(Queue::leasedCount).sum(),
                queues.stream()
                        .mapToLong(queue -> queue.count(Entry.State.DELAYED))
                        .sum(),
                connections,
                monitor.flows());
    }

    /** @param only a name, or null for all */
    List<ExchangeReport> exchanges(@Nullable String only) {
        Stream<ExchangeReport> named = (only == null
                        ? names.exchanges().stream()
                        : Stream.ofNullable(names.exchange(only)))
                .map(exchange -> report(exchange.definition(), exchange.alternate(), exchange.tally()));
        return only == null || only.isEmpty()
                ? Stream.concat(Stream.of(report(DEFAULT_EXCHANGE, null, monitor.ofDefaultExchange)), named)
                        .toList()
                : named.toList();
    }

    private ExchangeReport report(ExchangeDefinition exchange, @Nullable String alternate, Tally tally) {
        List<Policy> policies =
                exchange.name().isEmpty() ? List.of() : names.policies().applying(policy -> policy.covers(exchange));
        return new ExchangeReport(
                vhost, exchange, policies, alternate, tally.read(timers.now()), tally.recentProducers(timers.now()));
    }

    List<ConnectionReport> connections() {
        return visitors().map(this::report).toList();
    }

    /** Returns how many it closed. */
    int dismiss(Request.Dismiss request) {
        List<Mailbox> leaving = visitors()
                .filter(mailbox -> request.byUser()
                        ? mailbox.principal.user().equals(request.name())
                        : requireNonNull(mailbox.visitor).name().equals(request.name()))
                .toList();
        leaving.forEach(mailbox -> mailbox.client.stop(request.reason()));
        return leaving.size();
    }

    private Stream<Mailbox> visitors() {
        return clients.stream().filter(mailbox -> mailbox.visitor != null);
    }

    private ConnectionReport report(Mailbox mailbox) {
        List<ConnectionReport.Channel> channels = new ArrayList<>();
        List<ConnectionReport.Consumer> consumers = new ArrayList<>();
        for (Holder session : mailbox.sessions.values()) {
            if (session.mode != null) {
                channels.add(new ConnectionReport.Channel(
                        session.mode,
                        session.sharedPrefetch,
                        session.subscriptions.size(),
                        session.leases.size(),
                        session.staged.size(),
                        requireNonNull(session.tally).read(timers.now())));
            }
            session.subscriptions.values().forEach(subscription -> consumers.add(report(subscription)));
        }
        return new ConnectionReport(
                vhost,
                mailbox.principal.user(),
                requireNonNull(mailbox.visitor),
                mailbox.clientId(),
                channels,
                consumers);
    }

    private static ConnectionReport.Consumer report(Subscription subscription) {
        ConsumerTerms terms = subscription.consumer;
        Queue queue = subscription.line.queue;
        Selector selector =
                terms.selector() != null ? terms.selector() : queue.rules().selector();
        return new ConnectionReport.Consumer(
                queue.name(),
                subscription.tag,
                subscription.holder.channelNumber(),
                !terms.autoSettle(),
                subscription.exclusive,
                !subscription.line.shutsOut(subscription),
                queue.rules().singleActiveConsumer(),
                terms.prefetch(),
                terms.priority(),
                selector == null ? "" : selector.text());
    }

    /** All that is declared, and is not one connection's own unless {@code everything}. */
    Topology topology(boolean everything) {
        Predicate<Resource> shown = resource -> everything
                || (resource.isQueue() ? names.sharedQueue(resource.name()) != null : !resource.isServerNamed());
        List<Exchange> exchanges = List.copyOf(names.exchanges());
        return new Topology(
                names.defaultQueueType(),
                names.label(),
                List.copyOf(names.policies().all()),
                exchanges.stream()
                        .map(Exchange::definition)
                        .filter(exchange -> !exchange.resource().isReserved())
                        .toList(),
                names.listedQueues().stream()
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
                names.aws().profiles(),
                false);
    }
}
