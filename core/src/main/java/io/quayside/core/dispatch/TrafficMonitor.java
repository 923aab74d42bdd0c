package io.quayside.core.dispatch;

import io.quayside.core.api.Delivery;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.Request;
import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.ChannelMode;
import io.quayside.core.report.EventCounter;
import io.quayside.core.report.EventCounts;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.report.MessageSizes;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.SeriesTracker;
import io.quayside.core.report.TrafficSample;
import io.quayside.core.routing.Exchange;
import io.quayside.core.session.Call;
import io.quayside.core.session.PendingReceive;
import io.quayside.core.session.QueueConsumer;
import io.quayside.core.session.SessionState;
import io.quayside.core.state.TopologyState;
import io.quayside.core.time.Timers;
import io.quayside.core.topology.Resource;
import java.util.IdentityHashMap;
import java.util.List;

/** Counts publishes, deliveries and acknowledgements, and passes the first two to the firehose. */
public final class TrafficMonitor {
    public final Firehose firehose;

    /** Counts for the exchange with the empty name, which has no {@link Exchange} object. */
    public final EventCounter defaultExchangeCounter = new EventCounter();

    /** By identity, which is the quickest: each protocol is a constant. */
    private final IdentityHashMap<Protocol, Traffic> byProtocol = new IdentityHashMap<>(4);

    private final SeriesTracker.Series defaultExchangeSeries =
            new SeriesTracker.Series(Resource.exchange(""), defaultExchangeCounter::exchangeTraffic);
    private final SeriesTracker changes;
    private final TopologyState topology;
    private final Timers timers;

    private record Traffic(EventCounter events, MessageSizes.Counter sizes) {}

    TrafficMonitor(TopologyState topology, Firehose firehose, SeriesTracker changes, Timers timers) {
        this.changes = changes;
        this.topology = topology;
        this.firehose = firehose;
        this.timers = timers;
    }

    public void published(SessionState sender, Request.Publish request, List<Queue> queues) {
        countPublished(sender, request, queues);
        firehose.published(sender, request.message(), queues);
    }

    /** Leaves out the firehose, for a message that nobody may see yet. */
    public void countPublished(SessionState sender, Request.Publish request, List<Queue> queues) {
        Message message = request.message();
        long now = timers.now();
        Protocol protocol = sender.connection.protocol();
        Exchange exchange = topology.exchange(message.route().exchange());
        EventCounter ofExchange = exchange == null ? defaultExchangeCounter : exchange.counter();
        ofExchange.count(MessageEvent.PUBLISH, 1, now);
        ofExchange.count(MessageEvent.ROUTE, queues.size(), now);
        ofExchange.noteProducer(protocol, now);
        changes.noteChange(exchange == null ? defaultExchangeSeries : exchange.series());
        sender.hasPublished = true;
        count(sender, MessageEvent.PUBLISH);
        Traffic traffic = trafficOf(protocol);
        traffic.events().count(MessageEvent.ROUTE, queues.size(), now);
        traffic.sizes().count(message.body().length);
        if (queues.isEmpty()) {
            boolean returns =
                    request.options().target() instanceof PublishOptions.Target.Routed routed && routed.mandatory();
            MessageEvent event = returns ? MessageEvent.RETURN : MessageEvent.UNROUTABLE;
            ofExchange.count(event, 1, now);
            count(sender, event);
        }
        for (Queue queue : queues) {
            queue.counter().noteProducer(protocol, now);
        }
    }

    /** Counts a confirm, if the producer waits for one. A channel also wants answers just to return messages. */
    public void accepted(Call<?> call) {
        ChannelMode mode = call.session().mode;
        if (mode == null ? call.reply().wantsAnswer() : mode.confirms()) {
            count(call.session(), MessageEvent.CONFIRM);
        }
    }

    void foundNothing(PendingReceive receive) {
        count(receive.session, receive.queue, MessageEvent.GET_EMPTY);
    }

    void delivered(QueueConsumer consumer, Delivery delivery) {
        boolean settled = consumer.leaseType == QueueConsumer.LeaseType.SETTLED;
        MessageEvent event = consumer instanceof PendingReceive
                ? (settled ? MessageEvent.GET_SETTLED : MessageEvent.GET)
                : (settled ? MessageEvent.DELIVER_SETTLED : MessageEvent.DELIVER);
        count(consumer.session, consumer.queue, event);
        if (delivery.isRedelivered()) {
            count(consumer.session, consumer.queue, MessageEvent.REDELIVER);
        }
        firehose.delivered(consumer.session, consumer.queue, delivery);
    }

    public void acknowledged(SessionState consumer, Queue queue) {
        count(consumer, queue, MessageEvent.ACKNOWLEDGE);
    }

    /** The protocols that have had traffic. */
    public List<Protocol> protocols() {
        return List.copyOf(byProtocol.keySet());
    }

    public EventCounts countsOf(Protocol protocol) {
        return trafficOf(protocol).events().read(timers.now());
    }

    public TrafficSample totalTraffic() {
        return byProtocol.values().stream()
                .map(traffic -> traffic.events().clientTraffic())
                .reduce(TrafficSample.ZERO, TrafficSample::plus);
    }

    public MessageSizes sizesOf(Protocol protocol) {
        return trafficOf(protocol).sizes().read();
    }

    private Traffic trafficOf(Protocol protocol) {
        return byProtocol.computeIfAbsent(
                protocol, first -> new Traffic(new EventCounter(), new MessageSizes.Counter()));
    }

    private void count(SessionState session, Queue queue, MessageEvent event) {
        queue.counter().count(event, 1, timers.now());
        count(session, event);
    }

    private void count(SessionState session, MessageEvent event) {
        trafficOf(session.connection.protocol()).events().count(event, 1, timers.now());
        if (session.counter != null) {
            session.counter.count(event, 1, timers.now());
        }
    }
}
