package io.quayside.cluster.raft;

import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;

/** Looks for damage in the files that Ratis keeps for a group: its log, its vote and its voters. It changes nothing. */
final class RaftLogCheck {
    private RaftLogCheck() {}

    /** For a group that is not running. If Ratis cannot read one group's files, it starts no group at all. */
    static void verifyStopped(Path groupDirectory) throws IOException {
        List<LogSegmentPath> segments = segments(groupDirectory);
        long nextIndex = -1;
        for (LogSegmentPath segment : segments) {
            RaftSegmentScan scan = RaftSegmentScan.of(segment);
            if (nextIndex >= 0 && scan.firstIndex() != nextIndex) {
                throw new DamageException(segment.getPath() + " does not follow entry " + (nextIndex - 1));
            }
            nextIndex = scan.lastIndex() + 1;
        }
        Path vote = LogDirectorySync.directoryIn(groupDirectory).resolve("raft-meta");
        if (Files.exists(vote)) {
            verifyVote(vote);
        } else if (!segments.isEmpty()) {
            throw new DamageException(vote + " is missing");
        }
        verifyVoters(vote.resolveSibling("raft-meta.conf"));
    }

    /** For a running group, whose last segment is being written. */
    static void verifyClosedSegments(Path groupDirectory) throws IOException {
        for (LogSegmentPath segment : segments(groupDirectory)) {
            try {
                if (!LogDirectorySync.isOpenSegment(segment.getPath())) {
                    RaftSegmentScan.of(segment);
                }
            } catch (NoSuchFileException | FileNotFoundException purged) {
                // A snapshot has replaced it.
            }
        }
    }

    static List<LogSegmentPath> segments(Path groupDirectory) throws IOException {
        return Directories.finishedFilesIn(LogDirectorySync.directoryIn(groupDirectory)).stream()
                .map(LogSegmentPath::matchLogSegment)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparing(LogSegmentPath::getStartEnd))
                .toList();
    }

    /** The file has no checksum, so only damage that makes it unreadable is found. */
    private static void verifyVote(Path file) throws IOException {
        Properties vote = new Properties();
        try {
            vote.load(new ByteArrayInputStream(Files.readAllBytes(file)));
        } catch (IllegalArgumentException malformed) {
            vote.clear();
        }
        if (!vote.getProperty("term", "").matches("\\d{1,18}") || !vote.containsKey("votedFor")) {
            throw new DamageException(file, 0, "it names no term or no vote");
        }
    }

    private static void verifyVoters(Path file) throws IOException {
        try {
            if (Files.exists(file)
                    && !LogEntryProto.parseFrom(Files.readAllBytes(file)).hasConfigurationEntry()) {
                throw new DamageException(file, 0, "it names no voters");
            }
        } catch (InvalidProtocolBufferException e) {
            throw new DamageException(file, 0, String.valueOf(e.getMessage()));
        }
    }
}
