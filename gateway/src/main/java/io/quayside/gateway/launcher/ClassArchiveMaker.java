package io.quayside.gateway.launcher;

import io.quayside.core.disk.Directories;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The background process that makes a {@link ClassArchive}. One JVM lists the classes that {@link ClassArchiveTraining}
 * loads, and a second JVM writes them to the archive.
 */
public final class ClassArchiveMaker {
    /** Enough for two versions, each with archives of about 37 and 57 MB. */
    private static final int ARCHIVES_KEPT = 4;

    private static final String WORK_PREFIX = "making-";
    private static final Duration STEP_TIMEOUT = Duration.ofMinutes(2);

    /** An exit code above this means that a signal ended the process, as when its service stops. */
    private static final int SIGNALLED = 128;

    private static final Set<String> JVM_OPTION_VARIABLES =
            Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private ClassArchiveMaker() {}

    /** The only argument is the archive's path. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        ClassArchive archive = new ClassArchive(Path.of(arguments[0]).toAbsolutePath());
        String origin = ClassArchive.currentOrigin();
        try (FileChannel lock = FileChannel.open(
                archive.directory().resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (lock.tryLock() != null && archive.isDue(origin)) {
                try {
                    make(archive, origin);
                } finally {
                    removeLeftovers(archive.directory());
                }
            }
        }
    }

    private static void make(ClassArchive archive, String origin) throws IOException, InterruptedException {
        // The child of a maker that was killed may still be writing, so each maker has a directory of its own.
        Path work = Files.createTempDirectory(archive.directory(), WORK_PREFIX);
        Path made = work.resolve("archive");
        ProcessBuilder training = java(List.of(
                "-XX:DumpLoadedClassList=" + work.resolve("classes"),
                ClassArchiveTraining.class.getName(),
                work.resolve("data").toString(),
                Boolean.toString(archive.isForServer())));
        // With an administrator there is no guest, as whom the machine's other users could log in.
        training.environment().put("QUAYSIDE_ADMIN_USER", "training");
        training.environment().put("QUAYSIDE_ADMIN_PASSWORD", UUID.randomUUID().toString());
        int exitCode = run(training);
        if (exitCode == 0) {
            exitCode = run(java(List.of(
                    "-Xshare:dump",
                    "-XX:SharedClassListFile=" + work.resolve("classes"),
                    "-XX:SharedArchiveFile=" + made)));
        }
        if (exitCode == 0) {
            archive.install(made, origin);
        } else if (exitCode <= SIGNALLED) {
            archive.recordFailure(origin);
        }
    }

    private static int run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.start();
        if (process.waitFor(STEP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
            return process.exitValue();
        }
        process.destroyForcibly().waitFor();
        return 1;
    }

    /**
     * A JVM on this jar, with none of the user's settings, which could point it at real data or attach an agent. It holds
     * none of this process's pipes, so nobody who reads them waits for it.
     */
    static ProcessBuilder java(List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment()
                .keySet()
                .removeIf(name -> name.startsWith("QUAYSIDE_") || JVM_OPTION_VARIABLES.contains(name));
        return builder;
    }

    /** Removes work directories, and all but the newest archives. A JVM that has mapped an archive keeps its pages. */
    static void removeLeftovers(Path directory) throws IOException {
        List<Path> newestFirst;
        try (Stream<Path> files = Files.list(directory)) {
            newestFirst = files.sorted(
                            Comparator.comparingLong(file -> -file.toFile().lastModified()))
                    .toList();
        }
        int archives = 0;
        for (Path file : newestFirst) {
            String name = String.valueOf(file.getFileName());
            if (name.startsWith(WORK_PREFIX)) {
                Directories.deleteTree(file);
            } else if (name.endsWith(ClassArchive.SUFFIX) && ++archives > ARCHIVES_KEPT) {
                new ClassArchive(file).delete();
            }
        }
    }
}
