package io.quayside.core.disk;

import java.io.IOException;
import java.nio.file.Path;

/** Stored data is not what was written. */
public final class DamageException extends IOException {
    private static final long serialVersionUID = 1;

    public DamageException(Path file, long offset, String what) {
        super(file + " is damaged at offset " + offset + ": " + what);
    }
}
