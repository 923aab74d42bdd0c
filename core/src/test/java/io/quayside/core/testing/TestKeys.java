package io.quayside.core.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quayside.core.disk.Directories;
import io.quayside.core.disk.EncryptionKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** Keys for tests of encryption, and a way to see what is on disk. */
public final class TestKeys {
    public static final EncryptionKey FIRST = EncryptionKey.parse("1a".repeat(32));
    public static final EncryptionKey SECOND = EncryptionKey.parse("2b".repeat(32));

    private TestKeys() {}

    /** The bytes of every file at any depth, as text that can be searched. */
    public static Map<String, String> contents(Path root) throws IOException {
        Map<String, String> contents = new TreeMap<>();
        for (Path file : Directories.filesUnder(root)) {
            contents.put(file.toString(), new String(Files.readAllBytes(file), ISO_8859_1));
        }
        return contents;
    }
}
