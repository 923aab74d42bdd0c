package io.quayside.core.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The key that files are written with, and the keys that they may be read with. Unless {@link #reading} says otherwise,
 * a file under any other key is damage, and so is an unencrypted file among encrypted files.
 *
 * @param keyId the key that data is written with
 * @param keys the keys that the operator has given
 * @param owner a hash of the account id of the vhost that the files belong to
 */
public record Encryption(KeyId keyId, List<EncryptionKey> keys, Set<KeyId> readable, long owner) {
    public static final Encryption NONE = of(null, null);

    /** The owner of the server's own files. */
    static final long NO_OWNER = 0;

    /**
     * @param key null to write unencrypted files
     * @param decryptionKey a second key, for data that is being converted or that comes from another node
     */
    public static Encryption of(@Nullable EncryptionKey key, @Nullable EncryptionKey decryptionKey) {
        KeyId id = key == null ? KeyId.NONE : key.id();
        return new Encryption(
                id, Stream.of(key, decryptionKey).filter(Objects::nonNull).toList(), Set.of(id), NO_OWNER);
    }

    public boolean isOn() {
        return !keyId.isNone();
    }

    /** The keys that the operator has given, and {@link KeyId#NONE}. */
    public Set<KeyId> knownKeys() {
        return Stream.concat(Stream.of(KeyId.NONE), keys.stream().map(EncryptionKey::id))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Writes in the same way, and reads the data under any of {@code ids}. */
    public Encryption reading(Set<KeyId> ids) {
        return new Encryption(keyId, keys, Set.copyOf(ids), owner);
    }

    /** For one vhost's files, which then cannot pass for another vhost's. */
    public Encryption ofVhost(String accountId) {
        return new Encryption(
                keyId,
                keys,
                readable,
                UUID.nameUUIDFromBytes(accountId.getBytes(UTF_8)).getMostSignificantBits());
    }

    /** Writes with the decryption key if there is no other key. */
    Encryption withAnyKey() {
        return keys.isEmpty() ? this : new Encryption(keys.get(0).id(), keys, readable, owner);
    }

    public boolean reads(KeyId id) {
        return readable.contains(id) && (id.isNone() || key(id).isPresent());
    }

    Optional<EncryptionKey> key(KeyId id) {
        return keys.stream().filter(key -> key.id().equals(id)).findFirst();
    }

    /** The likeliest key of a file whose header is damaged. */
    Optional<EncryptionKey> firstReadableKey() {
        return keys.stream().filter(key -> readable.contains(key.id())).findFirst();
    }
}
