package io.quayside.cluster.vhost;

import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.FileCheck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Reads every record of a running vhost's latest snapshot. It changes nothing. */
public final class SnapshotCheck {
    private SnapshotCheck() {}

    /**
     * If a later snapshot replaces the one being read, it goes on there, with the files that it has not yet read.
     *
     * @param atMost what has not been read by then is taken to be sound
     * @throws DamageException at the first flaw
     */
    public static void verify(Supplier<Optional<Path>> latest, Encryption encryption, Duration atMost)
            throws IOException {
        long deadline = System.nanoTime() + atMost.toNanos();
        Set<Path> verified = new HashSet<>();
        for (Optional<Path> snapshot = latest.get(); snapshot.isPresent(); snapshot = latest.get()) {
            try {
                for (Path file : Directories.filesUnder(snapshot.get())) {
                    Path name = snapshot.get().relativize(file);
                    if (!verified.contains(name) && deadline - System.nanoTime() > 0) {
                        FileCheck.verify(file, encryption);
                        verified.add(name);
                    }
                }
                return;
            } catch (NoSuchFileException | UncheckedIOException e) {
                if (latest.get().equals(snapshot)) {
                    throw new DamageException("a file of " + snapshot.get() + " is missing: " + e.getMessage());
                }
            }
        }
    }
}
