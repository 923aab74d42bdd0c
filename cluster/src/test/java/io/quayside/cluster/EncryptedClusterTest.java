package io.quayside.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quayside.core.Backup;
import io.quayside.core.DataDirectoryCheck;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.EncryptionKey;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Nodes that are given a key one at a time, while the others go on serving. */
@Execution(ExecutionMode.CONCURRENT)
class EncryptedClusterTest {
    private static final EncryptionKey OLD = EncryptionKey.parse("1a".repeat(32));
    private static final EncryptionKey NEW = EncryptionKey.parse("2b".repeat(32));
    private static final String VHOST = "confidential-vhost";

    @TempDir
    Path root;

    private final List<String> published = new ArrayList<>();

    @Test
    void encryptionIsTurnedOnOneNodeAtATime() throws Exception {
        try (ThreeNodes nodes = new ThreeNodes(root, Encryption.of(null, NEW), VHOST)) {
            publish(nodes);
            nodes.stop("b");
            assertThat(filesWithPlaintext(root.resolve("b"))).isNotEmpty();
            nodes.start("b", Encryption.of(NEW, null));
            publish(nodes);
            assertThatThrownBy(() -> nodes.broker("b").backup()).hasMessageContaining("stores it with no key");

            // The wiped node is sent unencrypted snapshots.
            nodes.stop("c");
            Directories.deleteTree(root.resolve("c"));
            nodes.start("c", Encryption.of(NEW, null));
            nodes.awaitSettled();

            nodes.stop("a");
            assertThat(nodes.read("c", VHOST, published.size())).isEqualTo(published);
            nodes.start("a", Encryption.of(NEW, null));
            assertBackupIsEncrypted(nodes);
        }
        assertThat(filesWithPlaintext(root)).isEmpty();
    }

    @Test
    void theKeyIsChangedOneNodeAtATimeOnceEveryNodeCanReadIt() throws Exception {
        try (ThreeNodes nodes = new ThreeNodes(root, Encryption.of(OLD, NEW), VHOST)) {
            publish(nodes);
            nodes.stop("b");
            EncryptionKey unknown = EncryptionKey.parse("3c".repeat(32));
            assertThatThrownBy(() -> nodes.start("b", Encryption.of(unknown, OLD)))
                    .hasMessageContaining("holds " + unknown.id() + ", which node a lacks");
            assertThatThrownBy(() -> nodes.start("b", Encryption.NONE))
                    .hasMessageContaining("is encrypted with " + OLD.id());

            nodes.start("b", Encryption.of(NEW, OLD));
            publish(nodes);
            nodes.stop("c");
            Directories.deleteTree(root.resolve("c"));
            assertThatThrownBy(() -> nodes.start("c", Encryption.NONE)).hasMessageContaining("which this node needs");
            nodes.start("c", Encryption.of(NEW, OLD));
            nodes.awaitSettled();

            nodes.stop("a");
            assertThat(nodes.read("b", VHOST, published.size())).isEqualTo(published);
        }
        assertThat(filesWithPlaintext(root)).isEmpty();
        for (String node : List.of("b", "c")) {
            assertThat(filesWith(root.resolve(node), bytesOf(OLD))).isEmpty();
            assertThat(filesWith(root.resolve(node), bytesOf(NEW))).isNotEmpty();
        }
    }

    private void publish(ThreeNodes nodes) throws IOException {
        List<String> bodies = IntStream.range(published.size(), published.size() + 20)
                .mapToObj(number -> "confidential " + number)
                .toList();
        nodes.publish("a", VHOST, bodies);
        published.addAll(bodies);
    }

    private void assertBackupIsEncrypted(ThreeNodes nodes) throws IOException {
        Path copy = root.resolve("backup");
        try (Backup backup = ThreeNodes.await().ignoreExceptions().until(nodes.broker("a")::backup, any -> true)) {
            for (String name : backup.names()) {
                Files.createDirectories(copy.resolve(name).getParent());
                try (OutputStream out = Files.newOutputStream(copy.resolve(name))) {
                    backup.copy(name, out);
                }
            }
        }
        List<String> findings = new ArrayList<>();
        new DataDirectoryCheck(copy, Encryption.of(NEW, null), null, findings::add, findings::add).run(null);
        assertThat(findings).isEmpty();
    }

    private static String bytesOf(EncryptionKey key) {
        return new String(
                ByteBuffer.allocate(Long.BYTES).putLong(key.id().value()).array(), ISO_8859_1);
    }

    private static List<Path> filesWithPlaintext(Path directory) throws IOException {
        return filesWith(directory, "confidential");
    }

    private static List<Path> filesWith(Path directory, String text) throws IOException {
        List<Path> found = new ArrayList<>();
        for (Path file : Directories.filesUnder(directory)) {
            if (!file.endsWith("reserve") && new String(Files.readAllBytes(file), ISO_8859_1).contains(text)) {
                found.add(file);
            }
        }
        return found;
    }
}
