package io.quayside.core.vhost;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quayside.core.message.Message;
import io.quayside.core.message.MessageReader;
import io.quayside.core.message.Route;
import io.quayside.core.message.Value;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.Visitor;
import io.quayside.core.request.Delivery;
import io.quayside.core.topology.ExchangeDefinition;
import io.quayside.core.topology.Resource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** While it is on, a copy of each publish and delivery, at any door, goes to an exchange, as RabbitMQ's does. */
final class Firehose {
    private final Namespace names;
    private final String vhost;
    private final MessageReader reader;

    /** They wait for the end of the step that made them, which may be in the middle of a delivery. */
    private final List<Message> copies = new ArrayList<>();

    boolean isOn;

    Firehose(Namespace names, String vhost, MessageReader reader) {
        this.names = names;
        this.vhost = vhost;
        this.reader = reader;
    }

    void published(Holder sender, Message message, List<Queue> queues) {
        if (wants(message)) {
            Value routed = texts(queues.stream().map(Queue::name).toList());
            copy("publish." + message.route().exchange(), sender, message, "routed_queues", routed);
        }
    }

    void delivered(Holder consumer, Queue queue, Delivery delivery) {
        if (wants(delivery.message())) {
            copy(
                    "deliver." + queue.name(),
                    consumer,
                    delivery.message(),
                    "redelivered",
                    Value.of(delivery.isRedelivered() ? 1 : 0));
        }
    }

    List<Message> takeCopies() {
        List<Message> taken = List.copyOf(copies);
        copies.clear();
        return taken;
    }

    private boolean wants(Message message) {
        return isOn
                && !message.firstRoute().exchange().equals(ExchangeDefinition.TRACE)
                && !requireNonNull(names.exchange(ExchangeDefinition.TRACE)).isUnused();
    }

    private void copy(String key, Holder holder, Message message, String lastName, Value last) {
        Visitor visitor = holder.mailbox.visitor;
        Map<String, Value> headers = new LinkedHashMap<>();
        headers.put("exchange_name", Value.of(message.route().exchange()));
        headers.put("routing_keys", texts(message.route().visibleKeys()));
        headers.put("vhost", Value.of(vhost));
        headers.put("connection", Value.of(visitor == null ? "" : visitor.name()));
        headers.put("channel", Value.of(holder.channelNumber()));
        headers.put("user", Value.of(holder.mailbox.principal.user()));
        headers.put("protocol", Value.of(holder.mailbox.protocol().label()));
        headers.put(lastName, last);
        copies.add(reader.traced(message, new Route(ExchangeDefinition.TRACE, fitted(key)), headers));
    }

    /** The longest names leave no room in a routing key for the word in front. */
    private static String fitted(String key) {
        String fitted = key;
        while (fitted.getBytes(UTF_8).length > Resource.MAX_NAME_BYTES) {
            fitted = fitted.substring(0, fitted.offsetByCodePoints(fitted.length(), -1));
        }
        return fitted;
    }

    private static Value texts(List<String> texts) {
        return new Value.Array(texts.stream().map(Value::of).toList());
    }
}
