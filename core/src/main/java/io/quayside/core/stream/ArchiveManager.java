package io.quayside.core.stream;

import io.quayside.core.message.Value;
import io.quayside.core.queue.Queue;
import io.quayside.core.routing.Exchange;
import io.quayside.core.state.FactRecorder;
import io.quayside.core.state.TopologyState;
import io.quayside.core.topology.QueueDefinition;
import io.quayside.core.topology.QueuePreset;
import io.quayside.core.topology.Resource;
import io.quayside.core.topology.StreamRetention;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Creates, adjusts and removes the hidden streams that archive exchanges. An archive that its policy no longer asks for takes
 * no more messages, and lasts until those that it has are too old. A policy can lose its place by accident, to another with a
 * higher priority.
 */
record ArchiveManager(TopologyState topology, FactRecorder recorder) {
    /** Marks an archive that the exchange's own attribute asked for. Removing that attribute is never an accident. */
    private static final String BY_ATTRIBUTE = "x-archive-by-attribute";

    void review(String name) {
        Queue archive = topology.streams().archive(name);
        StreamRetention wanted = wantedBy(name);
        if (wanted != null) {
            Map<String, Value> settings = new TreeMap<>(wanted.asSettings());
            String attribute =
                    topology.directories().metadata(Resource.exchange(name)).attribute(StreamRetention.ARCHIVE_MAX_AGE);
            settings.put(BY_ATTRIBUTE, new Value.Bool(!attribute.isEmpty()));
            declare(archive, QueueDefinition.durable(name, QueuePreset.HIDDEN, settings));
        } else if (archive != null
                && (isEmpty(archive)
                        || (wasByAttribute(archive) && !topology.streams().isReplayingToSubscription(archive)))) {
            recorder.deleteQueue(archive);
        }
    }

    private void declare(@Nullable Queue archive, QueueDefinition wanted) {
        if (archive == null) {
            recorder.createQueue(wanted);
        } else if (!archive.definition().equals(wanted)) {
            recorder.redeclareQueue(archive, wanted);
        }
    }

    private @Nullable StreamRetention wantedBy(String name) {
        Exchange exchange = topology.exchange(name);
        return exchange == null ? null : exchange.archiveRetention();
    }

    private static boolean wasByAttribute(Queue archive) {
        return new Value.Bool(true).equals(archive.definition().settings().get(BY_ATTRIBUTE));
    }

    private static boolean isEmpty(Queue archive) {
        return archive.log().count() + archive.upcomingAndReadyCount() == 0;
    }
}
