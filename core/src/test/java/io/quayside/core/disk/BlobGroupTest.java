package io.quayside.core.disk;

import static io.quayside.core.testing.TestKeys.FIRST;
import static io.quayside.core.testing.TestKeys.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An encrypted log whose batches are large enough for their blobs to share records. */
class BlobGroupTest {
    private static final Encryption ENCRYPTION = Encryption.of(FIRST, null);
    private static final List<Long> ALL = LongStream.rangeClosed(1, 200).boxed().toList();

    @TempDir
    Path directory;

    /** Mostly about a kilobyte, with some blobs that are empty and some that are too large for a group. */
    private static byte[] content(long id) {
        byte[] content = new byte[id % 70 == 0 ? BlobGroup.MAX_BYTES + 1 : id % 33 == 0 ? 0 : 1000 + (int) id];
        Arrays.fill(content, (byte) id);
        return content;
    }

    private SegmentLog open(Encryption encryption, long firstReplayed) throws IOException {
        return SegmentLog.openAndReplay(
                directory, encryption, 1 << 20, WriteRetrier.NO_RETRY, firstReplayed, batch -> {});
    }

    private static void append(SegmentLog log, List<Long> ids) throws IOException {
        for (long id : ids) {
            byte[] content = content(id);
            int half = content.length / 2;
            log.append(id, Arrays.copyOf(content, half), Arrays.copyOfRange(content, half, content.length));
        }
    }

    /** Writes two batches of 100 blobs, and leaves the segment without a seal. */
    private Path writeAll() throws IOException {
        try (SegmentLog log = open(ENCRYPTION, 1)) {
            for (List<Long> batch : List.of(ALL.subList(0, 100), ALL.subList(100, 200))) {
                append(log, batch);
                log.commit(LogRecord.NOTHING);
                log.sync();
            }
            assertThat(read(log, ALL)).isEqualTo(ALL);
            return log.file(1);
        }
    }

    private static List<Long> read(SegmentLog log, Collection<Long> ids) throws IOException {
        List<Long> found = new ArrayList<>();
        log.read(new TreeSet<>(ids), (id, blob) -> {
            assertThat(blob).isEqualTo(content(id));
            found.add(id);
        });
        return found;
    }

    @Test
    void eachBlobIsFoundAloneAfterAReplay() throws IOException {
        writeAll();

        try (SegmentLog log = open(ENCRYPTION, 1)) {
            for (long id : ALL) {
                assertThat(read(log, Set.of(id))).containsExactly(id);
            }
        }
    }

    @Test
    void aTornBatchIsCutWithAllItsGroups() throws IOException {
        Path file = writeAll();
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 20_000));

        try (SegmentLog log = open(ENCRYPTION, 1)) {
            assertThat(read(log, ALL)).isEqualTo(ALL.subList(0, 100));
        }
    }

    @Test
    void damageLosesOneGroupToAReadAndToASalvage() throws IOException {
        Path file = writeAll();
        open(ENCRYPTION, 1).close();
        byte[] bytes = Files.readAllBytes(file);
        bytes[FileHeader.ENCRYPTED_BYTES + BlobGroup.MAX_BYTES + 5000] ^= 1;
        Files.write(file, bytes);
        List<Long> salvaged = new ArrayList<>();
        List<Long> damagedBytes = new ArrayList<>();

        SegmentScanner.run(file, ENCRYPTION, false, new SegmentScanner.Visitor() {
            @Override
            public void blob(long id, byte[] content) {
                salvaged.add(id);
            }

            @Override
            public void commit(byte[] content) {}

            @Override
            public void damage(long from, long to) {
                damagedBytes.add(to - from);
            }
        });

        assertThat(damagedBytes).singleElement().matches(length -> length < BlobGroup.MAX_BYTES + 100);
        assertThat(salvaged)
                .isEqualTo(ALL.stream().filter(id -> id < 17 || id > 31).toList());
        try (SegmentLog log = open(ENCRYPTION, 2)) {
            assertThat(read(log, ALL)).isEqualTo(salvaged);
        }
    }

    @Test
    void aSweepKeepsTheLiveBlobsOfAGroup() throws IOException {
        List<Long> live = ALL.stream().filter(id -> id % 9 == 0).toList();
        try (SegmentLog log = open(ENCRYPTION, 1)) {
            append(log, ALL);
            new SegmentSweeper(log, WriteRetrier.NO_RETRY, () -> false).sweep(log.roll(), referencesTo(live), 0);

            assertThat(read(log, ALL)).isEqualTo(live);
        }
    }

    private static SegmentSweeper.References referencesTo(List<Long> ids) {
        return new SegmentSweeper.References() {
            @Override
            public long releasedBytes(IdRange range) {
                return 0;
            }

            @Override
            public LiveIds mark(IdRange range) {
                LiveIds live = new LiveIds();
                ids.forEach(id -> live.add(id, 1000));
                return live;
            }
        };
    }

    @Test
    void aBlobThatStillWaitsForItsGroupIsSealedWithItsSegment() throws IOException {
        try (SegmentLog log = open(ENCRYPTION, 1)) {
            append(log, List.of(1L));

            assertThat(log.roll()).isEqualTo(2);
            assertThat(read(log, ALL)).containsExactly(1L);
        }
    }

    @Test
    void groupsSurviveAChangeOfKeyAndTheEndOfEncryption() throws IOException {
        Path file = writeAll();

        for (Encryption next : List.of(Encryption.of(SECOND, FIRST), Encryption.of(null, SECOND))) {
            new FileConversion(file, next.reading(next.knownKeys()), true).run();
        }

        try (SegmentLog log = open(Encryption.NONE, 1)) {
            assertThat(read(log, ALL)).isEqualTo(ALL);
        }
    }
}
