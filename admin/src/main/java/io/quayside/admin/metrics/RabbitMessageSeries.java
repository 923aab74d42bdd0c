package io.quayside.admin.metrics;

import io.quayside.core.report.MessageEvent;
import java.util.List;
import java.util.function.Function;

/** The tables of RabbitMQ's counters of messages. It has each count under several names. */
final class RabbitMessageSeries {
    /** The counts of one protocol, channel, exchange or queue. */
    interface Counts {
        long total(List<MessageEvent> events);
    }

    private static final Series<Counts> PUBLISHED =
            count("messages_published", "Messages published", MessageEvent.PUBLISH);
    private static final Series<Counts> CONFIRMED =
            count("messages_confirmed", "Messages confirmed to their producers", MessageEvent.CONFIRM);
    private static final Series<Counts> RETURNED =
            count("messages_unroutable_returned", "Unroutable messages that were returned", MessageEvent.RETURN);
    private static final Series<Counts> DROPPED =
            count("messages_unroutable_dropped", "Unroutable messages that were dropped", MessageEvent.UNROUTABLE);
    private static final Series<Counts> PUSHED =
            count("messages_delivered_ack", "Deliveries to consumers that acknowledge", MessageEvent.DELIVER);
    private static final Series<Counts> PUSHED_SETTLED = count(
            "messages_delivered", "Deliveries to consumers that do not acknowledge", MessageEvent.DELIVER_SETTLED);
    private static final Series<Counts> POLLED =
            count("get_ack", "Messages polled, to be acknowledged", MessageEvent.GET);
    private static final Series<Counts> POLLED_SETTLED =
            count("get", "Messages polled, not to be acknowledged", MessageEvent.GET_SETTLED);
    private static final Series<Counts> EMPTY_POLLS =
            count("get_empty", "Polls that found no message", MessageEvent.GET_EMPTY);
    private static final Series<Counts> REDELIVERED =
            count("messages_redelivered", "Repeated deliveries", MessageEvent.REDELIVER);
    private static final Series<Counts> ACKNOWLEDGED =
            count("messages_acked", "Messages acknowledged", MessageEvent.ACKNOWLEDGE);

    static final Series<Counts> ROUTED =
            count("messages_routed", "Messages put into queues, counted for each queue", MessageEvent.ROUTE);

    static final List<Series<Counts>> ENQUEUING = List.of(PUBLISHED);
    static final List<Series<Counts>> ROUTING = List.of(PUBLISHED, RETURNED, DROPPED);
    static final List<Series<Counts>> PUBLISHING = List.of(PUBLISHED, CONFIRMED, RETURNED, DROPPED);
    static final List<Series<Counts>> DELIVERY =
            List.of(PUSHED, PUSHED_SETTLED, POLLED, POLLED_SETTLED, EMPTY_POLLS, REDELIVERED, ACKNOWLEDGED);

    /** Each has {@code global_} before its name, and a protocol as its label. */
    static final List<Series<Counts>> GLOBAL = List.of(
            named("messages_received", PUBLISHED),
            named("messages_received_confirm", CONFIRMED),
            CONFIRMED,
            ROUTED,
            RETURNED,
            DROPPED,
            REDELIVERED,
            new Series<>("messages_delivered_total", "Deliveries of every kind", counts ->
                    (double) counts.total(MessageEvent.DELIVERIES)),
            named("messages_delivered_consume_manual_ack", PUSHED),
            named("messages_delivered_consume_auto_ack", PUSHED_SETTLED),
            named("messages_delivered_get_manual_ack", POLLED),
            named("messages_delivered_get_auto_ack", POLLED_SETTLED),
            named("messages_get_empty", EMPTY_POLLS),
            named("messages_acknowledged", ACKNOWLEDGED));

    private RabbitMessageSeries() {}

    static <T> List<Series<T>> of(String prefix, List<Series<Counts>> table, Function<T, Counts> counts) {
        return table.stream().map(series -> series.of(prefix, counts)).toList();
    }

    static Series<Counts> named(String name, Series<Counts> same) {
        return new Series<>(name + "_total", same.help(), same.value());
    }

    private static Series<Counts> count(String name, String help, MessageEvent event) {
        List<MessageEvent> events = List.of(event);
        return new Series<>(name + "_total", help, counts -> (double) counts.total(events));
    }
}
