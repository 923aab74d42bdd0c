package io.quayside.cluster.raft;

import io.quayside.core.disk.Directories;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;

/** Reads a group's log from its files. */
public final class LogFiles {
    private LogFiles() {}

    /** The index of the last entry. Only the open segment is read, as the others may be purged at any moment. */
    public static long lastIndex(Path groupDirectory) throws IOException {
        Path open = Directories.finishedFilesIn(LogDirectorySync.directoryIn(groupDirectory)).stream()
                .filter(LogDirectorySync::isOpenSegment)
                .findFirst()
                .orElseThrow();
        return RaftSegmentScan.of(LogSegmentPath.matchLogSegment(open)).lastIndex();
    }
}
