package io.quayside.admin.metrics;

import io.quayside.core.report.MessageEvent;
import io.quayside.core.report.QueueReport;
import java.io.IOException;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** One metric that every queue has. */
record QueueMetric(String name, boolean isCounter, String help, ToDoubleFunction<Sample> value) {
    record Sample(QueueReport queue, long now) {
        String labels() {
            return SeriesWriter.labels("queue", queue.name(), "vhost", queue.vhost());
        }

        double oldestSeconds() {
            return queue.oldestArrival() == 0 ? 0 : Math.max(0, now - queue.oldestArrival()) / 1000.0;
        }
    }

    static final List<QueueMetric> ALL = List.of(
            gauge("ready", "Messages that can be delivered", QueueReport::ready),
            gauge("leased", "Messages that consumers hold", QueueReport::leased),
            gauge("delayed", "Messages that are not yet due", QueueReport::delayed),
            gauge(
                    "dead.waiting",
                    "Dead letters that wait for a target that is full or missing",
                    QueueReport::waitingDeadLetters),
            gauge(
                    "consumers",
                    "AMQP and JMS consumers, and waiting SQS receives",
                    queue -> queue.consumers() + queue.waitingReceives()),
            new QueueMetric(
                    "quayside.queue.oldest.seconds",
                    false,
                    "The age of the oldest ready message",
                    Sample::oldestSeconds),
            counter("in", "Messages put into the queue", List.of(MessageEvent.PUBLISH)),
            counter("delivered", "Deliveries, repeated ones too", MessageEvent.DELIVERIES),
            counter(
                    "out",
                    "Messages that consumers have taken for good",
                    List.of(MessageEvent.ACKNOWLEDGE, MessageEvent.DELIVER_SETTLED, MessageEvent.GET_SETTLED)),
            counter(
                    "dead",
                    "Messages that expired, were rejected or were pushed out",
                    List.of(MessageEvent.DEAD_LETTER)));

    /** Registers no meters, since those of ten thousand queues would permanently hold tens of megabytes. */
    static void write(SeriesWriter out, List<Sample> queues) throws IOException {
        for (QueueMetric metric : ALL) {
            String name = metric.name().replace('.', '_') + (metric.isCounter() ? "_total" : "");
            out.write("", new Series<>(name, metric.help(), metric.value()), queues, Sample::labels);
        }
    }

    private static QueueMetric gauge(String name, String help, ToDoubleFunction<QueueReport> value) {
        return new QueueMetric(
                "quayside.queue." + name, false, help, measured -> value.applyAsDouble(measured.queue()));
    }

    private static QueueMetric counter(String name, String help, List<MessageEvent> events) {
        return new QueueMetric("quayside.queue." + name, true, help, measured ->
                (double) measured.queue().counts().total(events));
    }
}
