package io.quayside.core.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentLogTest {
    @TempDir
    Path directory;

    private Path file;

    /** Where each of three synced batches ends. */
    private final List<Long> ends = new ArrayList<>();

    @BeforeEach
    void writeThreeBatches() throws IOException {
        file = Segment.file(directory, 1);
        try (SegmentLog log = open(new ArrayList<>())) {
            for (int id = 1; id <= 3; id++) {
                log.append(id, bytes("blob "), bytes("" + id));
                log.commit(bytes("batch " + id));
                log.sync();
                ends.add(Files.size(file));
            }
        }
    }

    private SegmentLog open(List<String> batches) throws IOException {
        return SegmentLog.openAndReplay(
                directory,
                Encryption.NONE,
                1 << 20,
                WriteRetrier.NO_RETRY,
                1,
                batch -> batches.add(new String(batch, UTF_8)));
    }

    private List<String> replay(byte[] content) throws IOException {
        Files.deleteIfExists(Segment.file(directory, 2));
        Files.write(file, content);
        List<String> batches = new ArrayList<>();
        try (SegmentLog log = open(batches)) {
            List<Long> blobs = new ArrayList<>();
            log.read(new TreeSet<>(Set.of(1L, 2L, 3L)), (id, blob) -> blobs.add(id));
            assertThat(blobs).hasSameSizeAs(batches);
        }
        return batches;
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static byte[] flipped(byte[] content, long offset) {
        byte[] damaged = content.clone();
        damaged[(int) offset] ^= 0x40;
        return damaged;
    }

    @Test
    void aFileCutAnywhereReplaysExactlyItsWholeBatches() throws IOException {
        byte[] whole = Files.readAllBytes(file);
        for (int length = FileHeader.PLAIN_BYTES; length <= whole.length; length++) {
            int cut = length;
            assertThat(replay(Arrays.copyOf(whole, cut)))
                    .hasSize((int) ends.stream().filter(end -> end <= cut).count());
        }
    }

    @Test
    void damageInTheLastBatchIsATornWrite() throws IOException {
        byte[] whole = Files.readAllBytes(file);
        for (long offset = ends.get(1); offset < whole.length; offset++) {
            assertThat(replay(flipped(whole, offset))).containsExactly("batch 1", "batch 2");
        }
    }

    @Test
    void damageBelowASyncedOffsetStopsTheStartAndChangesNothing() throws IOException {
        byte[] whole = Files.readAllBytes(file);
        for (long offset = 0; offset < ends.get(1); offset++) {
            byte[] damaged = flipped(whole, offset);
            assertThatThrownBy(() -> replay(damaged))
                    .isInstanceOf(DamageException.class)
                    .hasMessageContaining(file + " is damaged at offset");
            assertThat(file).hasBinaryContent(damaged);
        }
    }

    @Test
    void unsyncedBatchesThatReachedTheDiskOutOfOrderAreCut() throws IOException {
        try (SegmentLog log = open(new ArrayList<>())) {
            log.commit(bytes("lost"));
            log.commit(bytes("written"));
            log.flush();
        }
        Path second = Segment.file(directory, 2);
        Files.write(second, flipped(Files.readAllBytes(second), FileHeader.PLAIN_BYTES + 5));

        List<String> batches = new ArrayList<>();
        open(batches).close();

        assertThat(batches).containsExactly("batch 1", "batch 2", "batch 3");
    }

    @Test
    void aFileOfALaterFormatIsRefusedByItsVersion() throws IOException {
        ByteBuffer content = ByteBuffer.wrap(Files.readAllBytes(file)).putInt(8, 5);
        CRC32C crc = new CRC32C();
        crc.update(content.array(), 0, 16);

        assertThatThrownBy(() -> replay(content.putInt(16, (int) crc.getValue()).array()))
                .hasMessageContaining("has format version 5, and this release reads versions 3 to 4");
    }

    @Test
    void aCrashInTheMiddleOfAMergeLeavesEachBlobOnce() throws IOException {
        Path second = Segment.file(directory, 2);
        byte[] mergedAway;
        try (SegmentLog log = open(new ArrayList<>())) {
            log.append(4, bytes("blob "), bytes("4"));
            long next = log.roll();
            mergedAway = Files.readAllBytes(second);
            new SegmentSweeper(log, WriteRetrier.NO_RETRY, () -> false).sweep(next, everythingIsLive(), 0);
        }
        assertThat(second).doesNotExist();
        Files.write(second, mergedAway);

        List<String> blobs = new ArrayList<>();
        try (SegmentLog log = SegmentLog.openTruncated(
                directory, Encryption.NONE, 1 << 20, SegmentLog.Durability.WHEN_SEALED, WriteRetrier.NO_RETRY, 3)) {
            log.read(new TreeSet<>(Set.of(3L, 4L)), (id, blob) -> blobs.add(new String(blob, UTF_8)));
        }
        assertThat(blobs).containsExactly("blob 3", "blob 4");
    }

    private static SegmentSweeper.References everythingIsLive() {
        return new SegmentSweeper.References() {
            @Override
            public long releasedBytes(IdRange ids) {
                return 0;
            }

            @Override
            public LiveIds mark(IdRange ids) {
                LiveIds live = new LiveIds();
                LongStream.rangeClosed(ids.first(), ids.last()).forEach(id -> live.add(id, 100));
                return live;
            }
        };
    }

    /** Segment 2 dies, and segment 4 begins. */
    private SegmentLog withADeadSegment(boolean lent) throws IOException {
        SegmentLog log = open(new ArrayList<>());
        log.reuseFiles();
        for (int id = 4; id < 100; id++) {
            log.append(id, new byte[1024], LogRecord.NOTHING);
            log.commit(bytes("old"));
            log.sync();
        }
        long next = log.roll();
        if (lent) {
            log.shareFilesBefore(next);
        }
        log.delete(log.sealedBefore(next).get(1));
        log.commit(bytes("between"));
        log.roll();
        return log;
    }

    @Test
    void whatAReusedFileHeldIsNeitherReplayedNorTakenForDamage() throws IOException {
        Path reused = Segment.file(directory, 4);
        byte[] atTheCrash;
        try (SegmentLog log = withADeadSegment(false)) {
            log.append(100, new byte[1024], LogRecord.NOTHING);
            log.commit(bytes("new"));
            log.sync();
            atTheCrash = Files.readAllBytes(reused);
        }
        assertThat(atTheCrash.length).isGreaterThan(90_000);
        assertThat(Files.size(reused)).isLessThan(2000);
        Files.write(reused, atTheCrash);

        List<String> batches = new ArrayList<>();
        SegmentLog.openAndReplay(
                        directory,
                        Encryption.NONE,
                        1 << 20,
                        WriteRetrier.NO_RETRY,
                        3,
                        batch -> batches.add(new String(batch, UTF_8)))
                .close();
        assertThat(batches).containsExactly("between", "new");
    }

    @Test
    void aFileThatACopyMayBeReadingIsNotReused() throws IOException {
        try (SegmentLog log = withADeadSegment(true)) {
            assertThat(log.file(4)).hasSize(FileHeader.PLAIN_BYTES);
        }
    }
}
