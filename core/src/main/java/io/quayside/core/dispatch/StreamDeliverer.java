package io.quayside.core.dispatch;

import io.quayside.core.api.ConsumerOptions;
import io.quayside.core.api.Delivery;
import io.quayside.core.api.DeliveryListener;
import io.quayside.core.api.Receipt;
import io.quayside.core.api.StreamOptions;
import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.Value;
import io.quayside.core.queue.RetainedMessage;
import io.quayside.core.selector.SqlFilter;
import io.quayside.core.session.Lease;
import io.quayside.core.session.PushConsumer;
import io.quayside.core.session.QueueConsumer;
import io.quayside.core.session.StreamDelivery;
import io.quayside.core.time.Timers;
import java.util.Map;

/** Delivers a stream's messages to a consumer that has a cursor of its own. A delivery changes nothing that is stored. */
final class StreamDeliverer {
    private final DeliveryFactory deliveries;
    private final SelectorEvaluator selectors;
    private final MessageReader reader;
    private final TrafficMonitor monitor;
    private final Timers timers;
    private long lastToken;

    StreamDeliverer(
            DeliveryFactory deliveries,
            SelectorEvaluator selectors,
            MessageReader reader,
            TrafficMonitor monitor,
            Timers timers) {
        this.deliveries = deliveries;
        this.selectors = selectors;
        this.reader = reader;
        this.monitor = monitor;
        this.timers = timers;
    }

    void deliverIfWanted(PushConsumer consumer, RetainedMessage next, int failures) {
        if (!wants(consumer.options, next.message())) {
            return;
        }
        // The receipt names no entry, so settling it only makes room for the next delivery.
        Delivery delivery =
                deliveries.of(consumer.queue, next, new Receipt(consumer.queue.id(), 0, ++lastToken), failures);
        if (consumer.leaseType == QueueConsumer.LeaseType.UNTIL_SESSION_ENDS) {
            StreamDelivery again =
                    consumer.options.rereadsReturned() ? new StreamDelivery(consumer, next.offset(), failures) : null;
            consumer.session.addLease(delivery.receipt(), new Lease(consumer, timers.now(), null, again), timers);
        }
        long bytes = Offer.bytes(next.message().size());
        DeliveryListener listener = consumer.listener;
        consumer.connection().unwritten.add(bytes);
        monitor.delivered(consumer, delivery);
        consumer.session.replies.add(next.position(), bytes, () -> listener.deliver(delivery));
        consumer.delivered++;
    }

    private boolean wants(ConsumerOptions options, Message message) {
        StreamOptions stream = options.stream();
        return (stream == null || (passesFilterValues(stream, message) && passesFieldFilters(stream, message)))
                && selectors.selects(options.selector(), message, 0);
    }

    private boolean passesFieldFilters(StreamOptions stream, Message message) {
        if (!stream.filtersFields()) {
            return true;
        }
        Map<String, Value> fields = reader.filterable(message);
        SqlFilter sql = stream.sqlFilter();
        return stream.conditions().stream().allMatch(condition -> condition.holdsFor(fields))
                && (sql == null || sql.selects(fields, timers.now()));
    }

    private boolean passesFilterValues(StreamOptions stream, Message message) {
        if (stream.filterValues().isEmpty()) {
            return true;
        }
        String value =
                reader.headers(message).get(StreamOptions.FILTER_VALUE) instanceof Value.Text text ? text.value() : "";
        // As in RabbitMQ, an empty value is none.
        return value.isEmpty()
                ? stream.matchesUnfiltered()
                : stream.filterValues().contains(value);
    }
}
