package io.quayside.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.disk.WriteRetrier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** The input says how to spoil a sound journal. Its checksums must keep whatever is spoilt from ever being decoded. */
class JournalTest {
    private static final List<String> BATCHES = List.of("first", "second", "third", "fourth");

    @TempDir
    static Path scratch;

    static Stream<byte[]> changes() {
        return Stream.of(new byte[] {0, 30, 1}, new byte[] {1, 90, 0, 2, 100, 40});
    }

    @MethodSource("changes")
    @FuzzTest(maxDuration = "1m")
    void journal(byte[] input) throws IOException {
        Path directory = scratch.resolve("journal");
        Directories.deleteTree(directory);
        Path file = write(Files.createDirectory(directory));
        byte[] content = Files.readAllBytes(file);
        for (int i = 0; i + 2 < input.length && content.length > 0; i += 3) {
            content = change(content, input[i] & 3, (input[i + 1] & 0xFF) % content.length, input[i + 2] & 0xFF);
        }
        Files.write(file, content);

        List<String> replayed = new ArrayList<>();
        try {
            SegmentLog.openAndReplay(
                            directory,
                            Encryption.NONE,
                            1 << 20,
                            WriteRetrier.NO_RETRY,
                            1,
                            batch -> replayed.add(new String(batch, UTF_8)))
                    .close();
        } catch (DamageException found) {
            assertThat(file).hasBinaryContent(content);
        }
        assertThat(replayed).isEqualTo(BATCHES.subList(0, Math.min(BATCHES.size(), replayed.size())));
    }

    private static Path write(Path directory) throws IOException {
        try (SegmentLog log =
                SegmentLog.openAndReplay(directory, Encryption.NONE, 1 << 20, WriteRetrier.NO_RETRY, 1, batch -> {})) {
            for (String batch : BATCHES) {
                log.append(BATCHES.indexOf(batch) + 1, batch.getBytes(UTF_8), new byte[0]);
                log.commit(batch.getBytes(UTF_8));
                log.sync();
            }
            return log.file(1);
        }
    }

    private static byte[] change(byte[] content, int how, int at, int by) {
        int end = Math.min(content.length, at + by);
        switch (how) {
            case 0 -> content[at] ^= (byte) by;
            case 1 -> {
                return Arrays.copyOf(content, at + by);
            }
            case 2 -> Arrays.fill(content, at, end, (byte) 0);
            default -> Arrays.fill(content, at, end, (byte) 0xFF);
        }
        return content;
    }
}
