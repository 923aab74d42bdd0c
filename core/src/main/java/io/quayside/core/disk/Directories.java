package io.quayside.core.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Changes to directories that must outlive a power cut: a new name is lost until its directory is synced. */
public final class Directories {
    static final String UNFINISHED = ".tmp";

    private Directories() {}

    public static Path create(Path directory) throws IOException {
        Path absolute = directory.toAbsolutePath();
        Path parent = absolute.getParent();
        if (parent != null && !Files.isDirectory(absolute)) {
            create(parent);
            Files.createDirectory(absolute);
            sync(parent);
        }
        return directory;
    }

    /** Where {@code file} is written before {@link #publish} puts it in place. */
    static Path draftOf(Path file) {
        return file.resolveSibling(file.getFileName() + UNFINISHED);
    }

    static void publish(Path file) throws IOException {
        Files.move(draftOf(file), file, StandardCopyOption.ATOMIC_MOVE);
        sync(requireNonNull(file.toAbsolutePath().getParent()));
    }

    private static void sync(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }
}
