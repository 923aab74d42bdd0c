package io.quayside.cluster.raft;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.disk.ConversionStep;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.EncryptionKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class GroupConversionTest {
    private static final Encryption ENCRYPTED = Encryption.of(EncryptionKey.parse("1a".repeat(32)), null);

    @TempDir
    Path scratch;

    @Test
    void aLogIsWholeAfterConversionsThatStoppedAtEachStep() throws Exception {
        Path root = scratch.resolve("groups");
        // So long that the log has a closed segment, and payloads of several chunks.
        String[] words = {"confidential", "confidential".repeat(400_000), "confidential too"};
        try (OneNode node = new OneNode(root)) {
            node.raft.bootstrap(OneNode.groupIn(root), Optional.empty());
            node.awaitLeadership().commit(words);
        }

        Encryption mixed = ENCRYPTED.reading(ENCRYPTED.knownKeys());
        boolean isFinished = false;
        for (int count = 1; !isFinished; count++) {
            List<ConversionStep> steps = GroupConversion.steps(root, group -> mixed);
            for (ConversionStep step : steps.subList(0, count)) {
                step.run();
            }
            isFinished = count == steps.size();
        }

        for (Path file : Directories.filesUnder(root)) {
            assertThat(Files.readString(file, ISO_8859_1).contains("confidential"))
                    .as("%s has plaintext", file)
                    .isFalse();
        }
        try (OneNode node = new OneNode(root, ENCRYPTED).awaitLeadership()) {
            assertThat(node.words).containsExactly(words);
        }
    }

    @Test
    void aDamagedCopyIsNeitherConvertedNorDeleted() throws Exception {
        Path copy = Files.createDirectories(scratch.resolve("set-aside").resolve(UUID.randomUUID() + "-1"));

        assertThatThrownBy(() -> GroupConversion.steps(scratch.resolve("groups"), group -> ENCRYPTED))
                .hasMessageStartingWith(copy + " is a damaged copy");
    }

    @Test
    void aChunkIsReadOnlyInItsOwnGroupTermAndPlace() throws Exception {
        EntryEncryption entries = new EntryEncryption(UUID.randomUUID(), ENCRYPTED);
        LogChunk plain = new LogChunk(3, 5, true, false, ByteString.copyFromUtf8("payload"));
        LogChunk stored = LogChunk.parse(entries.encrypt(plain.toEntry()));

        assertThat(entries.decrypt(stored).toStringUtf8()).isEqualTo("payload");
        for (LogChunk moved : List.of(
                new LogChunk(4, 5, true, true, stored.bytes()),
                new LogChunk(3, 6, true, true, stored.bytes()),
                new LogChunk(3, 5, false, true, stored.bytes()))) {
            assertThatThrownBy(() -> entries.decrypt(moved)).hasMessageEndingWith("fails authentication");
        }
        assertThatThrownBy(() -> new EntryEncryption(UUID.randomUUID(), ENCRYPTED).decrypt(stored))
                .hasMessageEndingWith("fails authentication");
        assertThatThrownBy(() -> entries.decrypt(plain)).hasMessageContaining("is not encrypted");
    }
}
