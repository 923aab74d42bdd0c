package io.quayside.cluster.vhost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quayside.cluster.raft.HeldLog;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.IoTask;
import io.quayside.core.fact.Fact;
import io.quayside.core.journal.Batch;
import io.quayside.core.journal.Checkpoint;
import io.quayside.core.journal.Journal;
import io.quayside.core.journal.ReleasedMessages;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import io.quayside.core.report.SyncTimer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaderJournalTest {
    private final Writer writer = new Writer();
    private HeldLog log;
    private ReplicaJournal copy;
    private LeaderJournal journal;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        log = new HeldLog(directory.resolve("sm"));
        copy = new ReplicaJournal(
                directory.resolve("work"),
                Encryption.NONE,
                "/",
                log.snapshots,
                new MemoryTree(MemoryPlan.ofHeap(64 << 20)),
                writer::failed);
        journal = new LeaderJournal("/", log.leadership, copy, SyncTimer.NONE);
        journal.recover(writer, writer);
    }

    @AfterEach
    void close() throws IOException {
        journal.halt();
        copy.close();
    }

    /** Returns the task that commits the batch. */
    private IoTask write(long position) throws InterruptedException {
        Batch batch = new Batch();
        batch.record(new Fact.Settled(1, position));
        journal.append(position, batch);
        return log.awaitEntry();
    }

    /** Acts like a poll of an empty queue, and returns the task that confirms the leadership. */
    private Runnable read(long position) throws InterruptedException {
        journal.append(position, new Batch());
        return log.awaitCheck();
    }

    @Test
    void aBatchIsSentWhileEarlierBatchesAreUncommitted() throws Exception {
        IoTask first = write(1);
        IoTask second = write(2);
        assertThat(writer.heard).isEmpty();

        first.run();
        assertThat(writer.heard).containsExactly(1L);
        second.run();
        assertThat(writer.heard).containsExactly(1L, 2L);
    }

    @Test
    void aReadWritesNoEntryButWaitsForAQuorum() throws Exception {
        Runnable quorum = read(1);
        assertThat(writer.heard).isEmpty();

        quorum.run();

        assertThat(writer.heard).containsExactly(1L);
        assertThat(log.hasNewEntries()).isFalse();
    }

    @Test
    void aConfirmedReadStillWaitsForTheWritesBeforeIt() throws Exception {
        IoTask commit = write(1);
        read(2).run();
        assertThat(writer.heard).isEmpty();

        commit.run();

        assertThat(writer.heard).containsExactly(1L, 2L);
    }

    @Test
    void aLaterCommitAnswersARead() throws Exception {
        Runnable lateQuorum = read(1);
        write(2).run();
        lateQuorum.run();

        assertThat(writer.heard).containsExactly(1L, 2L);
    }

    @Test
    void aReadIsNotAnsweredOnceTheLeadershipHasEnded() throws Exception {
        Runnable quorum = read(1);
        journal.halt();
        quorum.run();

        assertThat(writer.heard).isEmpty();
    }

    @Test
    void manySmallEntriesBringACheckpointWhichLetsTheLogGo() throws Exception {
        long writes = 0;
        while (writes < 20_000 && !journal.wantsCheckpoint(new ReleasedMessages())) {
            write(++writes).run();
        }
        assertThat(writes).isEqualTo(10_000);

        journal.checkpoint(new Checkpoint(new ReleasedMessages()));
        log.awaitEntry().run();

        await().until(() -> log.snapshots.getLatestSnapshot() != null);
        assertThat(log.snapshots.getLatestSnapshot().getIndex()).isEqualTo(10_001);
        assertThat(journal.wantsCheckpoint(new ReleasedMessages())).isFalse();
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
