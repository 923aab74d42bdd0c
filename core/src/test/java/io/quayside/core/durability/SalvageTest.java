package io.quayside.core.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.engine.VhostSalvage;
import io.quayside.core.testing.PlainHeaders;
import io.quayside.core.testing.TestVhost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One byte at a time is damaged, all over a vhost with pages, a checkpoint and a tail. */
class SalvageTest {
    private static final int MESSAGES = 90;

    @TempDir
    Path scratch;

    private final List<String> damage = new ArrayList<>();
    private final List<String> losses = new ArrayList<>();

    private Path sound;

    @BeforeEach
    void fill() throws Exception {
        sound = Files.createDirectory(scratch.resolve("sound"));
        try (TestVhost vhost = new TestVhost(sound, TestVhost.ROOMY)) {
            vhost.declare("q");
            vhost.publish("q", "consumed");
            vhost.drain("q");
            for (int number = 0; number < MESSAGES; number++) {
                vhost.publish("q", "message " + number);
                if (number == 2 * MESSAGES / 3) {
                    vhost.restart();
                }
            }
            // Now a later batch vouches for the last.
            vhost.pass(2000);
        }
    }

    /** What the queue holds afterwards, and then what has lost its queue. */
    private List<String> salvage(Path directory) throws IOException {
        damage.clear();
        losses.clear();
        Path fresh = scratch.resolve("fresh");
        Directories.deleteTree(fresh);
        new VhostSalvage(directory, Encryption.NONE, new PlainHeaders(), damage::add, losses::add).writeTo(fresh);
        try (TestVhost vhost = new TestVhost(fresh, TestVhost.ROOMY)) {
            return Stream.of("q", VhostSalvage.QUEUE)
                    .filter(queue -> vhost.runtime.queues().findByOwnName(queue).isPresent())
                    .flatMap(queue -> TestVhost.bodies(vhost.drain(queue)).stream())
                    .toList();
        }
    }

    private static List<String> all() {
        return IntStream.range(0, MESSAGES)
                .mapToObj(number -> "message " + number)
                .toList();
    }

    @Test
    void aSoundVhostIsCopiedWholeWithNothingToReport() throws IOException {
        assertThat(salvage(sound)).isEqualTo(all());
        assertThat(damage).isEmpty();
        assertThat(losses).isEmpty();
    }

    @Test
    void aDamagedByteIsFoundAndCostsAtMostOneMessageWhichIsNamed() throws IOException {
        Random random = new Random(1);
        for (Path file : Directories.filesUnder(sound)) {
            byte[] whole = Files.readAllBytes(file);
            // The end of the journal could be a torn write, and the open segments of the other logs are thrown away.
            int vouchedFor = whole.length - (file.toString().contains("journal") ? 40 : 0);
            for (int offset = 0;
                    offset < vouchedFor && whole.length > SegmentLog.MAX_EMPTY_BYTES;
                    offset += 1 + random.nextInt(offset < 30 ? 8 : whole.length / 12)) {
                byte[] damaged = whole.clone();
                damaged[offset] ^= 0x10;
                Files.write(file, damaged);

                List<String> missing = new ArrayList<>(all());
                missing.removeAll(salvage(sound));

                assertThat(damage).as("%s at %d", file, offset).isNotEmpty();
                assertThat(missing)
                        .as("%s at %d", file, offset)
                        .hasSizeLessThanOrEqualTo(1)
                        .hasSameSizeAs(losses.stream()
                                .filter(loss -> loss.endsWith("of queue 'q' is lost"))
                                .toList());
            }
            Files.write(file, whole);
        }
    }
}
