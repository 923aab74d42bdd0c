package io.quayside.core;

import io.quayside.core.disk.Directories;
import io.quayside.core.disk.WholeFile;
import io.quayside.core.journal.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Small files that other modules keep in the data directory. Each is replaced whole, and is part of a backup. */
public final class Documents {
    static final String DIRECTORY = "documents";

    private final @Nullable Path directory;

    Documents(@Nullable Path dataDirectory) {
        this.directory = dataDirectory == null ? null : dataDirectory.resolve(DIRECTORY);
    }

    public synchronized Optional<byte[]> read(String name) throws IOException {
        return directory == null || Files.notExists(directory.resolve(name))
                ? Optional.empty()
                : Optional.of(WholeFile.read(directory.resolve(name)));
    }

    /** A server in memory keeps nothing. */
    public synchronized void write(String name, byte[] content) throws IOException {
        if (directory != null) {
            WholeFile.write(Directories.create(directory).resolve(name), content);
        }
    }

    synchronized void addTo(Backup backup) throws IOException {
        if (directory != null && Files.exists(directory)) {
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.toList()) {
                    backup.add(StoredFile.open(DIRECTORY + "/" + file.getFileName(), file));
                }
            }
        }
    }
}
