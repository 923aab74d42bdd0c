package io.quayside.core.disk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A small file that is replaced in one step: after a crash it holds either the old content or the new. */
public final class AtomicFile {
    private AtomicFile() {}

    public static void write(Path file, Encryption encryption, byte[] content) throws IOException {
        write(file, encryption, content, WriteRetrier.NO_RETRY);
    }

    public static void write(Path file, Encryption encryption, byte[] content, WriteRetrier retrier)
            throws IOException {
        try (RecordWriter writer =
                RecordWriter.create(Directories.draftOf(file), encryption, WriteBuffer.forOneFile(retrier))) {
            writer.seal(content);
            writer.sync();
        }
        Directories.publish(file, retrier);
    }

    /** The steps that leave neither the file, if it exists, nor a draft of it under another key. */
    public static List<ConversionStep> conversionSteps(Path file, Encryption encryption) {
        ConversionStep draft = ConversionStep.deleting(Directories.draftOf(file));
        return Files.exists(file) ? List.of(draft, new FileConversion(file, encryption, false)) : List.of(draft);
    }

    public static byte[] read(Path file, Encryption encryption) throws IOException {
        try (RecordReader reader = new RecordReader(file, encryption)) {
            return reader.seal();
        }
    }
}
