package io.quayside.core.simulation;

import static io.quayside.core.testing.TestKeys.FIRST;
import static io.quayside.core.testing.TestKeys.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.FileConversion;
import io.quayside.core.testing.TestKeys;
import io.quayside.core.testing.TestVhost;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Stops a conversion at each of its writes, renames and syncs in turn, with and without a power cut. */
class ConversionCrashTest {
    private static final List<String> BODIES =
            IntStream.range(0, 30).mapToObj(number -> "confidential " + number).toList();

    static Stream<Arguments> conversions() {
        return Stream.of(
                Arguments.argumentSet("turning on", Encryption.NONE, Encryption.of(FIRST, null)),
                Arguments.argumentSet("changing the key", Encryption.of(FIRST, null), Encryption.of(SECOND, FIRST)),
                Arguments.argumentSet("turning off", Encryption.of(FIRST, null), Encryption.of(null, FIRST)));
    }

    @ParameterizedTest
    @MethodSource("conversions")
    void theNextStartFinishesItAndLosesNothing(Encryption before, Encryption after) throws Exception {
        Map<String, String> files = killedVhost(before);
        int changes = 0;
        for (boolean isFinished = false; !isFinished; changes++) {
            for (boolean losesPower : List.of(false, true)) {
                SimulatedDisk disk = diskWith(files, new Random(changes));
                disk.stopAfter(changes);
                isFinished = tryToConvert(disk, after);
                if (losesPower) {
                    disk.losePower();
                }
                disk.resume();
                requireBothKeysWhileUnfinished(disk);

                Encryption encryption = SimulatedServer.convert(disk, after);
                disk.losePower();

                assertConverted(disk, encryption);
            }
        }
        assertThat(changes)
                .isGreaterThan(5
                        * Directories.filesUnder(diskWith(files, new Random()).root)
                                .size()
                        / 2);
    }

    /** Has sealed segments, pages before and after its checkpoint, a draft, and a torn write. */
    private static Map<String, String> killedVhost(Encryption encryption) throws Exception {
        SimulatedDisk disk = new SimulatedDisk(new Random(1));
        Path directory = Directories.create(disk.root.resolve("vhost"));
        try (TestVhost vhost = new TestVhost(directory, encryption, TestVhost.ROOMY)) {
            vhost.declare("confidential");
            for (String body : BODIES) {
                vhost.publish("confidential", body);
                if (body.endsWith("15")) {
                    vhost.restart();
                }
            }
        }
        Map<String, String> files = TestKeys.contents(disk.root);
        String last = files.keySet().stream()
                .filter(name -> name.contains("journal"))
                .reduce((earlier, later) -> later)
                .orElseThrow();
        files.merge(last, "a torn and confidential write", String::concat);
        files.put(directory.resolve("checkpoint.tmp").toString(), "a confidential draft");
        return files;
    }

    private static SimulatedDisk diskWith(Map<String, String> files, Random random) throws IOException {
        SimulatedDisk disk = new SimulatedDisk(random);
        for (Map.Entry<String, String> file : files.entrySet()) {
            Path path = disk.root.resolve(file.getKey());
            Directories.create(path.getParent());
            try (FileChannel channel = Directories.createFile(path)) {
                channel.write(ByteBuffer.wrap(file.getValue().getBytes(StandardCharsets.ISO_8859_1)));
            }
        }
        Directories.syncTree(disk.root);
        return disk;
    }

    private static boolean tryToConvert(SimulatedDisk disk, Encryption wanted) {
        try {
            SimulatedServer.convert(disk, wanted);
            return true;
        } catch (IOException e) {
            assertThat(e).hasMessageContaining("the process is dead");
            return false;
        }
    }

    private static void requireBothKeysWhileUnfinished(SimulatedDisk disk) {
        if (Files.exists(disk.root.resolve("conversion"))) {
            assertThatThrownBy(() -> SimulatedServer.convert(disk, Encryption.of(SECOND, null)))
                    .hasMessageContaining("is unfinished, and needs " + FIRST.id());
        }
    }

    private static void assertConverted(SimulatedDisk disk, Encryption encryption) throws IOException {
        for (Path file : Directories.filesUnder(disk.root)) {
            assertThat(FileConversion.keyOf(file)).as("the key of %s", file).contains(encryption.keyId());
        }
        if (encryption.isOn()) {
            assertThat(TestKeys.contents(disk.root).values()).noneMatch(content -> content.contains("confidential"));
        }
        try (TestVhost vhost = new TestVhost(disk.root.resolve("vhost"), encryption, TestVhost.ROOMY)) {
            assertThat(TestVhost.bodies(vhost.drain("confidential"))).isEqualTo(BODIES);
        }
    }
}
