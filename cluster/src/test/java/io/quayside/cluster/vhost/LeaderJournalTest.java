package io.quayside.cluster.vhost;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.cluster.raft.InstantLog;
import io.quayside.core.disk.Encryption;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.ReleasedMessages;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.report.SyncTimer;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaderJournalTest {
    private final Writer writer = new Writer();

    /** Acts like a poll of an empty queue, which stores nothing but whose answer waits for a batch. */
    private void poll(Journal journal, long position) throws InterruptedException {
        journal.append(position, new Batch());
        assertThat(writer.heard.poll(30, TimeUnit.SECONDS)).isEqualTo(position);
    }

    @Test
    void emptyPollsAloneBringACheckpointWhichLetsTheLogGo(@TempDir Path directory) throws Exception {
        InstantLog log = new InstantLog(directory.resolve("sm"));
        try (ReplicaJournal copy = new ReplicaJournal(
                        directory.resolve("work"),
                        Encryption.NONE,
                        "/",
                        log.snapshots,
                        new MemoryTree(MemoryPlan.ofHeap(64 << 20)),
                        writer::failed);
                Journal journal = new LeaderJournal("/", log.leadership, copy, SyncTimer.NONE)) {
            journal.recover(writer, writer);
            long polls = 0;
            while (polls < 20_000 && !journal.wantsCheckpoint(new ReleasedMessages())) {
                poll(journal, ++polls);
            }
            assertThat(polls).isEqualTo(10_000);

            journal.checkpoint(new Checkpoint(new ReleasedMessages()));
            poll(journal, polls + 1);

            assertThat(journal.wantsCheckpoint(new ReleasedMessages())).isFalse();
        }
        assertThat(log.snapshots.getLatestSnapshot().getIndex()).isEqualTo(10_001);
    }

    private static final class Writer implements Journal.Recovery, Journal.Listener {
        final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();

        @Override
        public void accept(Fact fact) {}

        @Override
        public void finish() {}

        @Override
        public void committed(long position) {
            heard.add(position);
        }

        @Override
        public void failed(Throwable cause) {
            heard.add(cause);
        }
    }
}
