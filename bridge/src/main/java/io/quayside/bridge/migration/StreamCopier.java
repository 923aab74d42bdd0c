package io.quayside.bridge.migration;

import com.rabbitmq.client.ShutdownSignalException;
import io.quayside.bridge.migration.remote.RabbitApi;
import io.quayside.bridge.migration.topology.MigrationContext;
import io.quayside.bridge.migration.topology.StreamMirror;
import io.quayside.bridge.pump.BridgeThreads;
import io.quayside.bridge.rabbit.RabbitConnector;
import io.quayside.bridge.rabbit.StreamBatches;
import io.quayside.bridge.rabbit.StreamOffsetFinder;
import io.quayside.core.api.BlockingSession;
import io.quayside.core.api.PublishOptions;
import io.quayside.core.api.Refusal;
import io.quayside.core.api.Request;
import io.quayside.core.memory.Budget;
import io.quayside.core.memory.MemoryAccount;
import io.quayside.core.message.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that copies one of RabbitMQ's streams into its mirror here, with each message's offset and time. */
final class StreamCopier {
    private static final Logger LOG = LoggerFactory.getLogger(StreamCopier.class);
    private static final long POLL_MILLIS = 200;
    private static final long RETRY_MILLIS = 2000;
    private static final long SURVEY_MILLIS = 2000;

    /** Only the start of the last chunk can be asked for. The rest of that chunk is given this long to arrive. */
    private static final long LAST_CHUNK_MILLIS = 1000;

    private final MigrationContext migration;
    private final String stream;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CompletableFuture<Boolean> caughtUp = new CompletableFuture<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final AtomicLong copied = new AtomicLong();
    private volatile long backlog = RabbitApi.UNKNOWN;
    private volatile @Nullable String failure;

    private StreamCopier(MigrationContext migration, String stream) {
        this.migration = migration;
        this.stream = stream;
    }

    static StreamCopier start(MigrationContext migration, String stream) {
        StreamCopier copier = new StreamCopier(migration, stream);
        BridgeThreads.named("migration-stream").newThread(copier::run).start();
        return copier;
    }

    long copied() {
        return copied.get();
    }

    /** About how many messages have yet to be copied. The latest do not count while the copier keeps up. */
    long backlog() {
        return backlog;
    }

    Optional<String> problem() {
        return Optional.ofNullable(failure).map(why -> "stream '" + stream + "' cannot be copied: " + why);
    }

    /** Completes once the mirror has all that RabbitMQ had when the copier started. */
    CompletableFuture<Boolean> caughtUp() {
        return caughtUp;
    }

    CompletableFuture<?> stop() {
        stopping.countDown();
        return ended;
    }

    private void run() {
        try (MemoryAccount memory = migration.broker().memory().open(Budget.BRIDGES)) {
            for (long pause = 0; !stopping.await(pause, TimeUnit.MILLISECONDS); pause = RETRY_MILLIS) {
                try (BlockingSession session = migration.openSession();
                        StreamOffsetFinder finder = new StreamOffsetFinder(migration.connector(), stream)) {
                    new Attempt(StreamMirror.of(migration, stream, session), finder).copy(memory);
                } catch (IOException | Refusal | ShutdownSignalException e) {
                    failure = RabbitConnector.describe(e);
                }
            }
        } catch (InterruptedException | RuntimeException e) {
            LOG.error("A migration has stopped copying stream '{}' after an internal error", stream, e);
            failure = "an internal error; the server's log says more";
        } finally {
            ended.complete(true);
        }
    }

    /** The copying between two faults. Its offsets are RabbitMQ's. */
    private final class Attempt {
        private final StreamMirror mirror;
        private final StreamOffsetFinder finder;
        private final StreamMirror.Anchor anchor;
        private final StreamTimes times;
        private final long beganAt = migration.now();
        private long next;
        private boolean hasRead;

        /** The stream is known to reach this far. */
        private long end;

        private long surveyedAt;
        private long nextAtSurvey = -1;
        private boolean isBehind = true;
        private long behindAt = beganAt;

