package io.quayside.core.vhost;

import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.Event;
import io.quayside.core.report.Flows;
import io.quayside.core.report.Protocol;
import io.quayside.core.report.Tally;
import io.quayside.core.request.Delivery;
import io.quayside.core.routing.Exchange;
import io.quayside.core.time.Timers;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Counts what clients do with messages, and tells the firehose. */
final class Monitor {
    final Firehose firehose;

    /** Stands for the exchange that has no name. */
    final Tally ofDefaultExchange = new Tally();

    private final Map<Protocol, Tally> byProtocol = new EnumMap<>(Protocol.class);
    private final Namespace names;
    private final Timers timers;

    Monitor(Namespace names, Firehose firehose, Timers timers) {
        this.names = names;
        this.firehose = firehose;
        this.timers = timers;
        Stream.of(Protocol.values()).forEach(protocol -> byProtocol.put(protocol, new Tally()));
    }

    void published(Holder sender, Message message, List<Queue> queues) {
        long now = timers.now();
        Protocol protocol = sender.mailbox.protocol();
        Exchange exchange = names.exchange(message.route().exchange());
        Tally ofExchange = exchange == null ? ofDefaultExchange : exchange.tally();
        ofExchange.count(Event.PUBLISH, 1, now);
        ofExchange.count(Event.ROUTE, queues.size(), now);
        ofExchange.noteProducer(protocol, now);
        count(sender, Event.PUBLISH);
        if (queues.isEmpty()) {
            count(sender, Event.UNROUTABLE);
        }
        for (Queue queue : queues) {
            queue.tally().noteProducer(protocol, now);
        }
        firehose.published(sender, message, queues);
    }

    void delivered(Taker taker, Delivery delivery) {
        boolean settled = taker.terms == Taker.Terms.SETTLED;
        Event event = taker instanceof Pull
                ? (settled ? Event.GET_SETTLED : Event.GET)
                : (settled ? Event.DELIVER_SETTLED : Event.DELIVER);
        count(taker.holder, taker.line.queue, event);
        if (delivery.isRedelivered()) {
            count(taker.holder, taker.line.queue, Event.REDELIVER);
        }
        firehose.delivered(taker.holder, taker.line.queue, delivery);
    }

    void acknowledged(Holder consumer, Queue queue) {
        count(consumer, queue, Event.ACKNOWLEDGE);
    }

    Map<Protocol, Flows> flows() {
        Map<Protocol, Flows> flows = new EnumMap<>(Protocol.class);
        byProtocol.forEach((protocol, tally) -> flows.put(protocol, tally.read(timers.now())));
        return flows;
    }

    private void count(Holder holder, Queue queue, Event event) {
        queue.tally().count(event, 1, timers.now());
        count(holder, event);
    }

    private void count(Holder holder, Event event) {
        requireNonNull(byProtocol.get(holder.mailbox.protocol())).count(event, 1, timers.now());
        if (holder.tally != null) {
            holder.tally.count(event, 1, timers.now());
        }
    }
}
