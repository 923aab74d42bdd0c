package io.quayside.bridge.migration;

import io.quayside.bridge.migration.remote.Inventory;
import io.quayside.bridge.migration.remote.RabbitQueue;
import io.quayside.bridge.migration.topology.MigrationContext;
import io.quayside.bridge.migration.topology.StreamMirror;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.Request;
import io.quayside.core.report.QueueReport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Ends the mirroring of a vhost's streams. The migration must not be running, so that no more messages leave the outboxes. */
record StreamHandover(MigrationContext migration) {
    private static final Duration CATCH_UP_TIMEOUT = Duration.ofSeconds(15);

    /** Copies RabbitMQ's last messages, among them those that have just been sent from here. */
    void catchUp(Inventory inventory) throws IOException {
        List<StreamCopier> copiers = new ArrayList<>();
        try (BlockingSession session = migration.openSession()) {
            for (StreamMirror mirror : mirrors(session)) {
                RabbitQueue half = inventory.queues().get(mirror.stream());
                if (half != null && half.isStream() && mirror.outboxDepth().isPresent()) {
                    copiers.add(StreamCopier.start(migration, mirror.stream()));
                }
            }
            for (StreamCopier copier : copiers) {
                if (!copier.caughtUp()
                        .completeOnTimeout(false, CATCH_UP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                        .join()) {
                    throw new IOException(
                            copier.problem().orElse("a stream on RabbitMQ has not been copied to its end"));
                }
            }
        } finally {
            copiers.stream().map(StreamCopier::stop).toList().forEach(CompletableFuture::join);
        }
    }

    void release(BlockingSession session) throws IOException {
        for (StreamMirror mirror : mirrors(session)) {
            mirror.release(true);
        }
    }

    private List<StreamMirror> mirrors(BlockingSession session) throws IOException {
        return session.ask(new Request.ReportQueues(null, false)).stream()
                .filter(queue -> queue.definition().isStream())
                .map(QueueReport::name)
                .map(stream -> StreamMirror.of(migration, stream, session))
                .toList();
    }
}
