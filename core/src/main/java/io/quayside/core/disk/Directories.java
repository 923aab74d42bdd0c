package io.quayside.core.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Changes to directories that must survive a power cut. A new name is not durable until its directory is synced. */
public final class Directories {
    static final String DRAFT_SUFFIX = ".tmp";

    private Directories() {}

    public static Path create(Path directory) throws IOException {
        Path absolute = directory.toAbsolutePath();
        Path parent = absolute.getParent();
        if (parent != null && !Files.isDirectory(absolute)) {
            create(parent);
            Files.createDirectory(absolute, ownerOnly(absolute, "rwx------"));
            sync(parent);
        }
        return directory;
    }

    /** Creates or empties the file, and opens it for writing. */
    public static FileChannel createFile(Path file) throws IOException {
        return FileChannel.open(
                file,
                Set.of(StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.WRITE),
                ownerOnly(file, "rw-------"));
    }

    /** The directory's files without its drafts, sorted. Empty if there is no such directory. */
    public static List<Path> finishedFilesIn(Path directory) throws IOException {
        if (Files.notExists(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> !isDraft(file)).sorted().toList();
        }
    }

    public static List<Path> filesUnder(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    /** The files and directories at any depth that were never published. Empty if there is no such directory. */
    public static List<Path> draftsUnder(Path root) throws IOException {
        if (Files.notExists(root)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(Directories::isDraft).toList();
        }
    }

    public static void syncTree(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.toList()) {
                sync(file);
            }
        }
    }

    /** Does nothing if {@code root} does not exist. */
    public static void deleteTree(Path root) throws IOException {
        if (Files.notExists(root)) {
            return;
        }
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    /** Only the owner gets access, because the files hold messages and secret keys. */
    private static FileAttribute<?>[] ownerOnly(Path path, String permissions) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    /** Where {@code file} is written before {@link #publish} puts it in place. */
    public static Path draftOf(Path file) {
        return file.resolveSibling(file.getFileName() + DRAFT_SUFFIX);
    }

    public static boolean isDraft(Path file) {
        return file.toString().endsWith(DRAFT_SUFFIX);
    }

    static Path withoutDraftSuffix(Path file) {
        String name = String.valueOf(file.getFileName());
        return isDraft(file) ? file.resolveSibling(name.substring(0, name.length() - DRAFT_SUFFIX.length())) : file;
    }

    public static void publish(Path file) throws IOException {
        publish(file, WriteRetrier.NO_RETRY);
    }

    static void publish(Path file, WriteRetrier retrier) throws IOException {
        move(draftOf(file), file, retrier);
        sync(requireNonNull(file.toAbsolutePath().getParent()));
    }

    /** Retried like a write, because a new name can need disk space too. */
    static void move(Path from, Path to, WriteRetrier retrier) throws IOException {
        retrier.run(() -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
    }

    public static void sync(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }
}
