package io.quayside.cluster.vhost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.cluster.raft.HeldLog;
import io.quayside.cluster.raft.SnapshotStore;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.disk.WriteRetrier;
import io.quayside.core.memory.MemoryPlan;
import io.quayside.core.memory.MemoryTree;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaJournalTest {
    private final MemoryTree memory = new MemoryTree(MemoryPlan.ofHeap(64 << 20));

    @Test
    void aFlawInTheLastSegmentIsNotCutAsATornWrite(@TempDir Path directory) throws Exception {
        SnapshotStore snapshots = new HeldLog(directory.resolve("sm")).snapshots;
        Path work = directory.resolve("work");
        Path segment;
        try (SegmentLog journal = SegmentLog.openTruncated(
                work.resolve("journal"),
                Encryption.NONE,
                1 << 20,
                SegmentLog.Durability.WHEN_SEALED,
                WriteRetrier.NO_RETRY,
                1)) {
            journal.commit(new byte[100]);
            journal.flush();
            segment = journal.file(1);
        }
        new ReplicaJournal(work, Encryption.NONE, "/", snapshots, memory, failure -> {}).close();
        byte[] bytes = Files.readAllBytes(segment);
        bytes[bytes.length - 1] ^= 1;
        Files.write(segment, bytes);

        assertThatThrownBy(() -> new ReplicaJournal(work, Encryption.NONE, "/", snapshots, memory, failure -> {}))
                .isInstanceOf(DamageException.class);
        assertThat(segment).hasBinaryContent(bytes);
    }
}
