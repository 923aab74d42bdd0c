package io.quayside.core.disk;

import io.quayside.core.binary.Decoder;
import io.quayside.core.binary.Encoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds which key a directory's files have, and converts them to the key that the operator has given.
 *
 * <p>All the files have one key, except while the file {@code conversion} exists. That file lists the keys in use, and
 * is itself encrypted, so that nobody without a key can make unencrypted files acceptable.
 */
public final class DirectoryEncryption {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryEncryption.class);
    private static final String MARKER = "conversion";

    private final Path root;
    private final Encryption wanted;
    private Set<KeyId> keysInUse;

    /** Lists steps that together convert or delete every file. It changes nothing. */
    public interface Plan {
        List<ConversionStep> steps() throws IOException;
    }

    private DirectoryEncryption(Path root, Encryption wanted, Set<KeyId> keysInUse) {
        this.root = root;
        this.wanted = wanted;
        this.keysInUse = keysInUse;
    }

    /**
     * Changes nothing.
     *
     * @param samples files whose headers show the directory's key, if they exist
     * @throws IOException if the directory needs a key that {@code wanted} lacks
     */
    public static DirectoryEncryption of(Path root, List<Path> samples, Encryption wanted) throws IOException {
        Path marker = root.resolve(MARKER);
        if (Files.notExists(marker)) {
            KeyId stored = keyOf(samples).orElse(wanted.keyId());
            requireKey(stored, wanted, "the data directory " + root + " is encrypted with ");
            // A killed process may have deleted the marker without a sync. If it came back, the old key would be
            // needed.
            Directories.sync(root);
            return new DirectoryEncryption(root, wanted, Set.of(stored));
        }
        String unfinished = "the conversion of the data directory " + root + " is unfinished, and needs ";
        KeyId markerKey = FileConversion.keyOf(marker)
                .filter(id -> !id.isNone())
                .orElseThrow(() -> new DamageException(marker, 0, "it does not begin as an encrypted file does"));
        requireKey(markerKey, wanted, unfinished);
        Set<KeyId> listed = Set.copyOf(new Decoder(AtomicFile.read(marker, wanted.reading(Set.of(markerKey))))
                .list(in -> new KeyId(Long.parseUnsignedLong(in.text(), 16))));
        for (KeyId id : listed) {
            requireKey(id, wanted, unfinished);
        }
        return new DirectoryEncryption(root, wanted, listed);
    }

    /** One encrypted sample is enough, so that an unencrypted file which was slipped in is not converted. */
    private static Optional<KeyId> keyOf(List<Path> samples) throws IOException {
        Optional<KeyId> found = Optional.empty();
        for (Path sample : samples) {
            Optional<KeyId> key = FileConversion.keyOf(sample);
            if (key.isPresent() && found.map(KeyId::isNone).orElse(true)) {
                found = key;
            }
        }
        return found;
    }

    private static void requireKey(KeyId needed, Encryption given, String subject) throws IOException {
        if (!given.knownKeys().contains(needed)) {
            throw new IOException(subject
                    + needed
                    + (given.isOn()
                            ? ", but --encryption-key-file holds " + given.keyId()
                                    + ". To change the key, give the old one as --decryption-key-file"
                            : ": give that key as --encryption-key-file"));
        }
    }

    /** Reads the files as they are now, and writes with the wanted key. */
    public Encryption encryption() {
        return wanted.reading(keysInUse);
    }

    public boolean needsConversion() {
        return !keysInUse.equals(Set.of(wanted.keyId()));
    }

    /**
     * @param trees the directories in which the steps work, apart from the root
     */
    public void convert(Plan plan, List<Path> trees) throws IOException {
        LOG.info("Converting {} to {}, which rewrites all of its data", root, wanted.keyId());
        List<ConversionStep> steps;
        try {
            steps = plan.steps();
            for (ConversionStep step : steps) {
                step.verify();
            }
        } catch (DamageException e) {
            throw new IOException(
                    "the encryption of " + root + " cannot be changed until its damage is mended: " + e.getMessage(),
                    e);
        }
        // The steps were planned from names that a killed process may have left unsynced.
        sync(trees);
        Set<KeyId> during = new HashSet<>(keysInUse);
        during.add(wanted.keyId());
        AtomicFile.write(
                root.resolve(MARKER),
                wanted.withAnyKey(),
                new Encoder().list(during, (out, id) -> out.text(id.hex())).toArray());
        for (ConversionStep step : steps) {
            step.run();
        }
        sync(trees);
        Files.delete(root.resolve(MARKER));
        Directories.sync(root);
        keysInUse = Set.of(wanted.keyId());
        if (wanted.isOn()) {
            LOG.info("All the data in {} is now encrypted with {}", root, wanted.keyId());
        } else {
            LOG.warn("The data in {} is no longer encrypted, because only --decryption-key-file is given", root);
        }
    }

    private void sync(List<Path> trees) throws IOException {
        for (Path tree : trees) {
            if (Files.exists(tree)) {
                Directories.syncTree(tree);
            }
        }
        Directories.sync(root);
    }
}
