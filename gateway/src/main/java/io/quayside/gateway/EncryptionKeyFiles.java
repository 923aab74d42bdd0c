package io.quayside.gateway;

import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.EncryptionKey;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads the keys of the stored data, and names the option in each mistake. */
public final class EncryptionKeyFiles {
    public static final String KEY_OPTION = "--encryption-key-file";
    public static final String DECRYPTION_KEY_OPTION = "--decryption-key-file";

    private EncryptionKeyFiles() {}

    /** @throws IllegalArgumentException if a file holds no key, or there is nothing to encrypt */
    public static Encryption read(@Nullable Path keyFile, @Nullable Path decryptionKeyFile, boolean storesNothing) {
        if (storesNothing && (keyFile != null || decryptionKeyFile != null)) {
            throw new IllegalArgumentException("--in-memory stores nothing, so it cannot go with "
                    + (keyFile != null ? KEY_OPTION : DECRYPTION_KEY_OPTION));
        }
        return Encryption.of(key(KEY_OPTION, keyFile), key(DECRYPTION_KEY_OPTION, decryptionKeyFile));
    }

    private static @Nullable EncryptionKey key(String option, @Nullable Path file) {
        try {
            return file == null ? null : EncryptionKey.read(file);
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException(option + ": " + file + " does not exist", e);
        } catch (AccessDeniedException e) {
            throw new IllegalArgumentException(option + ": this user may not read " + file, e);
        } catch (IOException e) {
            throw new IllegalArgumentException(option + ": " + file + " cannot be read: " + e.getMessage(), e);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(option + ": " + file + " holds no key: " + e.getMessage(), e);
        }
    }
}
