package io.quayside.core.durability;

import static io.quayside.core.testing.TestKeys.FIRST;
import static io.quayside.core.testing.TestKeys.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.DataDirectory;
import io.quayside.core.DataDirectoryCheck;
import io.quayside.core.access.Catalog;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.testing.PlainHeaders;
import io.quayside.core.testing.TestKeys;
import io.quayside.core.testing.TestVhost;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server's whole directory on real files, written without encryption and then given a key. */
class EncryptedDirectoryTest {
    private static final Encryption ENCRYPTED = Encryption.of(FIRST, null);
    private static final Catalog.Account ACCOUNT = Catalog.initial().accounts().get(Catalog.DEFAULT_VHOST);
    private static final String QUEUE = "confidential queue";
    private static final List<String> BODIES = List.of("confidential 1", "confidential 2", "confidential 3");

    @TempDir
    Path scratch;

    private final List<String> findings = new ArrayList<>();
    private Path root;
    private Path firstSegment;

    @BeforeEach
    void fillAndEncrypt() throws Exception {
        root = scratch.resolve("data");
        try (DataDirectory directory = DataDirectory.lock(root, Encryption.NONE)) {
            directory.store(
                    directory.serverData(Catalog.initial()).withDocument("bridges", "confidential".getBytes(UTF_8)));
            try (TestVhost vhost = new TestVhost(Directories.create(directory.vhost(ACCOUNT)), TestVhost.ROOMY)) {
                vhost.declare(QUEUE);
                // The first is a record of its own, and the others share one.
                vhost.publish(QUEUE, BODIES.get(0));
                vhost.publish(QUEUE, BODIES.get(1), BODIES.get(2));
                vhost.restart();
            }
        }
        Files.writeString(root.resolve("catalog.tmp"), "guest");
        assertThat(TestKeys.contents(root).values()).anyMatch(content -> content.contains(BODIES.get(0)));
        convert(ENCRYPTED);
        firstSegment = Directories.filesUnder(root).stream()
                .filter(file -> file.getParent().endsWith("journal"))
                .filter(file -> file.toFile().length() > SegmentLog.MAX_EMPTY_BYTES + 200)
                .findFirst()
                .orElseThrow();
    }

    private void convert(Encryption encryption) throws IOException {
        try (DataDirectory directory = DataDirectory.lock(root, encryption)) {
            directory.convert(List::of);
        }
    }

    private static List<String> drain(Path root, Encryption encryption) throws IOException {
        try (DataDirectory directory = DataDirectory.lock(root, encryption);
                TestVhost vhost =
                        new TestVhost(directory.vhost(ACCOUNT), directory.encryptionOf(ACCOUNT), TestVhost.ROOMY)) {
            assertThat(directory.needsConversion()).isFalse();
            assertThat(directory.serverData(Catalog.EMPTY).document("bridges"))
                    .contains("confidential".getBytes(UTF_8));
            return TestVhost.bodies(vhost.drain(QUEUE));
        }
    }

    private void check(Encryption encryption, Path salvage) throws IOException {
        new DataDirectoryCheck(root, encryption, new PlainHeaders(), findings::add, findings::add).run(salvage);
    }

    private static void assertNoPlaintext(Path root) throws IOException {
        assertThat(TestKeys.contents(root).values())
                .noneMatch(content -> content.contains("confidential") || content.contains("guest"));
    }

    /** A record is its payload's length, a checksum, its kind, a key and the payload. A blob's kind is 1. */
    private static int offsetOfFirstBlob(Path segment) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(segment));
        int offset = SegmentLog.MAX_EMPTY_BYTES;
        while (bytes.get(offset + 8) != 1) {
            offset += 17 + bytes.getInt(offset);
        }
        return offset;
    }

    private static void flip(Path file, int offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[offset] ^= 1;
        Files.write(file, bytes);
    }

    @Test
    void noPlaintextRemainsAndNothingIsLost() throws IOException {
        assertNoPlaintext(root);
        check(ENCRYPTED, null);

        assertThat(findings).isEmpty();
        assertThat(drain(root, ENCRYPTED)).isEqualTo(BODIES);
    }

    @Test
    void afterAChangeOnlyTheNewKeyOpensIt() throws IOException {
        convert(Encryption.of(SECOND, FIRST));

        assertThatThrownBy(() -> convert(ENCRYPTED)).hasMessageContaining("is encrypted with " + SECOND.id());
        assertThat(drain(root, Encryption.of(SECOND, null))).isEqualTo(BODIES);
    }

    @Test
    void aWrongOrMissingKeyIsNamedAndChangesNothing() throws IOException {
        Files.delete(root.resolve("lock"));
        Map<String, String> before = TestKeys.contents(root);

        for (Encryption wrong : List.of(Encryption.NONE, Encryption.of(SECOND, null))) {
            assertThatThrownBy(() -> convert(wrong))
                    .hasMessageContainingAll("is encrypted with " + FIRST.id(), "--encryption-key-file");
            assertThatThrownBy(() -> check(wrong, null)).hasMessageContaining("is encrypted with " + FIRST.id());
        }

        assertThat(TestKeys.contents(root)).isEqualTo(before);
    }

    @Test
    void unencryptedFilesThatAreSlippedInAreNotConverted() throws IOException {
        for (String name : List.of("catalog", "secret")) {
            AtomicFile.write(root.resolve(name), Encryption.NONE, AtomicFile.read(root.resolve(name), ENCRYPTED));
        }

        assertThatThrownBy(() -> convert(ENCRYPTED)).hasMessageContaining("unlike the rest");
    }

    @Test
    void damageStopsAConversionBeforeItChangesAnythingAndCanBeSalvaged() throws IOException {
        flip(firstSegment, offsetOfFirstBlob(firstSegment) + 40);
        Map<String, String> before = TestKeys.contents(root);
        Encryption next = Encryption.of(SECOND, FIRST);
        Path salvage = scratch.resolve("salvage");

        assertThatThrownBy(() -> convert(next)).hasMessageContaining(firstSegment + " is damaged");
        check(next, salvage);

        assertThat(TestKeys.contents(root)).isEqualTo(before);
        assertThat(findings).anyMatch(finding -> finding.endsWith("of queue '" + QUEUE + "' is lost"));
        assertNoPlaintext(salvage);
        assertThat(drain(salvage, Encryption.of(SECOND, null))).isEqualTo(BODIES.subList(1, 3));
    }

    @Test
    void aSegmentWithADamagedHeaderIsSalvagedWhole() throws IOException {
        flip(firstSegment, 13);
        Path salvage = scratch.resolve("salvage");

        check(ENCRYPTED, salvage);

        assertThat(findings).singleElement().asString().contains("is damaged from offset 0");
        assertThat(drain(salvage, ENCRYPTED)).isEqualTo(BODIES);
    }
}
