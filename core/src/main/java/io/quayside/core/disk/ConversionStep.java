package io.quayside.core.disk;

import java.io.IOException;
import java.nio.file.Path;

/** One part of moving a data directory to another key. After a crash, it can be run again. */
@FunctionalInterface
public interface ConversionStep {
    /**
     * Changes nothing. Every step is verified before the first one runs.
     *
     * @throws DamageException if {@link #run} could not keep all the data
     */
    default void verify() throws IOException {}

    void run() throws IOException;

    /** For a file or directory that a start would discard, and that must not stay behind under the old key. */
    static ConversionStep deleting(Path leftover) {
        return () -> Directories.deleteTree(leftover);
    }
}
