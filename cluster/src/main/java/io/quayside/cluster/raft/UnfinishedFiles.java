package io.quayside.cluster.raft;

import io.quayside.core.disk.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.ratis.server.storage.RaftStorageDirectory;

/** Cleans up the files that interrupted work leaves behind, such as a half-received snapshot. */
final class UnfinishedFiles {
    private UnfinishedFiles() {}

    /** Call this before the group's snapshots are read. */
    static void cleanUp(Path groupDirectory) throws IOException {
        // Ratis moves the old snapshots aside, and then moves the new one in. A crash in between leaves no snapshot,
        // and the log needs one.
        Path snapshots = groupDirectory.resolve(RaftStorageDirectory.STATE_MACHINE_DIR_NAME);
        for (Path each : snapshotsSetAside(groupDirectory)) {
            if (Files.notExists(snapshots)) {
                Files.move(each, snapshots, StandardCopyOption.ATOMIC_MOVE);
            }
        }
        deleteAll(groupDirectory, name -> name.equals(RaftStorageDirectory.TMP_DIR_NAME) || isSetAside(name));
    }

    static List<Path> snapshotsSetAside(Path groupDirectory) throws IOException {
        return Directories.finishedFilesIn(groupDirectory).stream()
                .filter(each -> isSetAside(String.valueOf(each.getFileName())))
                .toList();
    }

    private static boolean isSetAside(String name) {
        return name.startsWith(RaftStorageDirectory.STATE_MACHINE_DIR_NAME + ".");
    }

    /** Once Ratis has accepted the first part of a snapshot transfer, it refuses the rest of any earlier transfer. */
    static void deleteOtherTransfers(Path groupDirectory, String transfer) throws IOException {
        deleteAll(groupDirectory.resolve(RaftStorageDirectory.TMP_DIR_NAME), name -> !name.endsWith(transfer));
    }

    /** Returns the names of the files that stay. */
    static List<String> deleteAll(Path directory, Predicate<String> named) throws IOException {
        List<String> kept = new ArrayList<>();
        try (Stream<Path> all = Files.list(directory)) {
            for (Path each : all.toList()) {
                String name = String.valueOf(each.getFileName());
                if (named.test(name)) {
                    Directories.deleteTree(each);
                } else {
                    kept.add(name);
                }
            }
        }
        return kept;
    }
}
