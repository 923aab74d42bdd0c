package io.quayside.cluster.raft;

import io.quayside.core.api.UnavailableException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.FileConversion;
import io.quayside.core.disk.KeyId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.FileChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives this node's key to the entries and snapshots that a group's leader sends. The leader has another key, or none,
 * while the nodes are converted one at a time. Thread-safe.
 */
final class IncomingConversion {
    private static final Logger LOG = LoggerFactory.getLogger(IncomingConversion.class);

    private final Encryption encryption;
    private final EntryEncryption entries;
    private final AtomicBoolean refusalLogged = new AtomicBoolean();

    IncomingConversion(UUID group, Encryption own) {
        this.encryption = own.reading(own.knownKeys());
        this.entries = new EntryEncryption(group, encryption);
    }

    AppendEntriesRequestProto convert(AppendEntriesRequestProto request) throws IOException {
        if (request.getEntriesList().stream().allMatch(entries::hasOwnKey)) {
            return request;
        }
        AppendEntriesRequestProto.Builder converted = request.toBuilder().clearEntries();
        for (LogEntryProto entry : request.getEntriesList()) {
            requireKey(entries.keyOf(entry), request.getServerRequest());
            converted.addEntries(entries.withOwnKey(entry));
        }
        return converted.build();
    }

    /** Refuses a snapshot that this node could not read, before it replaces anything. */
    void requireReadable(InstallSnapshotRequestProto part) throws UnavailableException {
        for (FileChunkProto chunk : part.getSnapshotChunk().getFileChunksList()) {
            ByteString data = chunk.getData();
            Optional<KeyId> key = chunk.getOffset() > 0
                    ? Optional.empty()
                    : FileConversion.keyOf(data.substring(0, Math.min(data.size(), FileConversion.HEADER_BYTES))
                            .toByteArray());
            if (key.isPresent()) {
                requireKey(key.get(), part.getServerRequest());
            }
        }
    }

    /** For a snapshot that has arrived whole, and is not yet in place. */
    void convertFilesIn(Path directory) throws IOException {
        for (Path file : Directories.filesUnder(directory)) {
            if (FileConversion.keyOf(file).isPresent()) {
                new FileConversion(file, encryption, false).run();
            }
        }
    }

    private void requireKey(KeyId key, RaftRpcRequestProto header) throws UnavailableException {
        if (encryption.reads(key)) {
            return;
        }
        String reason = "node " + header.getRequestorId().toStringUtf8() + " encrypts with " + key + ", which node "
                + header.getReplyId().toStringUtf8() + " needs as --encryption-key-file or --decryption-key-file";
        if (refusalLogged.compareAndSet(false, true)) {
            LOG.error("This node cannot follow group {}: {}", entries.group(), reason);
        }
        throw new UnavailableException(reason);
    }
}
