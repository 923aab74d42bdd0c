package io.quayside.gateway.launcher;

import static java.util.Objects.requireNonNull;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * A class-data archive of the jar, from which the JVM maps classes instead of parsing and verifying them. The launcher
 * script chooses its path. A note beside it says for which jar and JDK it was last made.
 */
record ClassArchive(Path file) {
    static final String SUFFIX = ".jsa";

    private static final long MIN_MEMORY_BYTES = 3L << 29;

    /** The server has an archive of its own, since nearly all of a mapped archive becomes resident. */
    boolean isForServer() {
        return file.toString().endsWith("-server" + SUFFIX);
    }

    /** Starts a {@link ClassArchiveMaker} if the launcher's archive is missing or out of date, and does not wait for it. */
    static void refreshInBackground() {
        String path = System.getProperty("quayside.classArchive");
        if (path == null) {
            return;
        }
        try {
            ClassArchive archive = new ClassArchive(Path.of(path));
            if (archive.isDue(currentOrigin()) && Files.isWritable(archive.directory()) && hasMemoryForMaker()) {
                ClassArchiveMaker.java(List.of(ClassArchiveMaker.class.getName(), path))
                        .start();
            }
        } catch (IOException | InvalidPathException e) {
            LoggerFactory.getLogger(ClassArchive.class).debug("Cannot make the class-data archive {}", path, e);
        }
    }

    /** In a small container, the maker's two JVMs could get the server killed. */
    private static boolean hasMemoryForMaker() {
        return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
                >= MIN_MEMORY_BYTES;
    }

    /** Describes the running jar and JDK. */
    static String currentOrigin() throws IOException {
        Path jar = Path.of(System.getProperty("java.class.path"));
        return String.join(
                "\n",
                jar.toString(),
                Long.toString(Files.size(jar)),
                Long.toString(Files.getLastModifiedTime(jar).toMillis()),
                System.getProperty("java.home"),
                System.getProperty("java.vm.version"),
                Long.toString(Path.of(System.getProperty("java.home"), "lib", "modules")
                        .toFile()
                        .lastModified()));
    }

    /** A JDK that cannot make an archive is asked only once, since each attempt takes seconds. */
    boolean isDue(String origin) {
        try {
            String noted = Files.readString(note());
            return !noted.equals(noteText(origin, Files.exists(file)));
        } catch (IOException noNote) {
            return true;
        }
    }

    /** Replaces the archive in one step, so that a JVM that starts meanwhile, or after a power cut, maps a whole one. */
    void install(Path made, String origin) throws IOException {
        try (FileChannel written = FileChannel.open(made)) {
            written.force(true);
        }
        Files.move(made, file, StandardCopyOption.ATOMIC_MOVE);
        Files.writeString(note(), noteText(origin, true));
    }

    void recordFailure(String origin) throws IOException {
        Files.deleteIfExists(file);
        Files.writeString(note(), noteText(origin, false));
    }

    void delete() throws IOException {
        Files.deleteIfExists(file);
        Files.deleteIfExists(note());
    }

    Path directory() {
        return requireNonNull(file.getParent());
    }

    private Path note() {
        return file.resolveSibling(file.getFileName() + ".origin");
    }

    private static String noteText(String origin, boolean wasMade) {
        return String.join("\n", origin, wasMade ? "made" : "failed", "");
    }
}
