package io.quayside.cluster.raft;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.quayside.core.disk.ConversionStep;
import io.quayside.core.disk.Directories;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;

/** Rewrites one file of a stopped group's log under another key, without any half-written entry at its end. */
record RaftSegmentConversion(LogSegmentPath segment, EntryEncryption encryption) implements ConversionStep {
    private static final String HEADER = "RaftLog1";

    @Override
    public void verify() throws IOException {
        convertedEntries();
    }

    @Override
    public void run() throws IOException {
        Path file = segment.getPath();
        try (FileChannel draft = Directories.createFile(Directories.draftOf(file))) {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(draft)));
            out.write(HEADER.getBytes(US_ASCII));
            for (LogEntryProto entry : convertedEntries()) {
                write(entry, out);
            }
            out.flush();
            draft.force(true);
        }
        Directories.publish(file);
    }

    private List<LogEntryProto> convertedEntries() throws IOException {
        List<LogEntryProto> entries = new ArrayList<>();
        RaftSegmentScan.of(segment, entries::add);
        for (int i = 0; i < entries.size(); i++) {
            entries.set(i, encryption.withOwnKey(entries.get(i)));
        }
        return entries;
    }

    /** As Ratis writes an entry: its length, its fields, and the checksum of both. */
    private static void write(LogEntryProto entry, DataOutputStream out) throws IOException {
        ByteArrayOutputStream delimited = new ByteArrayOutputStream();
        entry.writeDelimitedTo(delimited);
        CRC32C checksum = new CRC32C();
        checksum.update(delimited.toByteArray());
        delimited.writeTo(out);
        out.writeInt((int) checksum.getValue());
    }
}
