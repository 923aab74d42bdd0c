package io.quayside.bridge.migration.steps;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The step {@code start}: copies the definitions, and joins each vhost to RabbitMQ by a bridge. */
public final class MigrationStart {
    /**
     * The components of this record are the fields that {@code --json} prints.
     *
     * @param copied how many items of each kind were copied, in words
     * @param sharedQueues by vhost, how many queues both brokers have
     */
    public record Report(
            String copied,
            @JsonProperty("not_carried_over") List<String> leftOut,
            List<String> notes,
            @JsonProperty("shared_queues") Map<String, Integer> sharedQueues) {
        @JsonProperty
        public Set<String> vhosts() {
            return sharedQueues.keySet();
        }
    }

    private MigrationStart() {}

    public static Report run(BrokerPair brokers) throws InterruptedException {
        new MigrationObstacles(brokers).requireNone();
        // Fails before anything is copied if RabbitMQ does not report its AMQP port.
        brokers.amqpUrl();
        MigrationDefinitions definitions = MigrationDefinitions.atStart(brokers);
        List<String> notes = definitions.notes();
        List<String> leftOut = new ArrayList<>(definitions.conflicts());
        leftOut.addAll(definitions.copy().leftOut());
        Map<String, Integer> sharedQueues = new LinkedHashMap<>();
        for (String vhost : brokers.vhosts()) {
            sharedQueues.put(
                    vhost, brokers.join(vhost, "start").path("shared_queues").size());
        }
        return new Report(definitions.summary(), leftOut, notes, sharedQueues);
    }
}
