package io.quayside.core.history;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.EncryptedValue;
import io.quayside.core.disk.Encryption;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as a ZIP file with an entry for each bucket of keys, so that a lookup reads and decrypts one bucket. It is never
 * synced: after a power cut, a minute that cannot be read is a gap.
 *
 * @param bytes the file's size
 */
record TableFile(Path file, Encryption encryption, long bytes) implements HistoryTable {
    private static final int BYTES_PER_BUCKET = 8192;

    static TableFile write(Path file, Encryption encryption, Map<Long, byte[]> records) throws IOException {
        long bytes = records.values().stream()
                .mapToLong(value -> Long.BYTES + value.length)
                .sum();
        List<Encoder> buckets = Stream.generate(Encoder::new)
                .limit(1 + bytes / BYTES_PER_BUCKET)
                .toList();
        records.forEach((key, value) ->
                buckets.get(Math.floorMod(key, buckets.size())).bits(key).bytes(value));
        Path draft = Directories.draftOf(file);
        try (ZipOutputStream out = new ZipOutputStream(
                new BufferedOutputStream(Channels.newOutputStream(Directories.createFile(draft))))) {
            out.setLevel(encryption.isOn() ? Deflater.NO_COMPRESSION : Deflater.BEST_SPEED);
            for (int i = 0; i < buckets.size(); i++) {
                out.putNextEntry(new ZipEntry(Integer.toString(i)));
                byte[] bucket = buckets.get(i).toArray();
                out.write(encryption.isOn() ? EncryptedValue.encrypt(encryption, place(file, i), bucket) : bucket);
            }
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        return new TableFile(file, encryption, Files.size(file));
    }

    private static String place(Path file, int bucket) {
        return "history " + file.getFileName() + " " + bucket;
    }

    @Override
    public byte @Nullable [] get(long key) throws IOException {
        for (Decoder in = new Decoder(bucketOf(key)); in.hasMore(); ) {
            boolean isWanted = in.bits() == key;
            byte[] value = in.bytes();
            if (isWanted) {
                return value;
            }
        }
        return null;
    }

    private byte[] bucketOf(long key) throws IOException {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            int index = Math.floorMod(key, Math.max(1, zip.size()));
            ZipEntry entry = zip.getEntry(Integer.toString(index));
            if (entry == null) {
                throw new DamageException(place(file, index) + " is missing");
            }
            CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
            byte[] stored = in.readAllBytes();
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw new DamageException(place(file, index) + " fails its checksum");
            }
            return encryption.isOn() ? EncryptedValue.decrypt(encryption, place(file, index), stored) : stored;
        }
    }

    @Override
    public void delete() throws IOException {
        Files.deleteIfExists(file);
    }
}
