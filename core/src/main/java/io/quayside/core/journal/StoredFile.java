package io.quayside.core.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * The first bytes of a file, held open so that they outlast its being replaced or deleted.
 *
 * @param name relative to the data directory, with slashes
 */
public record StoredFile(String name, FileChannel content, long bytes) implements Closeable {
    public static StoredFile open(String name, Path file) throws IOException {
        FileChannel content = FileChannel.open(file);
        return new StoredFile(name, content, content.size());
    }

    public StoredFile under(String directory) {
        return new StoredFile(directory + "/" + name, content, bytes);
    }

    @Override
    public void close() throws IOException {
        content.close();
    }
}
