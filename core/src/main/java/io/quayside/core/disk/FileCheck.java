package io.quayside.core.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks every record of a file that no crash can have torn. It changes nothing. */
public final class FileCheck {
    private FileCheck() {}

    /** @throws DamageException unless the file holds only sound records, with or without a seal at its end */
    public static void verify(Path file, Encryption encryption) throws IOException {
        long size = Files.size(file);
        try (RecordReader reader = new RecordReader(file, encryption)) {
            while (reader.offset() < size) {
                if (reader.next().kind() == LogRecord.SEAL) {
                    reader.seal();
                    return;
                }
            }
        }
    }
}
