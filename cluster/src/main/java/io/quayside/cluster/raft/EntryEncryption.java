package io.quayside.cluster.raft;

import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.EncryptedValue;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.KeyId;
import java.util.UUID;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** Encrypts the chunks in one group's log. Each is bound to its group, its term and its place in the term. */
record EntryEncryption(UUID group, Encryption encryption) {
    /** Returns the entry as it is, unless encryption is on. */
    ByteString encrypt(ByteString plainEntry) {
        if (!encryption.isOn()) {
            return plainEntry;
        }
        LogChunk chunk = LogChunk.parse(plainEntry);
        byte[] encrypted =
                EncryptedValue.encrypt(encryption, placeOf(chunk), chunk.bytes().toByteArray());
        return chunk.with(true, UnsafeByteOperations.unsafeWrap(encrypted)).toEntry();
    }

    /** The chunk's part of its payload. */
    ByteString decrypt(LogChunk chunk) throws DamageException {
        if (chunk.isEncrypted()) {
            return UnsafeByteOperations.unsafeWrap(EncryptedValue.decrypt(
                    encryption, placeOf(chunk), chunk.bytes().toByteArray()));
        } else if (!encryption.reads(KeyId.NONE)) {
            throw new DamageException(placeOf(chunk) + " is not encrypted, unlike the rest");
        }
        return chunk.bytes();
    }

    /** The key of the chunk in a log entry. Ratis's own entries hold no chunk, and count as having this node's key. */
    KeyId keyOf(LogEntryProto entry) {
        if (!entry.hasStateMachineLogEntry()) {
            return encryption.keyId();
        }
        LogChunk chunk = chunkOf(entry);
        return chunk.isEncrypted()
                ? EncryptedValue.keyOf(chunk.bytes().substring(0, Long.BYTES).asReadOnlyByteBuffer())
                : KeyId.NONE;
    }

    boolean hasOwnKey(LogEntryProto entry) {
        return keyOf(entry).equals(encryption.keyId());
    }

    /** Ratis compares entries only by term and index, so each node may store an entry under a key of its own. */
    LogEntryProto withOwnKey(LogEntryProto entry) throws DamageException {
        // An entry that has the new key before a conversion has begun shows that other files were replaced.
        if (!entry.hasStateMachineLogEntry() || (hasOwnKey(entry) && encryption.reads(encryption.keyId()))) {
            return entry;
        }
        LogChunk chunk = chunkOf(entry);
        return entry.toBuilder()
                .setStateMachineLogEntry(entry.getStateMachineLogEntry().toBuilder()
                        .setLogData(encrypt(chunk.with(false, decrypt(chunk)).toEntry())))
                .build();
    }

    private static LogChunk chunkOf(LogEntryProto entry) {
        return LogChunk.parse(entry.getStateMachineLogEntry().getLogData());
    }

    private String placeOf(LogChunk chunk) {
        return (chunk.isLast() ? "final chunk " : "chunk ") + chunk.sequence() + " of term " + chunk.term()
                + " in group " + group;
    }
}
