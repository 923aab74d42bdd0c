package io.quayside.core.journal;

import io.quayside.core.binary.Decoder;
import io.quayside.core.disk.AtomicFile;
import io.quayside.core.disk.ConversionStep;
import io.quayside.core.disk.DamageException;
import io.quayside.core.disk.Directories;
import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.FileConversion;
import io.quayside.core.disk.SegmentScanner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** Plans how a stopped vhost's directory moves to another key. */
public final class VhostConversion {
    private VhostConversion() {}

    /** Converts the files that recovery would keep, and deletes the files that it would discard. */
    public static List<ConversionStep> steps(Path directory, Encryption encryption) throws IOException {
        List<ConversionStep> steps = new ArrayList<>();
        Directories.draftsUnder(directory).forEach(draft -> steps.add(ConversionStep.deleting(draft)));
        steps.add(ConversionStep.deleting(directory.resolve("spill")));

        NavigableMap<Long, Path> journal = SegmentScanner.segments(directory.resolve("journal"));
        journal.forEach(
                (number, file) -> steps.add(new FileConversion(file, encryption, number.equals(journal.lastKey()))));

        Path checkpoint = directory.resolve("checkpoint");
        long firstDiscarded = JournalLogs.Boundary.START.pages();
        if (Files.exists(checkpoint)) {
            steps.add(new FileConversion(checkpoint, encryption, false));
            Decoder boundary = new Decoder(AtomicFile.read(checkpoint, encryption));
            boundary.number();
            firstDiscarded = boundary.number();
        } else if (!journal.isEmpty() && journal.firstKey() != JournalLogs.Boundary.START.journal()) {
            throw new DamageException(checkpoint + " is missing");
        }
        for (Map.Entry<Long, Path> pages :
                SegmentScanner.segments(directory.resolve("pages")).entrySet()) {
            steps.add(
                    pages.getKey() < firstDiscarded
                            ? new FileConversion(pages.getValue(), encryption, false)
                            : ConversionStep.deleting(pages.getValue()));
        }
        return steps;
    }
}
