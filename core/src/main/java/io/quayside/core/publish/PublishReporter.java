package io.quayside.core.publish;

import io.quayside.core.api.PublishReport;
import io.quayside.core.api.Reply;
import io.quayside.core.api.Request;
import io.quayside.core.queue.Queue;
import io.quayside.core.report.MessageEvent;
import io.quayside.core.session.Call;
import io.quayside.core.time.Timers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Publishes a message, and says what each queue did with it. */
public record PublishReporter(Publisher publisher, Timers timers) {
    /** Compares the queues' counters around an ordinary publish, so that other publishes pay nothing for a report. */
    public void publish(Call<PublishReport> call, Request.PublishAndReport request) {
        Request.Publish publish = new Request.Publish(request.message());
        Map<Queue, Long> countsBefore = new LinkedHashMap<>();
        publisher
                .route(publish, call.session())
                .ownQueues()
                .forEach(queue -> countsBefore.put(queue, published(queue)));

        publisher.publish(new Call<>(call.session(), publish, call.granted(), Reply.onRefusal(refusal -> {})), publish);

        List<String> taken = new ArrayList<>();
        List<String> full = new ArrayList<>();
        List<String> duplicate = new ArrayList<>();
        countsBefore.forEach((queue, before) -> {
            if (!queue.isDelayQueue()) {
                boolean isFull =
                        publisher.admission().isFull(queue, 1, request.message().body().length);
                (published(queue) > before ? taken : isFull ? full : duplicate).add(queue.name());
            }
        });
        call.answerAfterAll(new PublishReport(
                taken, full, duplicate, countsBefore.keySet().stream().anyMatch(Queue::isDelayQueue)));
    }

    private long published(Queue queue) {
        return queue.counter().read(timers.now()).total(List.of(MessageEvent.PUBLISH));
    }
}
