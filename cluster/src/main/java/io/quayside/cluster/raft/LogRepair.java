package io.quayside.cluster.raft;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.util.SizeInBytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Mends what a crash can do to a group's log, and Ratis cannot get over. */
final class LogRepair {
    private static final Logger LOG = LoggerFactory.getLogger(LogRepair.class);
    private static final int SECTOR_BYTES = 512;
    private static final int SEGMENT_HEADER_BYTES = 8;

    /** Ratis fails on a run of zeros as long as its limit for an entry, unless that limit is over twice the largest piece. */
    private static final SizeInBytes READ_LIMIT = SizeInBytes.valueOf(2 * Raft.BUFFER.getSize());

    private LogRepair() {}

    /** Before the log is opened. */
    static void mend(RaftStorage storage, long snapshotIndex) throws IOException {
        List<LogSegmentPath> segments = LogSegmentPath.getLogSegmentPaths(storage);
        // A log that ends before the snapshot would refuse each later entry, for the gap.
        if (!segments.isEmpty() && lastSoundIndex(segments.get(segments.size() - 1)) < snapshotIndex) {
            for (LogSegmentPath segment : segments) {
                Files.delete(segment.getPath());
            }
        }
    }

    /** Ratis fills a file with zeros ahead of its entries, and then takes one that was half written for damage. */
    private static long lastSoundIndex(LogSegmentPath segment) throws IOException {
        Path file = segment.getPath();
        AtomicInteger entries = new AtomicInteger();
        AtomicLong end = new AtomicLong(SEGMENT_HEADER_BYTES);
        try {
            LogSegment.readSegmentFile(
                    file.toFile(),
                    segment.getStartEnd(),
                    READ_LIMIT,
                    RaftServerConfigKeys.Log.CorruptionPolicy.EXCEPTION,
                    null,
                    entry -> {
                        entries.incrementAndGet();
                        int size = entry.getSerializedSize();
                        end.addAndGet(CodedOutputStream.computeUInt32SizeNoTag(size) + size + Integer.BYTES);
                    });
            if (LogNames.isOpenSegment(file)) {
                cutPadding(file, end.get());
            }
        } catch (ChecksumException unsound) {
            if (!LogNames.isOpenSegment(file) || !wasNeverFinished(file, Math.toIntExact(unsound.getPos()))) {
                throw new IOException(file + " is damaged at offset " + unsound.getPos(), unsound);
            }
            LOG.warn("Cutting a half-written entry from {} at offset {}", file, unsound.getPos());
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate(unsound.getPos()).force(true);
            }
        }
        return Long.parseLong(file.toFile().getName().replaceAll("^\\D+(\\d+).*", "$1")) + entries.get() - 1;
    }

    /** Ratis itself reads with a lower limit than {@link #READ_LIMIT}. */
    private static void cutPadding(Path file, long endOfEntries) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(endOfEntries);
        }
    }

    /**
     * Whether nothing was written from the entry's last sector on. Any other flaw may be in an entry that was synced, and a node
     * that forgot such a one could help elect a leader that lacks it.
     */
    private static boolean wasNeverFinished(Path file, int entryStart) throws IOException {
        byte[] content = Files.readAllBytes(file);
        CodedInputStream header = CodedInputStream.newInstance(content, entryStart, content.length - entryStart);
        int length = header.readRawVarint32();
        int lastOfChecksum = entryStart + header.getTotalBytesRead() + length + Integer.BYTES - 1;
        return IntStream.range(lastOfChecksum - lastOfChecksum % SECTOR_BYTES, content.length)
                .allMatch(at -> content[at] == 0);
    }
}
