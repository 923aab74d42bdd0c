package io.quayside.bridge.migration;

import io.quayside.bridge.rabbit.RabbitLink;
import io.quayside.bridge.spec.BridgeSpec;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** Counts the consumers of a vhost on RabbitMQ over AMQP, for when its statistics are off and its API lists none. */
public final class RabbitConsumers {
    private RabbitConsumers() {}

    /** By queue. Only its own connection may ask about an exclusive queue, so that connection counts as one consumer. */
    public static Map<String, Integer> count(BridgeSpec.Migrate spec, int maxBodyBytes) throws IOException {
        try (OldBroker old = new OldBroker(spec, new RabbitLink(spec.amqp(), "migration", maxBodyBytes))) {
            OldBroker.Survey survey = old.survey();
            Map<String, Integer> consumers = new TreeMap<>();
            for (OldBroker.OldQueue queue : survey.queues().values()) {
                if (!queue.isStream()) {
                    consumers.put(
                            queue.name(),
                            queue.isExclusive()
                                    ? 1
                                    : old.count(queue.name(), survey).consumers());
                }
            }
            return consumers;
        }
    }
}
