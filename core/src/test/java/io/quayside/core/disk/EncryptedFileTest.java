package io.quayside.core.disk;

import static io.quayside.core.testing.TestKeys.FIRST;
import static io.quayside.core.testing.TestKeys.SECOND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changes that keep every checksum right, and that only authentication can find. */
class EncryptedFileTest {
    private static final Encryption ENCRYPTION = Encryption.of(FIRST, SECOND).ofVhost("000000000001");
    private static final byte[] CONTENT = "content".getBytes(UTF_8);
    private static final int FIRST_RECORD = FileHeader.ENCRYPTED_BYTES;
    private static final int PAYLOAD_BYTES = CONTENT.length + RecordCipher.OVERHEAD_BYTES;
    private static final int RECORD_BYTES = LogRecord.HEADER_BYTES + PAYLOAD_BYTES;

    @TempDir
    Path directory;

    private Path twoBlobs() throws IOException {
        Path file = Segment.file(Directories.create(directory.resolve("journal")), 1);
        try (RecordWriter writer = RecordWriter.create(file, ENCRYPTION, buffer())) {
            writer.appendBlob(1, CONTENT, LogRecord.NOTHING);
            writer.flush();
            writer.appendBlob(2, CONTENT, LogRecord.NOTHING);
            writer.flush();
        }
        FileCheck.verify(file, ENCRYPTION);
        return file;
    }

    private static WriteBuffer buffer() {
        return WriteBuffer.forOneFile(WriteRetrier.NO_RETRY);
    }

    private static FileHeader headerOf(Path file) throws IOException {
        return FileHeader.parse(file, Files.readAllBytes(file), ENCRYPTION);
    }

    private static byte[] payloadAt(Path file, int offset) throws IOException {
        return Arrays.copyOfRange(Files.readAllBytes(file), offset + LogRecord.HEADER_BYTES, offset + RECORD_BYTES);
    }

    private static void replaceFirstRecord(Path file, long id, byte[] payload) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        ByteBuffer.wrap(bytes)
                .position(FIRST_RECORD)
                .put(LogRecord.header(headerOf(file).salt(), LogRecord.BLOB, id, payload, LogRecord.NOTHING))
                .put(payload);
        Files.write(file, bytes);
    }

    private static void assertDamaged(Path file, Encryption encryption, String cause) {
        assertThatThrownBy(() -> FileCheck.verify(file, encryption))
                .isInstanceOf(DamageException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aRecordCannotBeAlteredRenumberedOrMoved() throws IOException {
        Path file = twoBlobs();
        byte[] first = payloadAt(file, FIRST_RECORD);
        byte[] altered = first.clone();
        altered[PAYLOAD_BYTES / 2] ^= 1;

        replaceFirstRecord(file, 1, altered);
        assertDamaged(file, ENCRYPTION, "offset " + FIRST_RECORD);
        replaceFirstRecord(file, 7, first);
        assertDamaged(file, ENCRYPTION, "offset " + FIRST_RECORD);
        replaceFirstRecord(file, 2, payloadAt(file, FIRST_RECORD + RECORD_BYTES));
        assertDamaged(file, ENCRYPTION, "offset " + FIRST_RECORD);

        replaceFirstRecord(file, 1, first);
        FileCheck.verify(file, ENCRYPTION);
    }

    @Test
    void aFileCannotPassForAnotherSegmentLogOrVhost() throws IOException {
        Path file = twoBlobs();
        Path pages = Directories.create(directory.resolve("pages"));

        for (Path elsewhere : List.of(Segment.file(file.getParent(), 2), Segment.file(pages, 1))) {
            assertDamaged(Files.copy(file, elsewhere), ENCRYPTION, "fails authentication");
        }
        assertDamaged(file, ENCRYPTION.ofVhost("000000000002"), "fails authentication");
    }

    @Test
    void aFileWithoutTheKeyOrUnderTheOldKeyIsDamage() throws IOException {
        Path file = directory.resolve("catalog");

        AtomicFile.write(file, Encryption.NONE, CONTENT);
        assertDamaged(file, ENCRYPTION, "it is not encrypted");
        AtomicFile.write(file, Encryption.of(SECOND, null), CONTENT);
        assertDamaged(file, ENCRYPTION, "it is encrypted with " + SECOND.id());
    }

    @Test
    void anOffsetThatIsWrittenAgainGetsAnotherNonce() throws IOException {
        Path file = twoBlobs();
        byte[] before = payloadAt(file, FIRST_RECORD);
        assertThat(payloadAt(file, FIRST_RECORD + RECORD_BYTES)).isNotEqualTo(before);

        try (RecordWriter writer = RecordWriter.resume(file, headerOf(file), FIRST_RECORD, buffer())) {
            writer.appendBlob(1, CONTENT, LogRecord.NOTHING);
            writer.flush();
        }

        assertThat(payloadAt(file, FIRST_RECORD)).isNotEqualTo(before);
        FileCheck.verify(file, ENCRYPTION);
    }

    @Test
    void whatVersion4WroteCanBeRead() throws IOException {
        Path file = Segment.file(Directories.create(directory.resolve("journal")), 1);
        Files.write(
                file,
                Base64.getDecoder()
                        .decode("UVVBWVNJREUAAQAEiyoO1R3pMGGXREMS0frkU+9HiOebmT9rsriyRFzjI5gU7zdM"
                                + "Jyqsrmp/cHEx/+Wo15T2oc3yR8XxI07yXVzHrRpCVrcc+Zm9AAAAI4tuu3YDAAAA"
                                + "AAAAAFRqf3BxMf/lqdeU9qFSGzmMEbf0+OawzDUhQtN7qRRmxUOV8gAAAAAAAABU"));
        byte[] value = Base64.getDecoder()
                .decode("l0RDEtH65FNXRzWO3/agpjlejPuhjp9MGOGsR6KXBLPMGW45WQ0lcrLMzm2TSZHlhM8ANVER5foPNJ8=");

        assertThat(AtomicFile.read(file, ENCRYPTION)).isEqualTo(CONTENT);
        assertThat(EncryptedValue.decrypt(ENCRYPTION, "here", value)).isEqualTo(CONTENT);
    }

    @Test
    void aValueIsReadOnlyInItsOwnPlace() throws IOException {
        byte[] encrypted = EncryptedValue.encrypt(ENCRYPTION, "here", CONTENT);

        assertThat(EncryptedValue.decrypt(ENCRYPTION, "here", encrypted)).isEqualTo(CONTENT);
        assertThatThrownBy(() -> EncryptedValue.decrypt(ENCRYPTION, "there", encrypted))
                .hasMessage("there fails authentication");
    }
}
