package io.quayside.core.journal;

import io.quayside.core.disk.Encryption;
import io.quayside.core.disk.SegmentLog;
import io.quayside.core.disk.SegmentLog.Durability;
import io.quayside.core.disk.WriteRetrier;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The logs of pages and transient messages that have left memory. Replay needs them before the journal is open. */
record OverflowLogs(SegmentLog pages, SegmentLog spill) implements Closeable {
    private static final byte[] NOTHING = {};

    /** Opens the logs as they stood at a checkpoint, without the transient messages. */
    static OverflowLogs open(
            Path directory,
            Encryption encryption,
            JournalSizes sizes,
            WriteRetrier retrier,
            long firstPageSegmentDiscarded)
            throws IOException {
        return new OverflowLogs(
                SegmentLog.openTruncated(
                        directory.resolve("pages"),
                        encryption,
                        sizes.segmentBytes(),
                        Durability.ON_REQUEST,
                        retrier,
                        firstPageSegmentDiscarded),
                SegmentLog.openTruncated(
                        directory.resolve("spill"), encryption, sizes.segmentBytes(), Durability.NEVER, retrier, 1));
    }

    /** Makes the batch's pages and transient messages readable, and returns their bytes. */
    long write(Batch batch) throws IOException {
        if (!batch.hasOverflow()) {
            return 0;
        }
        long bytes = Batch.StoredMessage.writeAll(batch.spilled, spill) + batch.pageBytes();
        for (Map.Entry<Long, byte[]> page : batch.pages.entrySet()) {
            pages.append(page.getKey(), page.getValue(), NOTHING);
        }
        for (SegmentLog log : List.of(spill, pages)) {
            log.flush();
            log.rollIfFull();
        }
        return bytes;
    }

    Optional<PageSlots> page(long pageId) throws IOException {
        List<PageSlots> found = new ArrayList<>(1);
        pages.read(new TreeSet<>(Set.of(pageId)), (id, slots) -> found.add(PageSlots.decode(slots)));
        return found.stream().findFirst();
    }

    @Override
    public void close() throws IOException {
        pages.close();
        spill.close();
    }
}
