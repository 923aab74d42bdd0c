package io.quayside.gateway.config;

import io.quayside.core.disk.Encryption;
import io.quayside.gateway.EncryptionKeyFiles;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} and {@code check} that give the keys of the stored data. */
public final class EncryptionOptions {
    @Option(
            names = EncryptionKeyFiles.KEY_OPTION,
            paramLabel = "FILE",
            description = "The key that encrypts all stored data: 32 bytes in hex, as from 'openssl rand -hex 32'.")
    private @Nullable Path keyFile;

    @Option(
            names = EncryptionKeyFiles.DECRYPTION_KEY_OPTION,
            paramLabel = "FILE",
            description = "A second key, only for reading, while the key is changed. Alone, it turns encryption off.")
    private @Nullable Path decryptionKeyFile;

    /** @throws IllegalArgumentException if the options cannot be obeyed */
    public Encryption settings(boolean storesNothing) {
        return EncryptionKeyFiles.read(keyFile, decryptionKeyFile, storesNothing);
    }
}
