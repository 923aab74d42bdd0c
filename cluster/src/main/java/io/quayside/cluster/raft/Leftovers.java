package io.quayside.cluster.raft;

import io.quayside.core.disk.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageDirectory;

/** What is left in a directory when work in it is cut short, such as the taking of a snapshot from the leader. */
final class Leftovers {
    private Leftovers() {}

    /** Before the log is opened. */
    static void clear(RaftStorage storage, long snapshotIndex) throws IOException {
        Path home = storage.getStorageDir().getRoot().toPath();
        deleteAll(
                home,
                name -> name.equals(RaftStorageDirectory.TMP_DIR_NAME)
                        || name.startsWith(RaftStorageDirectory.STATE_MACHINE_DIR_NAME + "."));

        // A log that ends before the snapshot would refuse each later entry, for the gap.
        List<LogSegmentPath> segments = LogSegmentPath.getLogSegmentPaths(storage);
        if (!segments.isEmpty() && lastIndex(segments.get(segments.size() - 1)) < snapshotIndex) {
            for (LogSegmentPath segment : segments) {
                Files.delete(segment.getPath());
            }
        }
    }

    private static long lastIndex(LogSegmentPath segment) throws IOException {
        int entries = LogSegment.readSegmentFile(
                segment.getPath().toFile(),
                segment.getStartEnd(),
                Raft.BUFFER,
                RaftServerConfigKeys.Log.CorruptionPolicy.EXCEPTION,
                null,
                entry -> {});
        return Long.parseLong(segment.getPath().toFile().getName().replaceAll("^\\D+(\\d+).*", "$1")) + entries - 1;
    }

    /** Once Ratis has taken the first part of a transfer, it refuses the rest of any earlier one. */
    static void clearAllBut(Path home, String transfer) throws IOException {
        Path arriving = home.resolve(RaftStorageDirectory.TMP_DIR_NAME);
        if (Files.exists(arriving.resolve("snapshot-" + transfer))) {
            deleteAll(arriving, name -> !name.endsWith(transfer));
        }
    }

    /** Returns the names of those that stay. */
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
