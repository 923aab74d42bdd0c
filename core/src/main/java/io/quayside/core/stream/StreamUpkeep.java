package io.quayside.core.stream;

import static java.util.Objects.requireNonNull;

import io.quayside.core.fact.StreamFact;
import io.quayside.core.queue.Entry;
import io.quayside.core.queue.Queue;
import io.quayside.core.queue.StreamLog;
import io.quayside.core.state.VhostContext;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Applies retention, and appends the messages that reach a stream late. A delayed message, or one of a prepared branch, waits
 * as an ordinary entry of the stream's queue, and gets its offset only once it is ready.
 */
public final class StreamUpkeep {
    private static final int APPENDS_PER_TURN = 2048;

    private final VhostContext vhost;
    private final ArchiveManager archives;
    private final StreamOutboxes outboxes;
    private final Set<Queue> due = new LinkedHashSet<>();
    private final Set<Queue> reading = new HashSet<>();

    StreamUpkeep(VhostContext vhost, ArchiveManager archives, StreamOutboxes outboxes) {
        this.outboxes = outboxes;
        this.vhost = vhost;
        this.archives = archives;
    }

    public void watch(Queue stream) {
        due.add(stream);
    }

    boolean hasWork() {
        return !due.isEmpty();
    }

    void work() {
        if (due.isEmpty()) {
            return;
        }
        List<Queue> streams = List.copyOf(due);
        due.clear();
        for (Queue stream : streams) {
            if (!stream.isRetired()) {
                appendReady(stream);
                trim(stream);
            }
        }
    }

    private void appendReady(Queue stream) {
        if (stream.readyCount() > 0 && vhost.topology().outboxOf(stream) != null) {
            if (!stream.isDamaged() && reading.add(stream)) {
                outboxes.divertReady(stream, () -> {
                    reading.remove(stream);
                    watch(stream);
                });
            }
            return;
        }
        for (int i = 0; i < APPENDS_PER_TURN && stream.readyCount() > 0; i++) {
            Entry entry = stream.ready().front();
            if (entry == null) {
                readFront(stream);
                return;
            }
            vhost.recorder()
                    .record(
                            new StreamFact.Appended(
                                    stream.id(), entry.id(), vhost.timers().now()),
                            true);
            // A reader waits for a message's enqueue, but this message's offset is in a later fact.
            stream.log().setAppendedPosition(vhost.recorder().awaitAll());
        }
        if (stream.readyCount() > 0) {
            watch(stream);
        }
    }

    private void readFront(Queue stream) {
        if (reading.add(stream)) {
            vhost.reads().readPage(requireNonNull(stream.ready().frontPage()), () -> {
                reading.remove(stream);
                watch(stream);
            });
        }
    }

    private void trim(Queue stream) {
        StreamLog log = stream.log();
        long retainedFrom = log.retainedFrom();
        if (retainedFrom > log.firstOffset()) {
            vhost.recorder().record(new StreamFact.Trimmed(stream.id(), retainedFrom), true);
        } else {
            log.scheduleExpiry();
        }
        if (stream.isArchive() && log.count() == 0) {
            archives.review(stream.name());
        }
    }
}