        Attempt(StreamMirror mirror, StreamOffsetFinder finder) throws IOException {
            this.mirror = mirror;
            this.finder = finder;
            this.anchor = mirror.anchor();
            this.next = anchor.offsetThere(mirror.nextOffset());
            this.times = new StreamTimes(finder::firstSince);
        }

        /** Starts one message early, since only a delivery shows that RabbitMQ's stream still reaches that far. */
        void copy(MemoryAccount memory) throws IOException, InterruptedException {
            try (StreamBatches batches = new StreamBatches(migration.connector(), stream, next - 1, memory);
                    StreamAppender appender = new StreamAppender(migration)) {
                while (true) {
                    List<StreamBatches.Item> batch = batches.next(POLL_MILLIS);
                    if (!batch.isEmpty()) {
                        if (!hasRead) {
                            begin(batch.get(0));
                        }
                        append(batch, appender);
                    }
                    if (stopping.getCount() == 0) {
                        return;
                    } else if (hasRead) {
                        survey();
                    } else {
                        examineSilence();
                    }
                    failure = null;
                }
            }
        }

        private void begin(StreamBatches.Item first) throws IOException {
            long firstOffset = first.offset();
            if (firstOffset == next - 1 && differsFromCopy(first)) {
                throw startOver();
            }
            if (next > 0 && firstOffset > next) {
                LOG.warn(
                        "RabbitMQ's retention removed offsets {} to {} of stream '{}' before they were copied",
                        next,
                        firstOffset - 1,
                        stream);
            }
            hasRead = true;
            next = Math.max(next, firstOffset);
            end = finder.startOfLastChunk().orElse(-1) + 1;
            surveyedAt = migration.now();
            isBehind = true;
            backlog = Math.max(0, end - next);
        }

        private boolean differsFromCopy(StreamBatches.Item item) throws IOException {
            Message there = StreamCrossing.arriving(item.message(), 0);
            return mirror.copyOf(item.offset(), anchor)
                    .filter(here -> !Arrays.equals(here.body(), there.body())
                            || !here.route().key().equals(there.route().key()))
                    .isPresent();
        }

        private IOException startOver() throws IOException {
            mirror.startOver();
            return new IOException(
                    "RabbitMQ's has been made anew, so it is copied from its beginning, under other offsets");
        }

        private void append(List<StreamBatches.Item> batch, StreamAppender appender)
                throws IOException, InterruptedException {
            long last = batch.get(batch.size() - 1).offset();
            List<Request.Publish> copies = new ArrayList<>();
            for (StreamBatches.Item item : batch) {
                if (item.offset() >= next && stopping.getCount() > 0) {
                    long at = times.millisOf(item.offset(), last, migration.now());
                    copies.add(new Request.Publish(
                            StreamCrossing.arriving(item.message(), at),
                            PublishOptions.DEFAULT.to(new PublishOptions.Target.StreamCopy(
                                    stream, anchor.offsetHere(item.offset()), at))));
                    next = item.offset() + 1;
                }
            }
            // Once this copier has been told to stop, another may have taken over.
            if (!copies.isEmpty() && stopping.getCount() > 0) {
                appender.append(copies);
                copied.addAndGet(copies.size());
            }
        }

        private void survey() throws IOException {
            long now = migration.now();
            if (now - surveyedAt >= SURVEY_MILLIS && next != nextAtSurvey) {
                isBehind = next < end;
                end = finder.startOfLastChunk().orElse(-1) + 1;
                surveyedAt = now;
                nextAtSurvey = next;
            }
            isBehind &= next < end;
            report(isBehind ? end - next : 0);
        }

        private void examineSilence() throws IOException {
            long now = migration.now();
            if (now - surveyedAt >= SURVEY_MILLIS) {
                surveyedAt = now;
                end = finder.count();
                if (end > 0 && now - beganAt >= 2 * SURVEY_MILLIS && !finder.reaches(Math.max(0, next - 1))) {
                    throw startOver();
                }
            }
            report(end);
        }

        private void report(long uncopied) {
            backlog = uncopied;
            if (uncopied > 0) {
                behindAt = migration.now();
            } else if (migration.now() - behindAt >= LAST_CHUNK_MILLIS) {
                caughtUp.complete(true);
            }
        }
    }
}
