package io.quayside.cluster.raft;

import io.quayside.core.disk.DamageException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.WireFormat;
import org.apache.ratis.util.SizeInBytes;

/**
 * The result of reading one file of a group's log. Only a half-written entry at the end of the log is blamed on a
 * crash. Any other flaw may be in an entry that was synced, and a node that forgot such an entry could help elect a
 * leader that lacks it.
 *
 * @param soundBytes the offset at which the sound entries end
 * @param isTorn whether a half-written entry follows them
 */
record RaftSegmentScan(long firstIndex, long lastIndex, int soundBytes, boolean isTorn) {
    private static final int SECTOR_BYTES = 512;
    private static final int HEADER_BYTES = 8;

    /** The largest size of the length prefix of an entry. */
    private static final int MAX_LENGTH_BYTES = 3;

    /**
     * Ratis fails on a run of zeros as long as its limit for an entry, unless that limit is over twice the largest
     * chunk.
     */
    private static final SizeInBytes READ_LIMIT = SizeInBytes.valueOf(2 * RatisSettings.BUFFER.getSize());

    /** Changes no file. Ratis itself would silently cut some damage away. */
    static RaftSegmentScan of(LogSegmentPath segment) throws IOException {
        return of(segment, entry -> {});
    }

    /** Also gives {@code sound} each sound entry. */
    static RaftSegmentScan of(LogSegmentPath segment, Consumer<LogEntryProto> sound) throws IOException {
        Path file = segment.getPath();
        AtomicInteger entries = new AtomicInteger();
        AtomicInteger end = new AtomicInteger(HEADER_BYTES);
        try {
            LogSegment.readSegmentFile(
                    file.toFile(),
                    segment.getStartEnd(),
                    READ_LIMIT,
                    RaftServerConfigKeys.Log.CorruptionPolicy.EXCEPTION,
                    null,
                    entry -> {
                        sound.accept(entry);
                        entries.incrementAndGet();
                        int size = entry.getSerializedSize();
                        end.addAndGet(CodedOutputStream.computeUInt32SizeNoTag(size) + size + Integer.BYTES);
                    });
        } catch (ChecksumException unsound) {
            // Whether this is damage is decided below, from the bytes after the sound entries.
        } catch (FileNotFoundException | FileSystemException cannotBeOpened) {
            throw cannotBeOpened;
        } catch (IOException | IllegalStateException e) {
            throw new DamageException(file, end.get(), String.valueOf(e.getMessage()));
        }

        // The names are log_FIRST-LAST and log_inprogress_FIRST.
        String name = String.valueOf(file.getFileName());
        long first = Long.parseLong(name.replaceAll("^\\D+(\\d+).*", "$1"));
        long last = first + entries.get() - 1;
        boolean isTorn = false;
        if (LogDirectorySync.isOpenSegment(file)) {
            byte[] content = Files.readAllBytes(file);
            isTorn = !isZeroFrom(content, end.get());
            if (isTorn && !wasNeverFinished(content, end.get())) {
                throw new DamageException(file, end.get(), "an entry fails its checksum");
            }
        } else if (!name.endsWith("-" + last) && Files.size(file) != end.get()) {
            // A file that ends with a whole entry may have been cut by Ratis, which renames it only afterwards.
            throw new DamageException(file, end.get(), "entry " + (last + 1) + " cannot be read");
        }
        return new RaftSegmentScan(first, last, end.get(), isTorn);
    }

    /**
     * Ratis fills a file with zeros ahead of its entries, so a half-written entry is all zeros from its last sector on.
     */
    private static boolean wasNeverFinished(byte[] content, int entryStart) throws IOException {
        if (content[entryStart] == 0
                || content[HEADER_BYTES - 1] == 0
                || IntStream.rangeClosed(1, MAX_LENGTH_BYTES)
                        .anyMatch(bytes -> isWholeEntry(content, entryStart + bytes))) {
            return false;
        }
        CodedInputStream in = CodedInputStream.newInstance(content, entryStart, content.length - entryStart);
        try {
            int length = in.readRawVarint32();
            int lastOfChecksum = entryStart + in.getTotalBytesRead() + length + Integer.BYTES - 1;
            return lastOfChecksum >= content.length
                    || isZeroFrom(content, lastOfChecksum - lastOfChecksum % SECTOR_BYTES);
        } catch (InvalidProtocolBufferException endsInTheLength) {
            return true;
        }
    }

    /**
     * True if an entry's fields begin at {@code start}, and match the checksum after them. Then only the entry's length
     * prefix is damaged, which can make that entry and all later entries look like one long, half-written entry.
     */
    private static boolean isWholeEntry(byte[] content, int start) {
        if (start >= content.length) {
            return false;
        }
        try {
            CodedInputStream in = CodedInputStream.newInstance(content, start, content.length - start);
            // The term and the index are numbers, and the last field is the entry's body.
            int tag;
            do {
                tag = in.readTag();
            } while (tag != 0 && in.skipField(tag) && WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT);
            int length = in.getTotalBytesRead();
            if (start + length + Integer.BYTES > content.length) {
                return false;
            }
            byte[] prefix = new byte[CodedOutputStream.computeUInt32SizeNoTag(length)];
            CodedOutputStream.newInstance(prefix).writeUInt32NoTag(length);
            CRC32C checksum = new CRC32C();
            checksum.update(prefix);
            checksum.update(content, start, length);
            return ByteBuffer.wrap(content).getInt(start + length) == (int) checksum.getValue();
        } catch (IOException noEntry) {
            return false;
        }
    }

    private static boolean isZeroFrom(byte[] content, int start) {
        return IntStream.range(start, content.length).allMatch(at -> content[at] == 0);
    }
}
