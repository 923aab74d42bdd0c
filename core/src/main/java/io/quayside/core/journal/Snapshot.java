package io.quayside.core.journal;

import static java.util.Objects.requireNonNull;

import io.quayside.core.disk.Directories;
import io.quayside.core.disk.SegmentLog;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Open files that together are a vhost's directory as it was at one moment. */
public record Snapshot(List<StoredFile> files) implements Closeable {
    /** No checkpoint may be written, and no log swept, during this call. */
    static Snapshot of(Path directory, JournalLogs logs, JournalLogs.Boundary boundary) throws IOException {
        Snapshot snapshot = new Snapshot(new ArrayList<>());
        try {
            for (Path file : sealedFiles(directory, logs, boundary)) {
                snapshot.files.add(open(directory, file));
            }
            snapshot.files.add(tail(directory, logs, boundary));
            return snapshot;
        } catch (IOException e) {
            snapshot.close();
            throw e;
        }
    }

    /** Like {@link #of}, but creates a directory of hard links, which take no space. */
    static void link(Path directory, JournalLogs logs, JournalLogs.Boundary boundary, Path copy) throws IOException {
        for (Path file : sealedFiles(directory, logs, boundary)) {
            Files.createLink(createParentsOf(copy, directory.relativize(file).toString()), file);
        }
        try (StoredFile tail = tail(directory, logs, boundary);
                OutputStream out =
                        Channels.newOutputStream(Directories.createFile(createParentsOf(copy, tail.name())))) {
            tail.copyTo(out);
        }
    }

    /**
     * Makes a working directory for a journal from a directory that must stay unchanged. The open segments of the
     * source must be empty.
     */
    public static void linkAll(Path directory, Path copy) throws IOException {
        for (Path file : Directories.filesUnder(directory)) {
            Path target = createParentsOf(copy, directory.relativize(file).toString());
            if (Files.size(file) > SegmentLog.MAX_EMPTY_BYTES) {
                Files.createLink(target, file);
            } else {
                Files.copy(file, target);
            }
        }
    }

    private static Path createParentsOf(Path copy, String name) throws IOException {
        Path target = copy.resolve(name);
        Directories.create(requireNonNull(target.getParent()));
        return target;
    }

    private static List<Path> sealedFiles(Path directory, JournalLogs logs, JournalLogs.Boundary boundary) {
        return Stream.of(
                        List.of(directory.resolve("checkpoint")),
                        logs.overflow().pages().shareFilesBefore(boundary.pages()),
                        logs.journal().shareFilesBefore(boundary.journal()))
                .flatMap(List::stream)
                .toList();
    }

    /** A journal must end with an open segment. The header of the next segment, alone, is an empty open segment. */
    private static StoredFile tail(Path directory, JournalLogs logs, JournalLogs.Boundary boundary) throws IOException {
        return open(directory, logs.journal().file(boundary.journal()))
                .first(logs.journal().emptyBytes());
    }

    private static StoredFile open(Path directory, Path file) throws IOException {
        return StoredFile.open(directory.relativize(file).toString().replace(File.separatorChar, '/'), file);
    }

    @Override
    public void close() throws IOException {
        for (StoredFile file : files) {
            file.close();
        }
    }
}
